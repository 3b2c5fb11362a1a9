"""The one writer of what checks decide: a domain's state, history, event and alert, in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import structlog
from sqlalchemy import Connection

from domainproof.domains.checks.alerting import cause_for_alert
from domainproof.domains.checks.history import write_history
from domainproof.domains.checks.lifecycle import Step
from domainproof.domains.model import Domain
from domainproof.domains.states import new_state
from domainproof.domains.wildcards.updates import queue_cover_updates
from domainproof.events.alerts import Alert, raise_alerts
from domainproof.events.recording import record_events
from domainproof.events.types import EventType, NewEvent
from domainproof.store.batches import update_each
from domainproof.store.tables.domains import domains

log = structlog.get_logger()

STATUS_CHANGES = (EventType.DOMAIN_VERIFIED, EventType.DOMAIN_VERIFICATION_LOST)
_FELT_BY_HOSTS = (*STATUS_CHANGES, EventType.DOMAIN_PROOF_MISSING, EventType.DOMAIN_PROOF_RESTORED)


def record_steps(tx: Connection, now: datetime, steps: Sequence[Step]) -> None:
    """Each domain's row must be locked in `tx`."""
    # One statement for each set of columns: naming a column rewrites its indexes, even if its value stays.
    batches = defaultdict(list)
    for step in steps:
        changes = step.changes
        if state := new_state(step.before, changes):
            changes = changes | {"state": state.value}
        if changes.get("covered_by"):  # drops the result of a background check that is under way
            changes = changes | {"lease_id": None, "leased_until": None}
        if changes:
            batches[tuple(changes)].append((*changes.values(), step.before.id))
    for names, rows in batches.items():
        update_each(tx, [domains.c[name] for name in (*names, "id")], rows)
    queue_cover_updates(
        tx, now, [s.before for s in steps if s.event in _FELT_BY_HOSTS and s.before.is_wildcard]
    )
    write_history(tx, [(step.domain, step.evidence) for step in steps if step.evidence])
    raised = [
        NewEvent(step.before.org_id, step.event, event_data(step.domain)) for step in steps if step.event
    ]
    record_events(tx, now, raised)
    raise_alerts(
        tx, now, [Alert(s.before.org_id, cause, s.before.id) for s in steps if (cause := cause_for_alert(s))]
    )


def log_step(step: Step) -> None:
    if step.event:
        log.info(step.event.value, org_id=step.before.org_id, **event_data(step.domain))


def event_data(domain: Domain) -> dict[str, Any]:
    return {
        "domain_id": domain.id,
        "value": domain.host,
        "status": domain.status,
        "method": domain.method,
        "failure_code": domain.failure_code,
    }
