import httpx
import pytest

from domainproof.actors import Actor
from domainproof.connections.publishing.offers import get_offer
from domainproof.connections.registry import list_connections, mark_broken, store_connection
from tests.support.console import Console, Page
from tests.support.installation import add_domain, run_cron
from tests.support.vendors.account import TOKEN


@pytest.fixture
async def ctx(make_context):
    return await make_context(
        providers={"cloudflare": {"client_id": "client", "client_secret": "client-secret"}},
        server={"return_origins": ["https://app.test"]},
    )


@pytest.fixture
def exchanges(router):
    grant = {"access_token": TOKEN, "refresh_token": "refresh", "expires_in": 3600}
    return router.post("https://dash.cloudflare.com/oauth2/token").respond(json=grant)


@pytest.fixture
async def domain(ctx, org, cloudflare):
    return await add_domain(ctx, org.id, "www.shop.test")


async def begin(console, domain):
    """Press the domain page's button, and return where the provider will send the browser back to."""
    leaving = await console.press(f"/console/domains/{domain.id}", "Connect and verify")
    assert leaving.reply.headers["Refresh"] == f"0; url={leaving.link('Continue')}"
    asked = httpx.URL(leaving.link("Continue")).params
    return f"{asked['redirect_uri']}?state={asked['state']}"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_one_button_connects_publishes_and_verifies(app, ctx, org, cloudflare, exchanges, domain, host):
    owner = await Console(app, f"http://{host}:8300").sign_in(ctx, org)

    page = await owner.open(await begin(owner, domain) + "&code=c")

    assert page.reply.url == f"http://{host}:8300/console/domains/{domain.id}"
    assert page.text("#status h2") == "Verified"
    assert cloudflare.values(domain.proof.txt_host) == [domain.proof.txt_value]


async def test_a_domain_removed_meanwhile_does_not_hide_that_the_account_is_connected(
    owner, exchanges, domain
):
    callback = await begin(owner, domain)
    await owner.press(f"/console/domains/{domain.id}", "Remove domain")

    page = await owner.open(f"{callback}&code=c")

    assert page.path == "/console/connections"
    assert page.text("#flash").endswith("is connected.")


async def test_an_account_at_another_provider_brings_no_warning_to_the_offer(
    ctx, org, operator, owner, domain
):
    def connect(tx):
        actor = operator
        made = store_connection(tx, ctx, actor, "digitalocean", "credentials", "Ours", {}, '{"token": "t"}')
        mark_broken(tx, ctx.clock.now(), made, "It answered 401.")

    await ctx.db.write(connect)
    later = await add_domain(ctx, org.id, "shop.test")
    await run_cron(ctx)
    assert "No connected account" in (await get_offer(ctx, Actor.operator(later.org_id), later.id)).problem

    page = await owner.open(f"/console/domains/{later.id}")

    assert "Connect your account" in page.text("#offer") and not page.text("#offer .notice")


async def test_a_forwarded_link_connects_nothing(ctx, operator, owner, stranger, exchanges, domain):
    page = await stranger.open(await begin(owner, domain) + "&code=c")

    assert (page.status, page.text("h1")) == (403, "Nothing was connected")
    assert not exchanges.called
    assert not await list_connections(ctx, operator)


async def test_a_denied_consent_returns_to_the_domain_and_cannot_be_replayed(owner, domain):
    callback = await begin(owner, domain)

    page = await owner.open(f"{callback}&error=access_denied")

    assert page.text("h1") == domain.host
    assert "Consent was denied" in page.text("#flash")
    replayed = await owner.open(f"{callback}&code=c")
    assert replayed.text("h1") == "This attempt to connect is over"
    assert "state" not in replayed.text() and replayed.link("Go to") == "/console/connections"


async def test_a_flow_begun_in_the_api_gets_its_code_back_unused(api, owner, exchanges):
    started = await api.ok(
        "POST", "/dns-connections/cloudflare/start", {"return_to": "https://app.test/done"}
    )
    state = httpx.URL(started["authorize_url"]).params["state"]

    reply = await owner.get(f"/oauth/callback?code=c&state={state}", follow_redirects=False)

    assert reply.headers["Location"] == f"https://app.test/done?code=c&state={state}"
    assert not exchanges.called


async def test_credentials_are_tried_never_echoed_and_lead_on_to_the_domain(owner, domain):
    form = f"/console/connections/cloudflare?domain={domain.id}"

    malformed = await owner.press(form, "Connect and verify", token="two words")
    assert malformed.html.select_one("[aria-invalid]")["name"] == "token"
    rejected = await owner.press(malformed, "Connect and verify", token="dead-token")
    assert "Nothing was connected" in rejected.refusal
    assert "two words" not in malformed.reply.text and "dead-token" not in rejected.reply.text

    assert (await owner.press(rejected, "Connect and verify", token=TOKEN)).text("#status h2") == "Verified"


async def test_a_connected_account_publishes_unless_that_would_hide_a_wildcard(
    ctx, org, operator, owner, domain
):
    page = await owner.press("/console/connections/cloudflare", "Connect", token=TOKEN)
    assert "Connected" in page.text(".items")
    covered = await add_domain(ctx, org.id, "eu.apps.shop.test")

    path = f"/console/domains/{covered.id}"
    refused = Page(await owner.post(f"{path}/publish", data={"csrf": await owner.csrf()}))
    assert "not published" in refused.text("#flash") and "wildcard" in refused.text("#flash")
    live = await owner.open(f"{path}/live")
    assert "not published yet" in live.text("#offer") and "wildcard" in live.text("#offer .notice")
    assert live.link("which account") == f"/console/connections?domain={covered.id}"
    assert (await owner.press(f"/console/domains/{domain.id}", "Publish")).text("#status h2") == "Verified"

    await owner.press(page, "Disconnect")
    assert not await list_connections(ctx, operator)


async def test_a_broken_connection_is_flagged_and_announced(owner, cloudflare, domain):
    await owner.press("/console/connections/cloudflare", "Connect", token=TOKEN)
    cloudflare.tokens.clear()

    page = await owner.press(f"/console/domains/{domain.id}", "Publish and verify")

    assert "Connect and verify" in page.text("#offer")
    assert page.text("nav .count") == "1 unread"
    assert "Broken" in (await owner.open("/console/connections")).text(".items")
    feed = await owner.press("/console/notifications", "Mark all as read")
    assert "no longer works" in feed.text() and not feed.text("nav .count")


async def test_every_provider_has_a_form(owner):
    tiles = (await owner.open("/console/connections")).html.select("a.tile")

    assert len(tiles) > 10
    for tile in tiles:
        page = await owner.open(tile["href"])
        assert page.html.select("main [type=password], main textarea"), tile["href"]
        # Otherwise a browser fills in the console's password, and we would send it to the provider.
        assert not page.html.select("[type=password]:not([autocomplete=new-password])"), tile["href"]
        for link in page.html.select("main form a"):
            assert link["href"].startswith("https://") and link["href"] == link.get_text()
    page = await owner.open("/console/connections/digitalocean")
    assert page.link("https://") == "https://cloud.digitalocean.com/account/api/tokens"
    assert (await owner.open("/console/connections/nobody")).status == 404
