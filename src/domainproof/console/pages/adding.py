"""Adding one host or a list, pasted or uploaded, as domains or as a scope's targets."""

from collections.abc import Sequence

from starlette.datastructures import UploadFile
from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.flash import Flash
from domainproof.console.routing import Pages
from domainproof.console.site import HOME
from domainproof.console.visit import Visit
from domainproof.domains.importing.formats.columns import ColumnInDoubtError
from domainproof.errors import InvalidInputError
from domainproof.scopes.details import get_scope
from domainproof.scopes.targets import describe_added
from domainproof.text import counted
from domainproof.workflows.add_pasted import LARGEST_LIST, MOST_HOSTS, BadLinesError, add_pasted, read_pasted
from domainproof.workflows.add_target import add_targets

pages = Pages()


@pages.get("/console/domains/add", needs=Right.WRITE_DOMAINS)
async def add_page(visit: Visit) -> Response:
    return await _list_form(visit, "add_domains.html")


@pages.post("/console/domains/add", needs=Right.WRITE_DOMAINS, on=add_page, limit=LARGEST_LIST)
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


@pages.get("/console/scopes/{scope_id}/targets/add", needs=Right.WRITE_SCOPES)
async def add_targets_page(
    visit: Visit, scope_id: str, passed_over: Sequence[str] = (), summary: str = ""
) -> Response:
    scope = (await get_scope(visit.ctx, visit.actor, scope_id)).scope
    return await _list_form(visit, "add_targets.html", scope=scope, summary=summary, passed_over=passed_over)


@pages.post(
    "/console/scopes/{scope_id}/targets/add",
    needs=Right.WRITE_SCOPES,
    on=add_targets_page,
    limit=LARGEST_LIST,
)
async def add_to_scope(visit: Visit, scope_id: str) -> Response:
    hosts, omissions = await read_pasted(
        await _text_or_file(visit),
        visit.text("column").strip() or None,
        visit.ctx.settings.brand,
        skip_invalid=bool(visit.text("skip_invalid")),
    )
    summary = describe_added(await add_targets(visit.ctx, visit.actor, scope_id, hosts))
    if passed_over := omissions.sentences():
        return await add_targets_page(visit, scope_id, passed_over, summary)
    return visit.redirect(f"/console/scopes/{scope_id}", Flash(summary))


async def _list_form(visit: Visit, template: str, **values: object) -> Response:
    bad_lines = visit.refusal if isinstance(visit.refusal, BadLinesError) else None
    in_doubt = visit.refusal if isinstance(visit.refusal, ColumnInDoubtError) else None
    return await visit.page(template, bad_lines=bad_lines, in_doubt=in_doubt, most=MOST_HOSTS, **values)


async def _text_or_file(visit: Visit) -> str | bytes:
    upload = visit.form.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        return visit.text("hosts")
    if visit.text("hosts").strip():
        raise InvalidInputError("Enter hosts or choose a file, not both.")
    return await upload.read()
