"""The way in, and addresses that lead nowhere."""

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.routing import Pages
from domainproof.console.site import HOME
from domainproof.console.visit import Visit
from domainproof.errors import NotFoundError

pages = Pages()


@pages.get("/", needs=None)
async def root(visit: Visit) -> Response:
    return visit.redirect("/console")


@pages.get("/console", needs=Right.AS_MEMBER)
@pages.get("/console/", needs=Right.AS_MEMBER)
async def home(visit: Visit) -> Response:
    return visit.redirect(HOME)


@pages.get("/console/{rest:path}", needs=None)
@pages.get("/setup/{rest:path}", needs=None)
async def nowhere(visit: Visit, rest: str) -> Response:
    await visit.identify()
    raise NotFoundError(
        "There is no page at this address. If you followed a link, part of it may be missing."
    )
