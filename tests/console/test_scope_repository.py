from urllib.parse import parse_qs, urlsplit

import pytest

from domainproof.actors import Actor
from domainproof.repositories.registry import list_repositories
from domainproof.runs.endings import delete_scope
from domainproof.scopes.details import get_scope
from domainproof.scopes.registry import create_scope
from tests.support.console import Console, console_app

SHOP = {
    "id": 7,
    "full_name": "acme/shop",
    "html_url": "https://github.com/acme/shop",
    "default_branch": "main",
    "permissions": {"push": True},
}


@pytest.fixture
async def ctx(make_context):
    return await make_context(github={"client_id": "app", "client_secret": "app-secret"})


@pytest.fixture
async def scope(ctx, org):
    return await create_scope(ctx, Actor.operator(org.id), "whitebox", "Shop")


@pytest.fixture
async def form(owner, scope):
    return (await owner.open(f"/console/scopes/{scope.id}")).link("Edit repository")


@pytest.fixture
async def callback(owner, form, router):
    """Where GitHub sends the browser once the owner has asked for acme/shop, less the result."""
    router.post("https://github.com/login/oauth/access_token").respond(json={"access_token": "gho_1"})
    router.get("https://api.github.com/repos/acme/shop", name="repository").respond(json=SHOP)
    router.delete("https://api.github.com/applications/app/grant").respond(204)
    leaving = await owner.press(form, "Connect at GitHub", repository="https://github.com/acme/shop")
    return f"/oauth/callback?state={parse_qs(urlsplit(leaving.link('Continue')).query)['state'][0]}"


async def linked(ctx, scope):
    return (await get_scope(ctx, Actor.operator(scope.org_id), scope.id)).repository


async def test_a_repository_is_connected_unlinked_and_chosen_again(ctx, owner, scope, form, callback):
    page = await owner.open(f"{callback}&code=code")
    repository = await linked(ctx, scope)
    assert (page.text("h1"), page.text("#flash")) == ("Shop", "acme/shop is linked.")

    await owner.press(form, "Save")
    assert await linked(ctx, scope) == repository
    await owner.press(form, "Save", repository_id="")
    assert await linked(ctx, scope) is None
    page = await owner.press(form, "Save", repository_id=repository.id)
    assert page.text("[aria-label=Repository] a.name") == "acme/shop"


@pytest.mark.parametrize(("result", "cause"), [("error=access_denied", "denied"), ("code=c", "may not push")])
async def test_a_refusal_comes_back_to_the_form(ctx, owner, scope, form, callback, router, result, cause):
    router["repository"].respond(json=SHOP | {"permissions": {"push": False}})
    page = await owner.open(f"{callback}&{result}")
    assert page.path == form and cause in page.text("#flash")
    assert await linked(ctx, scope) is None


async def test_a_forwarded_link_connects_nothing(ctx, operator, stranger, callback):
    assert (await stranger.open(f"{callback}&code=code")).status == 403
    assert not (await list_repositories(ctx, operator)).items


async def test_the_scope_may_be_deleted_meanwhile(ctx, operator, owner, scope, callback):
    await delete_scope(ctx, operator, scope.id)
    assert "the scope has been deleted" in (await owner.open(f"{callback}&code=code")).text("#flash")


async def test_a_bad_name_or_a_missing_app_is_explained(make_context, org, owner, form):
    assert "write owner/name" in (await owner.press(form, "Connect", repository="shop")).refusal

    plain = await make_context()
    page = await (await Console(console_app(plain)).sign_in(plain, org)).open(form)
    assert "[github]" in page.text() and not page.html.select("[name=repository]")
