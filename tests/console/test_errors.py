import pytest
import structlog

from domainproof.console.flash import Flash
from domainproof.console.routing import FORM_LIMIT
from domainproof.errors import UnavailableError
from tests.support.console import Page


@pytest.mark.parametrize(
    "path", ["/console/nothing", "/console/domains/dom_1", "/console/logout", "/setup/a/b"]
)
async def test_an_unknown_address_gets_a_page(owner, path):
    page = await owner.open(path)

    assert (page.status, page.text("h1")) == (404, "Not found")


async def test_what_no_form_could_have_sent_is_refused_with_a_page(owner):
    csrf = await owner.csrf()
    for name, status, cause in [("x" * FORM_LIMIT, 413, "up to 256 KiB"), ("a\0b", 422, "NUL")]:
        page = Page(await owner.post("/console/account/name", data={"csrf": csrf, "name": name}))
        assert (page.status, page.link("the")) == (status, "#main") and cause in page.text()
    assert (await owner.open("/console/domains?q=%00")).status == 422


@pytest.mark.parametrize(
    ("fault", "status", "advice"),
    [(UnavailableError("db.internal is down"), 503, "Try again"), (KeyError("db.internal"), 500, "req_")],
)
async def test_a_fault_of_ours_gets_a_page_that_keeps_its_cause_private(
    ctx, owner, monkeypatch, fault, status, advice
):
    async def fail(*_):
        raise fault

    monkeypatch.setattr(ctx.db, "read", fail)
    with structlog.testing.capture_logs():
        page = await owner.open("/console/domains")

    assert page.status == status and advice in page.text()
    assert "db.internal" not in page.reply.text
    assert (page.link("Open the page again"), page.link("Go to")) == ("/console/domains", "/console")


async def test_the_log_names_a_secret_links_route_and_not_its_address(stranger):
    with structlog.testing.capture_logs() as lines:
        await stranger.open("/setup/the-secret")

    assert [line["route"] for line in lines] == ["/setup/{secret}"]
    assert "the-secret" not in repr(lines)


def test_any_message_fits_in_a_cookie():
    assert Flash.decode(Flash('a; "b" ü', "bad").encode()) == ('a; "b" ü', "bad")
    assert len(Flash("漢" * 5000).encode()) < 3100
    assert Flash.decode("anything else") is None
