"""The list of domains."""

import asyncio
from contextlib import suppress

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.routing import Pages
from domainproof.console.site import HOME
from domainproof.console.visit import Visit
from domainproof.domains.model import Status
from domainproof.domains.registry import DomainFilter, count_domains, list_domains
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_host

pages = Pages()

PAGE_SIZE = 50
_STATUSES: dict[str, Status] = {"pending": "pending", "verified": "verified"}
_LONGEST_SEARCH = 2000


@pages.get(HOME, needs=Right.READ_DOMAINS)
async def list_page(visit: Visit) -> Response:
    ctx, actor = visit.ctx, visit.actor
    search, status = visit.query("q").strip()[:_LONGEST_SEARCH], _STATUSES.get(visit.query("status"))
    matching = DomainFilter(containing=_as_stored(search), status=status)
    page, verified = await asyncio.gather(
        list_domains(ctx, actor, matching, limit=PAGE_SIZE, cursor=visit.query("after"), newest_first=True),
        count_domains(ctx, actor, DomainFilter(status="verified")),
    )
    total = await count_domains(ctx, actor)
    counts = {None: total, "pending": max(total - verified, 0), "verified": verified}
    return await visit.page("domains.html", page=page, counts=counts, search=search, status=status)


def _as_stored(search: str) -> str:
    """A pasted URL or a Unicode name finds its host."""
    if "/" in search or not search.isascii():
        for padding in ("", ".test"):  # one label alone is no host
            with suppress(InvalidInputError):
                return normalize_host(search + padding, "a").removesuffix(padding)
    return search.lower().removesuffix(".")
