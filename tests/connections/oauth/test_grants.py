"""Refreshing and revoking tokens."""

import asyncio
from urllib.parse import parse_qsl

import httpx
import pytest

from domainproof.actors import Actor
from domainproof.connections.access import open_account
from domainproof.connections.connecting import disconnect, finish_connecting, start_connecting
from domainproof.connections.registry import list_connections
from domainproof_providers import errors
from tests.support.installation import stored_events
from tests.support.vendors.account import TOKEN
from tests.support.vendors.catalogue import FAKES


async def use(ctx, connection):
    async with open_account(ctx, connection) as account:
        return (await account.call(lambda adapter: adapter.find_zone("shop.test"))).name


async def is_broken(ctx, connection):
    return (await list_connections(ctx, Actor.operator(connection.org_id)))[0].broken_at is not None


async def start_held_refresh(ctx, cloudflare, granted):
    """The vendor has rotated the tokens, and its reply waits for `token_gate`."""
    ctx.clock.advance("1h")
    cloudflare.token_gate.clear()
    using = asyncio.create_task(use(ctx, granted))
    while cloudflare.issued < 2:
        await asyncio.sleep(0.01)
    return using


async def test_a_token_is_refreshed_shortly_before_it_expires(ctx, cloudflare, granted):
    ctx.clock.advance("58m")
    await use(ctx, granted)
    assert cloudflare.issued == 1
    ctx.clock.advance("90s")
    await asyncio.gather(*(use(ctx, granted) for _ in range(4)))
    assert cloudflare.token_requests == 2


async def test_a_rejected_token_is_refreshed_once(ctx, cloudflare, granted):
    cloudflare.tokens = set()
    assert await use(ctx, granted) == "shop.test"

    cloudflare.around = lambda *_: httpx.Response(401)
    with pytest.raises(errors.CredentialsRejectedError):
        await use(ctx, granted)
    assert cloudflare.issued == 3
    assert await is_broken(ctx, granted)


@pytest.mark.parametrize(
    ("second_opinion", "kind"), [(None, errors.NotPermittedError), (503, errors.TemporaryError)]
)
async def test_a_401_for_one_zone_does_not_break_the_connection(
    ctx, cloudflare, connection, second_opinion, kind
):
    def refuse_the_zone(request, answer):
        if "name" in request.url.params:
            return cloudflare.error(401, "Not for this top-level domain")
        return httpx.Response(second_opinion) if second_opinion else answer()

    cloudflare.around = refuse_the_zone
    with pytest.raises(kind, match="top-level domain"):
        await use(ctx, connection)
    assert not await is_broken(ctx, connection)


async def test_a_dead_grant_raises_one_event(ctx, cloudflare, granted):
    cloudflare.refresh_token = "revoked at the vendor"
    ctx.clock.advance("1h")
    failures = await asyncio.gather(*(use(ctx, granted) for _ in range(3)), return_exceptions=True)

    assert all("connect it again" in failure.message for failure in failures)
    assert cloudflare.token_requests == 2
    assert [(e.type, e.data["provider"]) for e in await stored_events(ctx)] == [
        ("connection.broken", "cloudflare")
    ]


async def test_a_dead_grant_is_also_read_from_a_list_of_errors(ctx, cloudflare, granted):
    ctx.clock.advance("1h")
    cloudflare.token_fault = httpx.Response(400, json={"errors": [{"reason": "Invalid refresh token"}]})
    with pytest.raises(errors.RefusedError, match="Invalid refresh token"):  # words alone break nothing
        await use(ctx, granted)

    cloudflare.token_fault = httpx.Response(400, json={"errors": [{"reason": "invalid_grant"}]})
    with pytest.raises(errors.CredentialsRejectedError, match="invalid_grant"):
        await use(ctx, granted)
    assert await is_broken(ctx, granted)


async def test_trouble_at_the_token_endpoint_is_no_dead_grant(ctx, cloudflare, granted):
    ctx.clock.advance("1h")
    for cloudflare.token_fault in [
        httpx.ConnectError("refused"),
        httpx.Response(503, json={"error": "invalid_grant"}),
        httpx.Response(400, json={"error": "temporarily_unavailable", "error_description": "refresh-1"}),
        httpx.Response(401, json={"error": "invalid_client", "error_description": "client-secret"}),
        httpx.Response(400, json={"error": "internal_failure"}),
        httpx.Response(400, json={"error": "invalid_grant", "error_description": "server_error"}),
        httpx.Response(400, json={"error": "invalid_request"}),
        httpx.Response(401, json={"error": "never_seen_before"}),
        httpx.Response(400, json={"errors": [{"reason": "Invalid client for this refresh token"}]}),
        httpx.Response(400, json={"errors": [{"field": "grant_type", "reason": "Invalid value"}]}),
        httpx.Response(400, json={"errors": [{"reason": "Invalid grant type"}]}),
        httpx.Response(400, json={"errors": [{"field": "refresh_token", "reason": "Lock expired; retry"}]}),
        httpx.Response(403, text="<h1>Blocked by the proxy</h1>"),
        httpx.Response(200, text="not JSON"),
        httpx.Response(200, json={"access_token": "two\r\nlines"}),
    ]:
        with pytest.raises((errors.TemporaryError, errors.RefusedError)) as caught:
            await use(ctx, granted)
        assert "refresh-1" not in caught.value.message and "client-secret" not in caught.value.message
    cloudflare.token_fault = None

    assert await use(ctx, granted) == "shop.test"
    assert not await is_broken(ctx, granted)


