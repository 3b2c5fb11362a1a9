"""Events: facts stored in the same transaction as the change that they report."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, insert

from domainproof.ids import new_id
from domainproof.store.tables.webhooks import events


class EventType(StrEnum):
    DOMAIN_VERIFIED = "domain.verified"
    DOMAIN_PROOF_MISSING = "domain.proof_missing"
    DOMAIN_VERIFICATION_LOST = "domain.verification_lost"
    DOMAIN_POLLING_STOPPED = "domain.polling_stopped"
    CONNECTION_BROKEN = "connection.broken"
    RUN_STARTED = "run.started"
    RUN_COMPLETED = "run.completed"
    FINDING_CHANGED = "finding.changed"


class NewEvent(NamedTuple):
    org_id: str
    type: EventType
    data: dict[str, Any]  # identifiers, statuses and counts only


def record_events(tx: Connection, now: datetime, happened: Sequence[NewEvent]) -> None:
    if happened:
        tx.execute(insert(events), [e._asdict() | {"id": new_id("evt"), "created_at": now} for e in happened])
