"""The organization's profile and logo."""

from starlette.datastructures import UploadFile
from starlette.responses import Response

from domainproof.accounts.logos import LARGEST_LOGO, LOGO_HEADERS, get_logo, remove_logo, set_logo
from domainproof.accounts.profile import update_profile
from domainproof.actors import Right
from domainproof.console.flash import Flash
from domainproof.console.routing import FORM_LIMIT, Pages
from domainproof.console.visit import Visit
from domainproof.errors import InvalidInputError

pages = Pages()

_FIELDS = ("display_name", "description", "website", "contact_email")


@pages.get("/console/organization", needs=Right.READ_ORG)
async def organization_page(visit: Visit) -> Response:
    return await visit.page("organization.html", largest_logo=LARGEST_LOGO)


@pages.post("/console/organization", needs=Right.WRITE_ORG, on=organization_page)
async def save_profile(visit: Visit) -> Response:
    await update_profile(visit.ctx, visit.actor, {name: visit.text(name) for name in _FIELDS})
    return visit.back(Flash("The profile is saved."))


@pages.get("/console/organization/logo", needs=Right.READ_ORG)
async def logo(visit: Visit) -> Response:
    found = await get_logo(visit.ctx, visit.actor)
    return Response(found.content, headers=LOGO_HEADERS, media_type=found.media_type)


@pages.post(
    "/console/organization/logo", needs=Right.WRITE_ORG, on=organization_page, limit=LARGEST_LOGO + FORM_LIMIT
)
async def upload_logo(visit: Visit) -> Response:
    upload = visit.form.get("logo")
    if not isinstance(upload, UploadFile):
        raise InvalidInputError("Choose a picture first.")
    await set_logo(visit.ctx, visit.actor, await upload.read())
    return visit.back(Flash("The logo is saved."))


@pages.post("/console/organization/logo/remove", needs=Right.WRITE_ORG, on=organization_page)
async def drop_logo(visit: Visit) -> Response:
    await remove_logo(visit.ctx, visit.actor)
    return visit.back(Flash("The logo is removed."))
