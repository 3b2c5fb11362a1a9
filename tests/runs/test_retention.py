import pytest
from sqlalchemy import event

from domainproof.errors import NotFoundError
from domainproof.runs.endings import complete_run
from domainproof.runs.findings import list_issues
from domainproof.runs.retention import run_retention_chore
from domainproof.runs.review import get_run, list_domain_runs, list_runs
from tests.support.installation import run_cron


@pytest.fixture
async def ended(ctx, shop):
    found = [{"host": "shop.test", "title": "Open door", "severity": "low"}]
    return (await complete_run(ctx, shop.actor, (await shop.start()).run.id, found)).run


@pytest.mark.parametrize("runs", [{}, {"keep": ""}])
async def test_runs_are_kept_for_ever_by_default(make_context, shop, ended, runs):
    ctx = await make_context(runs=runs)
    ctx.clock.advance("3650d")
    await run_cron(ctx)
    assert (await get_run(ctx, shop.actor, ended.id)).run == ended


async def test_an_old_run_goes_but_its_findings_and_open_runs_stay(make_context, shop, ended):
    ctx = await make_context(runs={"keep": "1h"})
    still_open = (await shop.start()).run
    ctx.clock.advance("59m")
    await run_retention_chore(ctx).run()
    assert (await get_run(ctx, shop.actor, ended.id)).run == ended

    ctx.clock.advance("2m")
    await run_cron(ctx)

    with pytest.raises(NotFoundError):
        await get_run(ctx, shop.actor, ended.id)
    assert [run.id for run in (await list_domain_runs(ctx, shop.actor, shop.domain.id)).items] == [
        still_open.id
    ]
    assert [found.title for found in (await list_issues(ctx, shop.actor, shop.domain.id)).items] == [
        "Open door"
    ]
    assert (await shop.stored_domain()).issue_count == 1


async def test_a_backlog_of_old_runs_goes_a_few_to_a_transaction(make_context, shop):
    ctx, deleted = await make_context(runs={"keep": "1h"}), []
    for _ in range(12):
        await complete_run(ctx, shop.actor, (await shop.start()).run.id, [])
    ctx.clock.advance("2h")

    @event.listens_for(ctx.db.engine, "after_cursor_execute")
    def note(_connection, cursor, statement, *_):
        if statement.startswith("DELETE FROM runs"):
            deleted.append(cursor.rowcount)

    await run_retention_chore(ctx).run()

    assert deleted == [5, 5, 2]
    assert (await list_runs(ctx, shop.actor)).items == []
