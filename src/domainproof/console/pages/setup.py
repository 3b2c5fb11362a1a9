"""What the holder of a setup link sees: one domain, and nothing else of its organization."""

from typing import Any

from starlette.responses import Response

from domainproof.console.routing import Pages
from domainproof.console.visit import Visit
from domainproof.console.wording import check_outcome
from domainproof.domains.checks.history import HistoryEntry
from domainproof.domains.instructions import look_up_instructions
from domainproof.domains.model import Domain
from domainproof.domains.setup_links import check_by_setup_link, open_setup_link
from domainproof.errors import RateLimitedError

pages = Pages()

VIEWS_PER_SECOND = 10  # of one domain's page, since each asks its name servers


@pages.get("/setup/{secret}", needs=None)
async def setup_page(visit: Visit, secret: str) -> Response:
    link, domain, history = await open_setup_link(visit.ctx, secret)
    try:
        visit.request.app.state.setup_views.spend(domain.id, visit.ctx.clock.now())
    except RateLimitedError as error:
        raise RateLimitedError(
            "This page is being opened too often. Try again in a second.", retry_after=error.retry_after
        ) from None
    instructions = await look_up_instructions(visit.ctx, domain)
    live = _live_values(secret, instructions.domain, history)
    return await visit.page("setup.html", expires_at=link.expires_at, instructions=instructions, **live)


@pages.get("/setup/{secret}/live", needs=None)
async def live_status(visit: Visit, secret: str) -> Response:
    _, domain, history = await open_setup_link(visit.ctx, secret)
    return visit.render("setup_live.html", **_live_values(secret, domain, history))


@pages.post("/setup/{secret}", needs=None, on=setup_page)
async def check(visit: Visit, secret: str) -> Response:
    return visit.back(check_outcome(await check_by_setup_link(visit.ctx, secret)))


def _live_values(secret: str, domain: Domain, history: list[HistoryEntry]) -> dict[str, Any]:
    path = f"/setup/{secret}"
    return {"domain": domain, "history": history, "live_path": f"{path}/live", "check_path": path}
