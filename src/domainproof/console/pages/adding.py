"""Adding one host or a pasted list."""

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.flash import Flash
from domainproof.console.routing import Pages
from domainproof.console.site import HOME
from domainproof.console.visit import Visit
from domainproof.text import counted
from domainproof.workflows.add_pasted import MOST_HOSTS, BadLinesError, add_pasted

pages = Pages()

_LARGEST_LIST = 1024 * 1024


@pages.get("/console/domains/add", needs=Right.WRITE_DOMAINS)
async def add_page(visit: Visit) -> Response:
    bad_lines = visit.refusal if isinstance(visit.refusal, BadLinesError) else None
    return await visit.page("add_domains.html", bad_lines=bad_lines, most=MOST_HOSTS)


@pages.post("/console/domains/add", needs=Right.WRITE_DOMAINS, on=add_page, limit=_LARGEST_LIST)
async def add(visit: Visit) -> Response:
    added = await add_pasted(
        visit.ctx, visit.actor, visit.text("hosts"), skip_invalid=bool(visit.text("skip_invalid"))
    )
    if len(added) == 1:
        domain, is_new = added[0]
        known = Flash(f"{domain.host} was here already, and keeps its token.", "info")
        return visit.redirect(f"/console/domains/{domain.id}", None if is_new else known)
    new = sum(is_new for _, is_new in added)
    rest = f" {len(added) - new:,} of the list you had already." if new < len(added) else ""
    return visit.redirect(HOME, Flash(f"Added {counted(new, 'domain')}.{rest}"))
