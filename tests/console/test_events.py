"""The list of events."""

import json

from tests.support.installation import add_verified_domain
from tests.support.webhooks import raise_events

LIST = "/console/events"


async def test_it_shows_what_the_api_gives_newest_first_and_of_one_organization(
    api, ctx, dns, owner, rival, shop
):
    await add_verified_domain(ctx, dns, rival.org_id, "rival.test")
    run = (await shop.start()).run

    page = await owner.open(LIST)

    polled = (await api.ok("GET", "/events"))["events"]
    assert [json.loads(body.text) for body in page.html.select("pre")] == polled[::-1]
    assert page.text("summary code") == "run.started domain.verified"
    assert page.link("Open the run") == f"/console/runs/{run.id}"
    assert page.link("Open the domain") == f"/console/domains/{shop.domain.id}"


async def test_a_filter_holds_from_page_to_page(ctx, org, owner):
    await raise_events(ctx, org.id, event_type="run.started")
    await raise_events(ctx, org.id, 51)

    first = await owner.open(f"{LIST}?type=domain.verified")
    last = await owner.open(first.link("Next page"))

    assert (len(first.html.select("pre")), last.text("summary code")) == (50, "domain.verified")
