"""Registering, finding and deleting an organization's domains."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, select, update
from sqlalchemy.exc import IntegrityError

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.checks.schedule import next_poll
from domainproof.domains.filters import DomainFilter, count_matching, read_page
from domainproof.domains.issue_counts import inherit_findings
from domainproof.domains.model import SELECT_DOMAINS, Domain
from domainproof.domains.wildcards.showing import all_as_shown, as_shown
from domainproof.errors import ConflictError, NotFoundError
from domainproof.ids import new_id
from domainproof.proofs.hosts import normalize_domain
from domainproof.proofs.proof import new_token
from domainproof.settings import Settings
from domainproof.store.batches import insert_each, is_among, keys
from domainproof.store.organization_row import organization_row
from domainproof.store.paging import Page
from domainproof.store.tables.domains import domains
from domainproof.store.tables.organizations import organizations
from domainproof.text import quoted

BATCH = 1000
_GIVEN_AT_FIRST = [*Domain._fields[: Domain._fields.index("misses")], "status"]


class Registration(NamedTuple):
    domain: Domain
    is_new: bool


EVERY_DOMAIN = DomainFilter()


def register_hosts(
    tx: Connection, settings: Settings, now: datetime, org_id: str, hosts: Sequence[str]
) -> list[Registration]:
    """Register up to BATCH normalized hosts, each once. A known host keeps its domain and token."""
    count = lock_domain_count(tx, org_id)
    known = _known_among(tx, org_id, hosts)
    new = {host: _new_domain(settings, now, org_id, host) for host in hosts if host not in known}
    if new:
        _check_limit(settings, count, len(new))
        columns = [domains.c[name] for name in _GIVEN_AT_FIRST]
        insert_each(tx, columns, list(map(attrgetter(*_GIVEN_AT_FIRST), new.values())))
        _set_domain_count(tx, org_id, count + len(new))
        inherited = inherit_findings(tx, org_id, {host: domain.id for host, domain in new.items()})
        new |= {host: new[host]._replace(issue_count=issues) for host, issues in inherited.items()}
    return [Registration(new.get(host) or known[host], host in new) for host in dict.fromkeys(hosts)]


def delete_domain(tx: Connection, domain: Domain) -> bool:
    """Say whether it was still there.

    Raises ConflictError while a scope refers to it. The foreign key decides, so no race slips through.
    """
    count = lock_domain_count(tx, domain.org_id)
    try:
        deleted = tx.execute(delete(domains).where(domains.c.id == domain.id)).rowcount
    except IntegrityError:
        raise ConflictError(
            f"{domain.host} is a target of a scope. Remove it from the scope first.",
            code="domain_delete_blocked",
        ) from None
    _set_domain_count(tx, domain.org_id, count - deleted)
    return bool(deleted)


@needs(Right.WRITE_DOMAINS)
async def check_room(ctx: Context, actor: Actor, batches: Iterable[Sequence[str]], most: int) -> None:
    """Refuse an import of at most `most` hosts before it begins, if it would pass the limit halfway."""
    count = await ctx.db.read(_domain_count, actor.org_id)
    if count + most <= ctx.settings.limits.domains_per_org:
        return
    new: set[str] = set()
    for hosts in batches:
        new |= set(hosts) - (await ctx.db.read(_known_among, actor.org_id, hosts)).keys()
        _check_limit(ctx.settings, count, len(new))


@needs(Right.READ_DOMAINS)
async def get_domain(ctx: Context, actor: Actor, domain_id: str) -> Domain:
    """A covered host comes with the results of its wildcard's checks."""
    return await _as_shown(ctx, await own_domain(ctx, actor, domain_id))


async def own_domain(ctx: Context, actor: Actor, domain_id: str) -> Domain:
    """For other operations. It checks no right, since a token that may write need not be able to read."""
    if found := await ctx.db.read(_find, domains.c.org_id == actor.org_id, domains.c.id == domain_id):
        return found
    raise NotFoundError(f"There is no domain {quoted(domain_id)}.")


@needs(Right.READ_DOMAINS)
async def get_domain_by_host(ctx: Context, actor: Actor, typed_host: str) -> Domain:
    # The shortest brand, so that a host registered under an earlier one is never too long to find.
    host = normalize_domain(typed_host, "a")
    if found := await ctx.db.read(_find, domains.c.org_id == actor.org_id, domains.c.host == host):
        return await _as_shown(ctx, found)
    raise NotFoundError(
        f"{host} is not registered in this organization. Add it first, or pick another with --org."
    )


