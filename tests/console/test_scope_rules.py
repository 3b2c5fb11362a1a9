"""A scope's rules and its schedule."""

from datetime import UTC, datetime

import pytest

from domainproof.actors import Actor
from domainproof.console.recurrence import DAYS, Recurrence
from domainproof.scopes.constraints import Constraints
from domainproof.scopes.details import get_scope
from domainproof.scopes.model import Schedule
from domainproof.scopes.registry import create_scope
from domainproof.scopes.schedules import next_start
from domainproof.workflows.add_target import add_target
from tests.support.console import Console, console_app
from tests.support.installation import add_verified_domain

FRIDAY_NOON = datetime(2030, 1, 4, 12, tzinfo=UTC)
NIGHTS = {"start": "22:00", "end": "02:00", "timezone": "europe/berlin"}


@pytest.fixture
async def ctx(make_context, clock):
    clock.set(FRIDAY_NOON)
    return await make_context(runs={"command": ["scan"]})


@pytest.fixture
async def scope(ctx, org):
    return await create_scope(ctx, Actor.operator(org.id), name="Shop")


@pytest.fixture
def path(scope):
    return f"/console/scopes/{scope.id}"


async def stored(ctx, scope):
    return (await get_scope(ctx, Actor.operator(scope.org_id), scope.id)).scope


async def test_rules_are_set_survive_an_unchanged_form_and_are_cleared(
    ctx, org, operator, dns, owner, scope, path
):
    domain = await add_verified_domain(ctx, dns, org.id, "shop.test")
    await add_target(ctx, operator, scope.id, domain.host)
    form = (await owner.open(path)).link("Edit rules")
    wanted = Constraints(["/admin", "/log out"], 0.12345678, "22:00", "02:00", "Europe/Berlin")

    page = await owner.press(form, "Save", **NIGHTS, rate="0.12345678", paths=" /admin\r\n\r\n/log out\r\n")
    assert (await stored(ctx, scope)).constraints == wanted
    assert "22:00 to 02:00 Europe/Berlin, opens in 9 hours." in page.text(".status")

    await owner.press(form, "Save")
    assert (await stored(ctx, scope)).constraints == wanted

    page = await owner.press(form, "Save", start="", end="", rate="", paths="")
    assert (await stored(ctx, scope)).constraints == Constraints([])
    assert page.text(".status h2") == "Ready to run"


async def test_refused_rules_change_nothing_and_keep_what_was_typed(ctx, owner, scope, path):
    before, form = await stored(ctx, scope), await owner.open(f"{path}/rules")
    for mistake, cause in [
        ({"end": ""}, "start, end and time zone together"),
        ({"timezone": "Atlantis"}, "not an IANA time zone"),
        ({"rate": "fast"}, "not a number"),
        ({"rate": "0"}, "“Requests a second” must be above 0"),
        ({"rate": "nan"}, "above 0"),
        ({"paths": "/admin\nlogout"}, "not a path prefix"),
    ]:
        page = await owner.press(form, "Save", **NIGHTS | {"paths": "/admin"} | mistake)
        assert page.status == 422 and cause in page.refusal
        assert page.text("textarea").startswith("/admin")
    assert await stored(ctx, scope) == before


async def test_a_schedule_begins_in_the_window_warns_outside_it_and_is_turned_off(
    ctx, dns, org, operator, owner, scope, path
):
    domain = await add_verified_domain(ctx, dns, org.id, "shop.test")
    await add_target(ctx, operator, scope.id, domain.host)
    form = (await owner.press(f"{path}/rules", "Save", **NIGHTS)).link("Edit schedule")

    page = await owner.press(form, "Save and turn on")
    monday = datetime(2030, 1, 7, 21, tzinfo=UTC)
    assert (await stored(ctx, scope)).schedule == Schedule("0 22 * * 1", "Europe/Berlin", monday)
    assert "Every Monday at 22:00 Europe/Berlin" in page.text() and "skipped" not in page.text()

    assert "not a cron expression" in (await owner.press(form, "Save", days="cron", cron="daily")).refusal
    assert "time of day" in (await owner.press(form, "Save", at="")).refusal
    page = await owner.press(form, "Save", days="cron", cron="0 9,15 * * *")
    assert "0 9,15 * * *" in page.text() and "it will be skipped" in page.text()

    await owner.press(form, "Turn off")
    assert (await stored(ctx, scope)).schedule == Schedule("0 9,15 * * *", "Europe/Berlin", None)
    await owner.press(form, "Save and turn on")
    assert (await stored(ctx, scope)).schedule.next_run_at == FRIDAY_NOON.replace(hour=14)


async def test_without_a_runner_the_page_says_so_and_offers_no_form(make_context, org, path):
    ctx = await make_context()
    page = await (await Console(console_app(ctx)).sign_in(ctx, org)).open(f"{path}/schedule")

    assert "runs.command" in page.text()
    assert not page.html.select("main form")


def test_each_choice_of_days_starts_when_it_says_and_is_read_back():
    starts = {}
    for days, words in DAYS.items():
        cron = Recurrence(days, "03:05").to_cron()
        assert Recurrence.from_cron(cron) == (days, "03:05")
        starts[words] = f"{next_start(Schedule(cron), FRIDAY_NOON):%A %d %H:%M}"

    assert starts.pop("Every day") == "Saturday 05 03:05"
    assert starts.pop("Monday to Friday") == "Monday 07 03:05"
    assert starts.pop("On the first of each month") == "Friday 01 03:05"
    assert [f"Every {start.split()[0]}" for start in starts.values()] == list(starts)
