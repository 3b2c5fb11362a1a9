"""Adding one host or a list, pasted or uploaded."""

from starlette.datastructures import UploadFile
from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.flash import Flash
from domainproof.console.routing import Pages
from domainproof.console.site import HOME
from domainproof.console.visit import Visit
from domainproof.errors import InvalidInputError
from domainproof.text import counted
from domainproof.workflows.add_pasted import MOST_HOSTS, BadLinesError, add_pasted

pages = Pages()

_LARGEST_LIST = 10 * 1024 * 1024


@pages.get("/console/domains/add", needs=Right.WRITE_DOMAINS)
async def add_page(visit: Visit) -> Response:
    bad_lines = visit.refusal if isinstance(visit.refusal, BadLinesError) else None
    return await visit.page("add_domains.html", bad_lines=bad_lines, most=MOST_HOSTS)


@pages.post("/console/domains/add", needs=Right.WRITE_DOMAINS, on=add_page, limit=_LARGEST_LIST)
async def add(visit: Visit) -> Response:
    added, omissions = await add_pasted(
        visit.ctx,
        visit.actor,
        await _text_or_file(visit),
        column=visit.text("column").strip() or None,
        skip_invalid=bool(visit.text("skip_invalid")),
    )
    new = sum(is_new for _, is_new in added)
    rest = f" {len(added) - new:,} of the list you had already." if new < len(added) else ""
    summary = f"Added {counted(new, 'domain')}.{rest}"
    if passed_over := omissions.sentences():  # may be too long for a flash's cookie
        return await visit.page("added_domains.html", summary=summary, passed_over=passed_over)
    if len(added) == 1:
        domain, is_new = added[0]
        known = Flash(f"{domain.host} was here already, and keeps its token.", "info")
        return visit.redirect(f"/console/domains/{domain.id}", None if is_new else known)
    return visit.redirect(HOME, Flash(summary))


async def _text_or_file(visit: Visit) -> str | bytes:
    upload = visit.form.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        return visit.text("hosts")
    if visit.text("hosts").strip():
        raise InvalidInputError("Enter hosts or choose a file, not both.")
    return await upload.read()