@needs(Right.READ_DOMAINS)
async def get_domains_by_host(ctx: Context, actor: Actor, typed_hosts: Sequence[str]) -> list[Domain]:
    """Each domain once, however often and in whatever spelling it is named."""
    found = [await get_domain_by_host(ctx, actor, host) for host in typed_hosts]
    return list({domain.id: domain for domain in found}.values())


@needs(Right.READ_DOMAINS)
async def get_wildcard_of(ctx: Context, actor: Actor, domain: Domain) -> Domain | None:
    """The one that covers the host."""
    if not domain.covered_by:
        return None
    return await ctx.db.read(_find, domains.c.org_id == actor.org_id, domains.c.id == domain.covered_by)


def lock_domain(tx: Connection, domain_id: str) -> Domain:
    """Read a domain so that no other transaction changes it until `tx` ends."""
    row = tx.execute(SELECT_DOMAINS.where(domains.c.id == domain_id).with_for_update(key_share=True)).first()
    if row is None:
        raise NotFoundError("The domain was removed.")
    return Domain._make(row)


def read_domains(tx: Connection, ids: Collection[str]) -> list[Domain]:
    rows = tx.execute(SELECT_DOMAINS.where(is_among(domains.c.id, "ids")), {"ids": keys(ids)}) if ids else ()
    return [Domain._make(row) for row in rows]


@needs(Right.READ_DOMAINS)
async def list_domains(
    ctx: Context,
    actor: Actor,
    matching: DomainFilter = EVERY_DOMAIN,
    *,
    limit: int,
    cursor: str | None = None,
    newest_first: bool = False,
) -> Page[Domain]:
    def read(tx: Connection) -> Page[Domain]:
        page = read_page(tx, actor, matching, limit, cursor, newest_first)
        return Page(all_as_shown(tx, page.items), page.next_cursor)

    return await (ctx.db.search(read) if matching.containing else ctx.db.read(read))


@needs(Right.READ_DOMAINS)
async def count_domains(ctx: Context, actor: Actor, matching: DomainFilter | None = None) -> int:
    """Without `matching`, this reads the organization's counter, which is quick however many there are."""
    if matching:
        return await ctx.db.search(lambda tx: count_matching(tx, actor, matching))
    return await ctx.db.read(_domain_count, actor.org_id)


async def _as_shown(ctx: Context, domain: Domain) -> Domain:
    return await ctx.db.read(as_shown, domain) if domain.covered_by else domain


def _find(tx: Connection, *conditions: ColumnElement[bool]) -> Domain | None:
    row = tx.execute(SELECT_DOMAINS.where(*conditions)).first()
    return Domain._make(row) if row else None


def _new_domain(settings: Settings, now: datetime, org_id: str, host: str) -> Domain:
    return Domain(
        new_id("dom"),
        org_id,
        host,
        new_token(),
        settings.brand,
        created_at=now,
        updated_at=now,
        polling_since=now,
        next_check_at=next_poll(settings.polling, now, 0, now),
    )


def _known_among(tx: Connection, org_id: str, hosts: Sequence[str]) -> dict[str, Domain]:
    query = SELECT_DOMAINS.where(domains.c.org_id == org_id, is_among(domains.c.host, "hosts"))
    rows = tx.execute(query, {"hosts": keys(hosts)})
    return {domain.host: domain for domain in all_as_shown(tx, list(map(Domain._make, rows)))}


def _check_limit(settings: Settings, count: int, adding: int) -> None:
    if adding and count + adding > settings.limits.domains_per_org:
        raise ConflictError(
            f"An organization may hold {settings.limits.domains_per_org:,} domains (limits.domains_per_org). "
            f"This one has {count:,}, so there is no room for {adding:,} more.",
            code="domain_limit_reached",
        )


def _domain_count(tx: Connection, org_id: str, *, lock: bool = False) -> int:
    return int(organization_row(tx, org_id, select(organizations.c.domain_count), lock=lock).domain_count)


def lock_domain_count(tx: Connection, org_id: str) -> int:
    return _domain_count(tx, org_id, lock=True)


def _set_domain_count(tx: Connection, org_id: str, count: int) -> None:
    tx.execute(update(organizations).where(organizations.c.id == org_id).values(domain_count=count))
