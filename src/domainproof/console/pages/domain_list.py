"""The list of domains."""

import asyncio
from contextlib import suppress

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.routing import Pages
from domainproof.console.site import HOME
from domainproof.console.visit import Visit
from domainproof.domains.census import count_states
from domainproof.domains.filters import DomainFilter
from domainproof.domains.model import Status
from domainproof.domains.registry import list_domains
from domainproof.domains.states import State
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_domain

pages = Pages()

PAGE_SIZE = 50
_STATUSES: dict[str, Status] = {"pending": "pending", "verified": "verified"}
_STATES = {state.value: state for state in State}
_LONGEST_SEARCH = 2000


@pages.get(HOME, needs=Right.READ_DOMAINS)
async def list_page(visit: Visit) -> Response:
    ctx, actor = visit.ctx, visit.actor
    search, status = visit.query("q").strip()[:_LONGEST_SEARCH], _STATUSES.get(visit.query("status"))
    state = _STATES.get(visit.query("state"))
    matching = DomainFilter(containing=_as_stored(search), status=status, state=state)
    page, census = await asyncio.gather(
        list_domains(ctx, actor, matching, limit=PAGE_SIZE, cursor=visit.query("after"), newest_first=True),
        count_states(ctx, actor),
    )
    tabs = {each: n for each, n in census.items() if n or each in (state, State.PENDING, State.VERIFIED)}
    counts: dict[State | None, int] = {
        None: sum(census.values()),
    } | tabs
    return await visit.page(
        "domains.html", page=page, counts=counts, search=search, status=status, state=state
    )


def _as_stored(search: str) -> str:
    """A pasted URL or a Unicode name finds its host."""
    if "/" in search or not search.isascii():
        for padding in ("", ".test"):  # one label alone is no host
            with suppress(InvalidInputError):
                return normalize_domain(search + padding, "a").removesuffix(padding)
    return search.lower().removesuffix(".")
