"""Stores checks: the domain's new state, its history and its event, all in one transaction."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

import structlog
from sqlalchemy import Connection

from domainproof.domains.checks.history import write_history
from domainproof.domains.checks.lifecycle import Check, Step, advance, keeps_diagnosis
from domainproof.domains.model import Domain
from domainproof.domains.zones import zone_fields
from domainproof.events.recording import record_events
from domainproof.events.types import EventType, NewEvent
from domainproof.proofs.results import Code
from domainproof.settings import Settings
from domainproof.store.batches import update_each
from domainproof.store.tables.domains import domains

log = structlog.get_logger()

STATUS_CHANGES = (EventType.DOMAIN_VERIFIED, EventType.DOMAIN_VERIFICATION_LOST)

# Naming an indexed column in an UPDATE rewrites its index entries, even if its value stays.
_NOT_SET_BY_CHECKS = {"id", "org_id", "host", "token", "brand", "created_at", "issue_count", "last_tested_at"}
_WRITTEN = [*(name for name in Domain._fields if name not in _NOT_SET_BY_CHECKS), "id"]
_written = attrgetter(*_WRITTEN)
# After these, a cheap "no" from remembered name servers would hide the real trouble.
_ZONE_FAULTS = (Code.DOMAIN_NOT_FOUND, Code.DNSSEC_BOGUS, Code.NAMESERVERS_UNREACHABLE)


def record_checks(
    tx: Connection, settings: Settings, now: datetime, checked: Sequence[tuple[Domain, Check]]
) -> list[Step]:
    """Each domain must have been read in `tx` with its row locked."""
    steps, entries = [], []
    for before, check in checked:
        after, event = advance(before, check, settings, now)
        after = after._replace(**zone_memory(check))
        if _summary(after) != _summary(before):
            after = after._replace(history_length=after.history_length + 1)
            entries.append((after, check))
        elif before.is_verified or not keeps_diagnosis(before.failure_code, before.failure_method, check):
            entries.append((after, check))
        steps.append(Step(after, event))
    update_each(tx, [domains.c[name] for name in _WRITTEN], [_written(step.domain) for step in steps])
    write_history(tx, entries)
    record_events(
        tx, now, [NewEvent(domain.org_id, event, _event_data(domain)) for domain, event in steps if event]
    )
    return steps


def log_step(step: Step) -> None:
    if step.event:
        log.info(step.event.value, org_id=step.domain.org_id, **_event_data(step.domain))


def zone_memory(check: Check) -> dict[str, Any]:
    """The fields of a Domain in which the check changes what is remembered of its zone."""
    delegation = check.result.delegation
    fields = zone_fields(delegation, check.started_at) if delegation and not check.recalled else {}
    return fields | {"nameservers_until": None} if check.result.code in _ZONE_FAULTS else fields


def _summary(domain: Domain) -> tuple[str | None, ...]:
    return domain.status, domain.failure_code, domain.method, domain.scheme


def _event_data(domain: Domain) -> dict[str, Any]:
    return {
        "domain_id": domain.id,
        "value": domain.host,
        "status": domain.status,
        "method": domain.method,
        "failure_code": domain.failure_code,
    }
