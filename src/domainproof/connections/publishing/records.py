"""The records that we made, or may have made. Only these are ever withdrawn.

A row is stored before its write is sent, so no crash or timeout leaves a record that we do not know of.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from domainproof.clock import format_optional_time
from domainproof.domains.model import Domain
from domainproof.ids import new_id
from domainproof.queue.leases import LEASE
from domainproof.store.tables.connections import our_records
from domainproof_providers.errors import RateLimitedError

if TYPE_CHECKING:
    from domainproof_providers.adapter import Zone

GIVEN_UP = datetime(
    9999, 1, 1, tzinfo=UTC
)  # as `withdraw_at`: no attempt until the provider is connected anew
_BUSY_RETRY = timedelta(seconds=1)


class OurRecord(NamedTuple):
    id: str
    org_id: str
    domain_id: str
    provider: str
    zone: str
    zone_id: str
    name: str
    value: str
    writing_until: datetime | None  # until then a write may be on its way, and nobody starts another
    removed_at: datetime | None = None  # when its domain was removed
    withdraw_at: datetime | None = None
    faults: int = 0
    problem: str | None = None

    @property
    def is_given_up(self) -> bool:
        return self.withdraw_at == GIVEN_UP

    def to_json(self) -> dict[str, Any]:
        shown = {name: getattr(self, name) for name in ("provider", "name", "value", "problem")}
        return shown | {"next_attempt_at": format_optional_time(self.withdraw_at)}


RECORD_COLUMNS = [our_records.c[name] for name in OurRecord._fields]


def announce_write(
    tx: Connection, now: datetime, domain: Domain, provider_id: str, zone: "Zone"
) -> tuple[OurRecord, bool]:
    """Return the record, and whether no earlier write can have made it. The domain must be locked.

    Raises RateLimitedError while another write is under way: two at once could double the record.
    """
    rows = tx.execute(select(*RECORD_COLUMNS).where(our_records.c.domain_id == domain.id))
    known = [OurRecord._make(row) for row in rows]
    if any(each.writing_until and now < each.writing_until <= now + 2 * LEASE for each in known):
        raise RateLimitedError(
            "Another attempt to publish this record is under way.", retry_after=_BUSY_RETRY
        )
    until, proof = now + LEASE, domain.proof
    for record in known:
        if (record.provider, record.zone_id) == (provider_id, zone.id):
            tx.execute(update(our_records).where(our_records.c.id == record.id).values(writing_until=until))
            return record, False
    place = (provider_id, zone.name, zone.id, proof.txt_host, proof.txt_value)
    record = OurRecord(new_id("rec"), domain.org_id, domain.id, *place, until)
    tx.execute(insert(our_records).values(record._asdict()))
    return record, True


def end_write(tx: Connection, record: OurRecord, may_land_until: datetime | None) -> OurRecord | None:
    """Return the record if its domain was removed meanwhile, so that it must be withdrawn."""
    ended = update(our_records).where(our_records.c.id == record.id).values(writing_until=may_land_until)
    row = tx.execute(ended.returning(*RECORD_COLUMNS)).first()
    return OurRecord._make(row) if row and row.removed_at else None


def forget_record(tx: Connection, record: OurRecord) -> None:
    tx.execute(delete(our_records).where(our_records.c.id == record.id))


def order_withdrawals(tx: Connection, now: datetime, domain_id: str) -> Sequence[OurRecord]:
    ordered = (
        update(our_records)
        .where(our_records.c.domain_id == domain_id)
        .values(removed_at=now, withdraw_at=now)
    )
    return [OurRecord._make(row) for row in tx.execute(ordered.returning(*RECORD_COLUMNS))]


def resume_withdrawals(tx: Connection, now: datetime, org_id: str, provider_id: str) -> None:
    columns = our_records.c
    waiting = (columns.org_id == org_id, columns.withdraw_at > now, columns.provider == provider_id)
    tx.execute(update(our_records).where(*waiting).values(withdraw_at=now, faults=0))
