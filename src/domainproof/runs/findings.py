"""What runs have found. The same finding in a later run is the same issue, and keeps its id."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.registry import lock_domain, own_domain
from domainproof.events.audit.recording import audit
from domainproof.events.recording import record_events
from domainproof.events.types import EventType, NewEvent
from domainproof.ids import new_id
from domainproof.records import as_json
from domainproof.runs.model import RunDetails, Severity, read_run
from domainproof.scopes.lookup import row_by_id
from domainproof.store.database import upsert
from domainproof.store.paging import Page, fetch_page
from domainproof.store.tables.domains import domains
from domainproof.store.tables.runs import findings, run_findings

FindingStatus = Literal["open", "fixed", "accepted", "false_positive"]

MAX_DESCRIPTION = 20_000


class ReportedFinding(NamedTuple):
    host: str
    title: str
    severity: Severity
    location: str | None = None
    description: str | None = None

    @property
    def fingerprint(self) -> str:
        identity = [self.host, self.title.casefold(), self.severity, self.location]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


class Finding(NamedTuple):
    id: str
    org_id: str
    domain_id: str
    host: str
    title: str
    severity: Severity
    location: str | None
    description: str | None
    status: FindingStatus
    run_id: Annotated[str, "The latest run that reported it."]
    run_count: Annotated[int, "How many runs have reported it."]
    created_at: datetime
    last_seen_at: datetime

    def to_json(self) -> dict[str, Any]:
        return as_json(self)


_SELECT = select(*(findings.c[name] for name in Finding._fields))


@needs(Right.READ_DOMAINS)
async def list_issues(
    ctx: Context,
    actor: Actor,
    domain_id: str,
    *,
    status: FindingStatus | None = None,
    limit: int | None = None,
    cursor: str | None = None,
) -> Page[Finding]:
    matching = [findings.c.domain_id == (await own_domain(ctx, actor, domain_id)).id]
    if status:
        matching.append(findings.c.status == status)
    return await ctx.db.read(_page, matching, limit, cursor)


@needs(Right.READ_SCOPES)
async def list_run_findings(
    ctx: Context, actor: Actor, run_id: str, *, limit: int | None = None, cursor: str | None = None
) -> Page[Finding]:
    await ctx.db.read(read_run, actor.org_id, run_id)
    reported = select(run_findings.c.finding_id).where(run_findings.c.run_id == run_id)
    return await ctx.db.read(_page, [findings.c.id.in_(reported)], limit, cursor)


@needs(Right.READ_SCOPES)
async def get_finding(ctx: Context, actor: Actor, finding_id: str) -> Finding:
    return await ctx.db.read(_read, actor.org_id, finding_id)


@needs(Right.WRITE_SCOPES)
async def set_finding_status(ctx: Context, actor: Actor, finding_id: str, status: FindingStatus) -> Finding:

    def change(tx: Connection) -> Finding:
        lock_domain(tx, _read(tx, actor.org_id, finding_id).domain_id)
        before = _read(tx, actor.org_id, finding_id)
        after = before._replace(status=status)
        if after != before:
            tx.execute(update(findings).where(findings.c.id == after.id).values(status=status))
            _recount(tx, [after.domain_id])
            audit(tx, ctx.clock.now(), actor, "finding.changed", before, after)
            record_events(tx, ctx.clock.now(), [_changed(after, before.status)])
        return after

    return await ctx.db.write(change)


def record_findings(
    tx: Connection, now: datetime, allowed: RunDetails, reported: Sequence[ReportedFinding], *, finished: bool
) -> None:
    """Store a run's findings and keep its domains' counts. Only a `finished` run counts as a test."""
    covered = domains.c.id.in_(proof["domain_id"] for proof in allowed.proofs)
    # A domain's row lock guards its findings. One that was deleted meanwhile takes none.
    query = select(domains.c.host, domains.c.id).where(covered).order_by(domains.c.id)
    domain_ids = {row.host: row.id for row in tx.execute(query.with_for_update(key_share=True))}
    distinct = _distinct(finding for finding in reported if finding.host in domain_ids)
    if distinct:
        _merge(tx, now, allowed, distinct, domain_ids)
    _recount(tx, domain_ids.values() if finished else {domain_ids[found.host] for found in distinct.values()})
    if finished:
        tx.execute(update(domains).where(covered).values(last_tested_at=now))


def _distinct(reported: Iterable[ReportedFinding]) -> dict[str, ReportedFinding]:
    """Entries that are one finding may each tell of another line or parameter, so it keeps every text."""
    alike: dict[str, list[ReportedFinding]] = {}
    for finding in reported:
        alike.setdefault(finding.fingerprint, []).append(finding)
    distinct = {}
    for fingerprint, entries in alike.items():
        texts = dict.fromkeys(entry.description for entry in entries if entry.description)
        distinct[fingerprint] = entries[0]._replace(description="\n\n".join(texts)[:MAX_DESCRIPTION] or None)
    return distinct


def _merge(
    tx: Connection,
    now: datetime,
    allowed: RunDetails,
    distinct: dict[str, ReportedFinding],
    domain_ids: dict[str, str],
) -> None:
    run = allowed.run
    same = (findings.c.domain_id.in_(domain_ids.values()), findings.c.fingerprint.in_(distinct))
    query = _SELECT.add_columns(findings.c.fingerprint).where(*same)
    known = {row.fingerprint: Finding._make(row[:-1]) for row in tx.execute(query)}
    rows, events = [], []
    for fingerprint, reported in distinct.items():
        before = known.get(fingerprint)
        after = Finding(
            before.id if before else new_id("fnd"),
            run.org_id,
            domain_ids[reported.host],
            *reported,
            status=before.status if before and before.status != "fixed" else "open",
            run_id=run.id,
            run_count=before.run_count + 1 if before else 1,
            created_at=before.created_at if before else now,
            last_seen_at=now,
        )
        rows.append(after._asdict() | {"fingerprint": fingerprint})
        if not before or before.status != after.status:
            events.append(_changed(after, before.status if before else None))
    statement = upsert(tx, findings)
    renewed = {
        n: statement.excluded[n] for n in ("description", "status", "run_id", "run_count", "last_seen_at")
    }
    tx.execute(statement.on_conflict_do_update(index_elements=[findings.c.id], set_=renewed), rows)
    tx.execute(insert(run_findings), [{"run_id": run.id, "finding_id": row["id"]} for row in rows])
    record_events(tx, now, events)


def _recount(tx: Connection, domain_ids: Collection[str]) -> None:
    count = select(func.count()).where(findings.c.domain_id == domains.c.id, findings.c.status == "open")
    tx.execute(
        update(domains).where(domains.c.id.in_(domain_ids)).values(issue_count=count.scalar_subquery())
    )


def _changed(finding: Finding, previous: FindingStatus | None) -> NewEvent:
    data = {name: getattr(finding, name) for name in ("domain_id", "run_id", "severity", "status")}
    data |= {"finding_id": finding.id, "previous_status": previous}
    return NewEvent(finding.org_id, EventType.FINDING_CHANGED, data)


def _read(tx: Connection, org_id: str, finding_id: str) -> Finding:
    query = _SELECT.where(findings.c.org_id == org_id)
    return Finding._make(row_by_id(tx, query, findings.c.id, finding_id, "finding"))


def _page(
    tx: Connection, matching: list[ColumnElement[bool]], limit: int | None, cursor: str | None
) -> Page[Finding]:
    return fetch_page(tx, _SELECT.where(*matching), findings.c.id, Finding._make, limit=limit, cursor=cursor)
