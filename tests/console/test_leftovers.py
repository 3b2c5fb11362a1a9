"""A record that outlives its domain is shown until it is gone."""

import pytest

from domainproof.connections.registry import provider_name
from domainproof.events.audit.reading import EntryFilter, list_entries
from tests.support.installation import add_domain, run_cron
from tests.support.vendors.account import TOKEN

LIST = "/console/domains"


async def connect(owner, query=""):
    return await owner.press(f"/console/connections/cloudflare{query}", "Connect", token=TOKEN)


@pytest.fixture
async def domain(ctx, org, owner, cloudflare):
    """Published through a connection that has since been ended."""
    domain = await add_domain(ctx, org.id, "www.shop.test")
    await connect(owner, f"?domain={domain.id}")
    await owner.press("/console/connections", "Disconnect")
    return domain


async def test_it_is_listed_until_the_name_servers_confirm_its_deletion(ctx, operator, dns, owner, domain):
    page = await owner.press(f"{LIST}/{domain.id}", "Remove domain")
    assert "still in DNS" in page.text("#flash .warn")
    assert domain.proof.txt_value in page.text("#leftovers")
    assert "No Cloudflare account is connected" in page.text("#leftovers")

    page = await owner.press(page, "I have deleted it")
    assert "still serve" in page.refusal and page.text("#leftovers")

    dns.withdraw(domain.proof)
    page = await owner.press(page, "I have deleted it")
    assert "is gone" in page.text("#flash") and not page.text("#leftovers")
    [entry] = (await list_entries(ctx, operator, EntryFilter(), limit=1)).items
    assert entry.action == "record.confirmed_deleted"


async def test_it_stays_listed_after_we_give_up_and_a_new_connection_withdraws_it(
    ctx, org, owner, cloudflare, domain
):
    await owner.press(f"{LIST}/{domain.id}", "Remove domain")
    ctx.clock.advance("31d")
    await run_cron(ctx)
    await owner.sign_in(ctx, org)
    assert "We have stopped trying" in (await owner.open(LIST)).text("#leftovers")

    await connect(owner)
    await run_cron(ctx)
    assert not cloudflare.records and not (await owner.open(LIST)).text("#leftovers")


@pytest.mark.parametrize(("provider_id", "name"), [("rfc2136", "RFC 2136"), ("uninstalled", "uninstalled")])
def test_a_provider_that_detection_lacks_is_named_too(provider_id, name):
    assert provider_name(provider_id) == name
