"""Walks the route table, so that no route, however new, escapes these rules."""

import re
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select

from domainproof.accounts.organizations import create_organization
from domainproof.actors import OPERATOR, TOKEN_SCOPES
from domainproof.api.routing import ApiRoute
from domainproof.store.tables.columns import metadata
from domainproof.store.tables.webhooks import endpoints
from domainproof.webhooks.endpoints import add_endpoint
from tests.support.api import Api, open_api, refusal
from tests.support.api_samples import BODIES, UPLOADS, placeholders, routes_of, sample_call, seed

PUBLIC = {
    "GET /healthz",
    "HEAD /healthz",
    "GET /readyz",
    "HEAD /readyz",
    "GET /openapi.json",
    "GET /docs",
    "GET /.well-known/jwks.json",
}
# Where the specification gives an id that is not ours another answer than 404.
FOREIGN_ID_REFUSALS = {
    ("POST /scopes/{scope_id}/repository", "repository_id"): (422, "invalid_scope_repository"),
}
SPECIFIED_SCOPES = {"domains": "domains", "dns-connections": "domains", "scopes": "scopes", "runs": "scopes"}


@pytest.fixture
async def world(make_context, org, dns, sealed_network):
    ctx = await make_context(limits={"calls_per_second": 100_000})
    api, rival_org = await open_api(ctx, org), await create_organization(ctx, OPERATOR, "rival")
    routes = routes_of(api.app)
    return SimpleNamespace(
        ctx=ctx,
        api=api,
        ours=await seed(api, org, dns),
        rival=rival_org,
        theirs=await seed(await api.as_token(rival_org), rival_org, dns),
        routes=routes,
        private={name: route for name, route in routes.items() if name not in PUBLIC},
    )


def own_ids(names):
    return [name for name in names if name.endswith("_id")]


async def everything_stored(ctx):
    """Using a token is the one thing that a refused call may leave behind."""
    tables = [table for table in metadata.tables.values() if table.name != "tokens"]
    return await ctx.db.read(lambda tx: {t.name: sorted(map(repr, tx.execute(select(t)))) for t in tables})


async def test_every_route_is_covered_by_these_tests(world):
    assert all(isinstance(r.original_route, ApiRoute) for r in iter_route_contexts(world.api.app.routes))
    assert {name for name, route in world.routes.items() if not route.needs} == PUBLIC
    assert {name for name, route in world.routes.items() if route.body_field} == {*BODIES, *UPLOADS}
    document = world.api.app.openapi()
    for name in world.private:
        method, path = name.split()
        assert set(placeholders(name)) <= set(world.ours), f"{name} needs a seed"
        assert set(re.findall(r"{(\w+)(?<!_id)}", path)) <= {"provider", "org"}, (
            "an id's name must end in _id"
        )
        assert set(ids_in_body(document["paths"][path][method.lower()], document)) <= set(placeholders(name))


def ids_in_body(operation, document):
    models = re.findall(r"#/components/schemas/([\w-]+)", str(operation.get("requestBody")))
    schemas = document["components"]["schemas"]
    return own_ids(field for model in models for field in schemas[model].get("properties", {}))


async def test_no_route_works_without_a_valid_token(world):
    for api in (Api(world.api.app), Api(world.api.app, world.api.token[:-1])):
        for name in world.private:
            assert refusal(await sample_call(api, name, world.ours)) == (401, "unauthenticated"), name


async def test_no_route_works_without_its_scope_and_role(world, org):
    member = await world.api.as_token(org, role="member")
    lacking = {
        scope: await world.api.as_token(org, scopes=set(TOKEN_SCOPES) - {scope}, all_orgs=True)
        for scope in TOKEN_SCOPES
    }
    for name, route in world.private.items():
        callers = [lacking[route.needs.right.scope]]
        callers += [member] if route.needs.right.token_role != "member" else []
        callers += [world.api] if route.needs.right.all_orgs else []
        for api in callers:
            assert refusal(await sample_call(api, name, world.ours)) == (403, "forbidden"), name


async def test_no_route_needs_more_than_the_scope_that_it_documents(world, org):
    """An operation that called another, with another right, would refuse a token that may only write."""
    for name, route in sorted(world.private.items(), key=lambda item: item[0].startswith("DELETE")):
        api = await world.api.as_token(org, scopes={route.needs.right.scope}, all_orgs=True)
        assert "needs a token" not in (await sample_call(api, name, world.ours)).text, name


def test_scopes_and_roles_are_those_of_the_specification(api):
    for name, route in routes_of(api.app).items():
        access = "read" if name.startswith("GET") else "write"
        if subject := SPECIFIED_SCOPES.get(route.path.split("/")[1]):
            assert (route.needs.right.scope, route.needs.right.token_role) == (
                f"{subject}:{access}",
                "admin",
            ), name
        elif route.needs:
            assert route.needs.right.scope.endswith(access), name


async def test_another_organizations_ids_are_not_found_and_nothing_changes(world):
    """Alone and together: our scope with their target must fail as surely as their scope."""
    before = await everything_stored(world.ctx)
    for name in world.private:
        taken = own_ids(placeholders(name))
        for foreign in [[key] for key in taken] + ([taken] if len(taken) > 1 else []):
            reply = await sample_call(world.api, name, world.ours | {k: world.theirs[k] for k in foreign})
            expected = FOREIGN_ID_REFUSALS.get((name, *foreign), (404, "not_found"))
            assert refusal(reply) == expected, (name, foreign)
    assert await everything_stored(world.ctx) == before


async def test_filtering_by_another_organizations_id_is_like_filtering_by_an_unknown_one(world):
    for name, route in world.private.items():
        for key in own_ids(parameter.name for parameter in route.dependant.query_params):
            replies = []
            for value in (world.theirs[key], "made_up", world.ours[key]):
                world.api.params = {key: value}
                replies.append((await sample_call(world.api, name, world.ours)).text.replace(value, ""))
            assert replies[0] == replies[1] != replies[2], (name, key)


async def test_the_organization_header_is_for_platform_tokens_alone(world):
    for name in world.private:
        replies = []
        for chosen in ("rival", "nobody"):
            world.api.headers["Domainproof-Org"] = chosen
            reply = await sample_call(world.api, name, world.theirs)
            assert refusal(reply) == (404, "not_found"), name
            replies.append(reply.text.replace(chosen, ""))
        assert replies[0] == replies[1], "the reply tells which organizations exist"


async def test_our_own_ids_work_and_no_reply_shows_theirs_or_a_webhook(world, operator):
    """Without this, the 404s above might only mean that the samples are wrong."""
    hook = await add_endpoint(world.ctx, operator, "https://receiver.test/in")
    stored_hooks = (await everything_stored(world.ctx))[endpoints.name]
    hidden = [*(world.theirs[key] for key in own_ids(world.theirs)), world.rival.id, "rival"]
    hidden += [hook.endpoint.id, hook.endpoint.host, hook.secret]
    reads_first_deletes_last = sorted(
        (name for name, route in world.private.items() if not route.needs.right.all_orgs),
        key=lambda name: (not name.startswith("GET"), name.startswith("DELETE"), -name.count("/")),
    )
    for name in reads_first_deletes_last:
        reply = await sample_call(world.api, name, world.ours)
        code = None if reply.is_success else refusal(reply)[1]
        assert code not in ("not_found", "forbidden", "validation_error", "internal_error"), (
            name,
            reply.text,
        )
        assert [text for text in hidden if text in reply.text] == [], name
        assert "webhook" not in name
    assert (await everything_stored(world.ctx))[endpoints.name] == stored_hooks