async def test_a_new_pair_survives_cancellation(ctx, cloudflare, granted):
    using = await start_held_refresh(ctx, cloudflare, granted)
    using.cancel()
    await asyncio.sleep(0.01)
    cloudflare.token_gate.set()
    with pytest.raises(asyncio.CancelledError):
        await using

    assert await use(ctx, granted) == "shop.test"
    assert cloudflare.token_requests == 2


async def test_a_pair_that_arrives_after_a_disconnect_is_revoked_too(ctx, actor, cloudflare, granted):
    using = await start_held_refresh(ctx, cloudflare, granted)
    await disconnect(ctx, actor, "cloudflare")
    cloudflare.token_gate.set()
    with pytest.raises(errors.TemporaryError):
        await using
    assert cloudflare.revoked == ["refresh-1", "access-1", "refresh-2", "access-2"]


async def test_a_late_refresh_does_not_overwrite_a_newer_connection(ctx, cloudflare, granted, connect):
    using = await start_held_refresh(ctx, cloudflare, granted)
    cloudflare.tokens = {TOKEN}
    newer = await connect()
    cloudflare.token_gate.set()
    with pytest.raises(errors.TemporaryError):
        await using
    assert await use(ctx, newer) == "shop.test"


@pytest.mark.parametrize(("token", "revoked"), [(TOKEN, ["refresh-1", "access-1"]), ("access-1", [])])
async def test_credentials_revoke_the_grant_that_they_replace(cloudflare, granted, connect, token, revoked):
    cloudflare.tokens, cloudflare.credentials = {token}, {"token": token}
    await connect()
    assert cloudflare.revoked == revoked


async def test_a_failed_revocation_is_reported_and_still_disconnects(ctx, actor, router, granted):
    router.post("https://dash.cloudflare.com/oauth2/revoke").mock(side_effect=httpx.ConnectError("down"))
    assert "could not be reached" in (await disconnect(ctx, actor, "cloudflare")).not_revoked
    assert await list_connections(ctx, actor) == []


async def test_the_access_token_is_revoked_even_if_the_refresh_token_is_not(ctx, actor, router, granted):
    replies = [httpx.Response(400, json={"error": "unsupported_token_type"}), httpx.Response(200)]
    revoke = router.post("https://dash.cloudflare.com/oauth2/revoke").mock(side_effect=replies)
    assert "unsupported_token_type" in (await disconnect(ctx, actor, "cloudflare")).not_revoked
    assert b"token=access-1" in revoke.calls.last.request.content


@pytest.fixture
def consent(make_context, actor, router):
    """Connects another vendor. Returns the authorize URL's query, the token request's form, and more."""

    async def give(provider, token_url, reply=(), **options):
        ctx = await make_context(providers={provider: {"client_id": "id", "client_secret": "secret"}})
        FAKES[provider](["shop.test"]).mount(router)
        token = router.post(token_url).respond(json={"access_token": TOKEN, **dict(reply)})
        flow = await start_connecting(ctx, actor, provider, options=options)
        connection = await finish_connecting(ctx, actor, provider, "code", flow.state)
        form = dict(parse_qsl(token.calls.last.request.content.decode()))
        return ctx, connection, httpx.URL(flow.authorize_url).params, form

    return give


async def test_digitalocean_revokes_with_the_token_itself(consent, actor, router):
    ctx, *_ = await consent("digitalocean", "https://cloud.digitalocean.com/v1/oauth/token")
    revoke = router.post("https://cloud.digitalocean.com/v1/oauth/revoke").respond(json={})
    assert (await disconnect(ctx, actor, "digitalocean")).not_revoked is None
    assert revoke.calls.last.request.headers["Authorization"] == f"Bearer {TOKEN}"


async def test_linode_gets_pkce_and_both_names_for_its_scopes(consent):
    _, _, query, form = await consent("linode", "https://login.linode.com/oauth/token")
    assert query["scope"] == query["scopes"] == "domains:read_write"
    assert query["code_challenge_method"] == "S256" and form["code_verifier"]
    assert (form["client_id"], form["client_secret"]) == ("id", "secret")


async def test_dnsimple_wants_the_state_again_and_names_the_account(consent, router):
    url = "https://api.dnsimple.com/v2/oauth/access_token"
    router.post(url)  # ahead of the fake's route for the whole API
    _, connection, query, form = await consent("dnsimple", url, {"account_id": 7})
    assert form["state"] == query["state"]
    assert connection.options == {"account_id": "7"}
