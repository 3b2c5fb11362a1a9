"""Finds the domains that match a filter, so that a page costs about the same however many there are.

The indexes for lists go by state. A status is a set of states, so it needs none of its own: each state is a
branch of the query, which gives its first rows, and those are merged.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    and_,
    bindparam,
    false,
    func,
    or_,
    select,
    true,
    union_all,
)

from domainproof.actors import Actor
from domainproof.domains.model import SELECT_DOMAINS, Domain, Status
from domainproof.domains.states import ALARMING, STILL_VERIFIED, State
from domainproof.domains.wildcards.showing import read_doubt
from domainproof.events.audience import owned_by
from domainproof.proofs.hosts import host_contains
from domainproof.store.paging import Page, fetch_page, following
from domainproof.store.tables.domains import domains

# How far a branch is read in the order of ids, before `updated_since` goes by its own index.
_PAGES_TRIED_FIRST, _USUAL_PAGE = 4, 100
_MOST_ROWS_TRIED = 20_000  # among a million domains, both ways then cost about the same
# Through these expressions, neither database can use the column's index.
_UNINDEXED_ID = func.coalesce(domains.c.id, None)
_UNINDEXED_UPDATED_AT = func.coalesce(domains.c.updated_at, None)


@dataclass(frozen=True)
class DomainFilter:
    host: str | None = None  # exact and normalized
    containing: str | None = None  # the one filter that no index serves
    status: Status | None = None
    updated_since: datetime | None = None
    state: State | None = None

    @property
    def states(self) -> list[State]:
        return [
            state
            for state in State
            if self.state in (None, state)
            and self.status in (None, "verified" if state in STILL_VERIFIED else "pending")
        ]


def read_page(
    tx: Connection, actor: Actor, matching: DomainFilter, limit: int, cursor: str | None, descending: bool
) -> Page[Domain]:
    branches, since = _branches(tx, actor, matching), matching.updated_since

    def first_ids(key: ColumnElement[str], count: int, *conditions: ColumnElement[bool]) -> Select[str]:
        return following(select(domains.c.id).where(*conditions), key, cursor, descending).limit(count)

    def is_page_near(branch: ColumnElement[bool], since: datetime) -> bool:
        """Whether a short walk by id fills the page or ends. Each try shows how far the next should go."""
        size = _PAGES_TRIED_FIRST * max(limit + 1, _USUAL_PAGE)
        while size <= _MOST_ROWS_TRIED:
            tried = first_ids(domains.c.id, size, branch).add_columns(domains.c.updated_at).subquery()
            counts = select(func.count(), func.count().filter(tried.c.updated_at >= since))
            seen, changed = tx.execute(counts).one()
            if changed > limit or seen < size:
                return True
            if changed < 2:  # too few to tell how thick they come
                break
            size = 2 * size * (limit + 1) // changed
        return False

    def first_of(branch: ColumnElement[bool]) -> Select[str]:
        """Recent changes are found by id where they come thick, and otherwise by their time."""
        if since is None:
            return first_ids(domains.c.id, limit + 1, branch)
        if is_page_near(branch, since):
            return first_ids(domains.c.id, limit + 1, branch, since <= _UNINDEXED_UPDATED_AT)
        return first_ids(_UNINDEXED_ID, limit + 1, branch, domains.c.updated_at >= since)

    if matching.host:  # one row in each organization at most; IS TRUE keeps the others' indexes out
        others = _any_of(branches, matching).is_(true())
        chosen = and_(owned_by(actor, domains), domains.c.host == matching.host, others)
    elif since or len(branches) > 1:
        firsts = [select(first_of(branch).correlate(None).subquery()) for branch in branches]
        chosen = domains.c.id.in_(union_all(*firsts)) if firsts else false()
    else:
        chosen = _any_of(branches, matching)
    query = SELECT_DOMAINS.where(chosen)
    return fetch_page(
        tx, query, domains.c.id, Domain._make, limit=limit, cursor=cursor, descending=descending
    )


def count_matching(tx: Connection, actor: Actor, matching: DomainFilter) -> int:
    query = select(func.count()).select_from(domains).where(_any_of(_branches(tx, actor, matching), matching))
    return tx.execute(query).scalar_one()


def _any_of(branches: list[ColumnElement[bool]], matching: DomainFilter) -> ColumnElement[bool]:
    since = matching.updated_since
    return and_(or_(false(), *branches), domains.c.updated_at >= since if since else true())


def _containing(tx: Connection, actor: Actor, part: str) -> ColumnElement[bool]:
    if part.isascii():
        return domains.c.host.contains(part, autoescape=True)
    encoded = select(domains.c.id, domains.c.host).where(
        owned_by(actor, domains), domains.c.host.contains("xn--")
    )
    ids = [row.id for row in tx.execute(encoded) if host_contains(row.host, part)]
    # Written into the statement, since there may be more than a database takes as parameters.
    return domains.c.id.in_(bindparam(None, ids, expanding=True, literal_execute=True))


def _branches(tx: Connection, actor: Actor, matching: DomainFilter) -> list[ColumnElement[bool]]:
    """Conditions that share no row, and together hold all of the filter but `updated_since`."""
    common = [owned_by(actor, domains)]
    if matching.host:
        common.append(domains.c.host == matching.host)
    if matching.containing:
        common.append(_containing(tx, actor, matching.containing))
    is_narrowed = matching.status or matching.state
    if not (is_narrowed or matching.updated_since):
        return [and_(*common)]
    states = matching.states
    by_state = {state: domains.c.state == state.value for state in states}
    may_hold_covered = is_narrowed and not {State.VERIFIED, *ALARMING}.isdisjoint(states)
    if may_hold_covered and (doubt := read_doubt(tx, actor.org_id)):
        by_state[State.VERIFIED] = doubt.corrected(by_state.get(State.VERIFIED, false()), states)
    return [and_(*common, condition) for condition in by_state.values()]
