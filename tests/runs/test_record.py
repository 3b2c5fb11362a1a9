"""A run is a record, and findings outlive their domain and scope."""

import pytest

from domainproof.runs.endings import complete_run
from domainproof.runs.retention import run_retention_chore
from tests.support.api import refusal
from tests.support.scopes import ReadyScope


def finding(title="Open door", severity="critical", **more):
    return {"host": "shop.test", "title": title, "severity": severity} | more


async def run_with(scope, *found):
    return (await complete_run(scope.ctx, scope.actor, (await scope.start()).run.id, found)).run.id


async def listed(api, path, *names):
    [found] = (await api.ok("GET", path)).values()
    return [tuple(each[name] for name in names) for each in found]


async def count_and_last_test(scope):
    domain = await scope.stored_domain()
    return domain.issue_count, domain.last_tested_at


async def remove(api, scope):
    await api.ok("DELETE", scope.path)
    await api.ok("DELETE", f"/domains/{scope.domain.id}")


async def test_a_later_run_leaves_an_earlier_ones_words_alone(api, shop):
    first = await run_with(shop, finding(description="Monday"))
    second = await run_with(shop, finding("OPEN DOOR", description="Friday"))
    names = ("title", "description", "description_overwritten")
    assert await listed(api, f"/runs/{first}/findings", *names) == [("Open door", "Monday", False)]
    assert await listed(api, f"/runs/{second}/findings", *names) == [("OPEN DOOR", "Friday", False)]
    assert await listed(api, "/findings", "description", "run_count") == [("Friday", 2)]


async def test_findings_outlive_their_domain_and_scope(api, cli, shop):
    run = await run_with(shop, finding(description="Monday"))
    before = await api.ok("GET", f"/runs/{run}"), await api.ok("GET", f"/runs/{run}/findings")
    await remove(api, shop)

    assert (await api.ok("GET", f"/runs/{run}"), await api.ok("GET", f"/runs/{run}/findings")) == before
    assert await api.ok("GET", "/findings?host=SHOP.test") == before[1]
    assert cli.json("scope", "findings", "--host", "shop.test") == before[1]
    assert cli.json("scope", "mark", before[1]["findings"][0]["id"], "fixed")["status"] == "fixed"
    assert await listed(api, "/findings?status=open") == []


async def test_a_host_that_is_added_again_has_its_findings_back(api, ctx, dns, org, shop):
    await run_with(shop, finding(), finding("Known"))
    (door,), (known,) = await listed(api, "/findings", "id")
    await api.ok("PATCH", f"/findings/{known}", {"status": "accepted"})
    await remove(api, shop)

    again = await ReadyScope.make(ctx, dns, org, "shop.test")
    assert await count_and_last_test(again) == (1, None)
    await run_with(again, finding(), finding("Known"))
    assert await listed(api, f"/domains/{again.domain.id}/issues", "id", "status", "run_count") == [
        (door, "open", 2),
        (known, "accepted", 2),
    ]


@pytest.mark.parametrize("is_added_again", [False, True])
async def test_findings_that_arrive_after_the_removal_are_kept(api, ctx, dns, org, shop, is_added_again):
    run = (await shop.start()).run.id
    await api.ok("DELETE", f"{shop.path}/targets/{shop.target.id}")
    await api.ok("DELETE", f"/domains/{shop.domain.id}")
    holder = await ReadyScope.make(ctx, dns, org, "shop.test") if is_added_again else shop
    await complete_run(ctx, shop.actor, run, [finding()])

    assert await listed(api, f"/runs/{run}/findings", "domain_id") == [(holder.domain.id,)]
    if is_added_again:
        assert await count_and_last_test(holder) == (1, None)


async def test_a_removed_domains_findings_go_with_their_last_run(api, make_context, shop):
    ctx = await make_context(runs={"keep": "1h"})
    await run_with(shop, finding("Old"), finding())
    ctx.clock.advance("40m")
    await run_with(shop, finding())
    await remove(api, shop)
    for left in ([("Open door",)], []):
        ctx.clock.advance("40m")
        await run_retention_chore(ctx).run()
        assert await listed(api, "/findings", "title") == left


@pytest.mark.parametrize("limit", [1, 2, 3, 5])
async def test_pages_by_severity_skip_and_repeat_nothing(api, shop, limit):
    severities = ["info", "low", "critical", "low", "critical"]
    run = await run_with(shop, *(finding(str(n), severity) for n, severity in enumerate(severities)))
    for path in ("/findings", f"/runs/{run}/findings"):
        titles, cursor = "", ""
        while cursor is not None:
            page = await api.ok("GET", f"{path}?sort=severity&limit={limit}&cursor={cursor}")
            titles, cursor = titles + "".join(each["title"] for each in page["findings"]), page["next_cursor"]
        assert titles == "24130"
        assert await listed(api, f"{path}?severity=low", "title") == [("1",), ("3",)]
    assert refusal(await api.get(f"/findings?sort=severity&cursor={run}")) == (422, "validation_error")


async def test_pages_keep_their_order_across_statuses_and_filter_by_host(api, shop):
    run_id = (await shop.start()).run.id
    reported = [finding(str(n), severity) for n, severity in enumerate(["low", "high", "info", "low"])]
    await api.ok("POST", f"/runs/{run_id}/complete", {"findings": reported})
    ids = [id_ for (id_,) in await listed(api, "/findings", "id")]
    await api.ok("PATCH", f"/findings/{ids[1]}", {"status": "accepted"})

    assert len(ids) == 4 and ids == sorted(ids)
    for path in ("/findings", f"/domains/{shop.domain.id}/issues", f"/runs/{run_id}/findings"):
        for query, wanted in (
            (f"limit=2&cursor={ids[0]}", ids[1:3]),
            ("status=accepted&host=Shop.Test", ids[1:2]),
            ("host=other.test", []),
        ):
            page = await api.ok("GET", f"{path}?{query}")
            assert [each["id"] for each in page["issues" if "issues" in page else "findings"]] == wanted
