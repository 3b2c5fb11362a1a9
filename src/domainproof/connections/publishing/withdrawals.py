"""Taking back the record of a removed domain: at once if possible, and otherwise in the background."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

import structlog
from sqlalchemy import Connection, func, literal, select, update

from domainproof.accounts.organizations import is_being_erased
from domainproof.actors import Actor, Right, needs
from domainproof.connections.publishing.records import GIVEN_UP, RECORD_COLUMNS, OurRecord, forget_record
from domainproof.connections.registry import get_connection, provider_name
from domainproof.connections.retries import is_transient, retry_delay
from domainproof.context import Context
from domainproof.errors import NotFoundError
from domainproof.events.alerts import Alert, Cause, raise_alerts
from domainproof.net.errors import NetworkError
from domainproof.store.tables.columns import Timestamp
from domainproof.store.tables.connections import our_records
from domainproof_providers.errors import ProviderError, RefusedError

if TYPE_CHECKING:
    from domainproof_providers.adapter import Adapter, Zone

log = structlog.get_logger()

GIVE_UP_AFTER = timedelta(days=30)
MOST_LISTED = 1000
_AT_ONCE_SECONDS = 8
_FAULTS_BEFORE_ALERT = 10  # half an hour of trouble that may pass; a refusal is told at once


class Withdrawal(NamedTuple):
    """One attempt."""

    record: OurRecord
    started_at: datetime
    error: ProviderError | None


@needs(Right.READ_DOMAINS)
async def list_withdrawals(ctx: Context, actor: Actor) -> list[OurRecord]:
    return await ctx.db.read(read_withdrawals, actor.org_id)


def read_withdrawals(tx: Connection, org_id: str, provider_id: str | None = None) -> list[OurRecord]:
    """The first MOST_LISTED records that still wait to be withdrawn."""
    query = select(*RECORD_COLUMNS).where(
        our_records.c.org_id == org_id, our_records.c.withdraw_at < GIVEN_UP
    )
    if provider_id:
        query = query.where(our_records.c.provider == provider_id)
    query = query.order_by(our_records.c.withdraw_at).limit(MOST_LISTED)
    return [OurRecord._make(row) for row in tx.execute(query)]


async def withdraw_now(ctx: Context, records: Sequence[OurRecord]) -> list[OurRecord]:
    """Try for a few seconds. Return the records that are left to the background, each with its problem."""
    left = {each.id: each._replace(problem="The provider did not finish in time.") for each in records}
    with suppress(TimeoutError):
        async with asyncio.timeout(_AT_ONCE_SECONDS):
            for record in records:
                attempt = await attempt_withdrawal(ctx, record)
                await ctx.db.write(record_withdrawal, ctx.clock.now(), attempt)
                if attempt.error:
                    left[record.id] = record._replace(problem=attempt.error.message)
                else:
                    del left[record.id]
    return list(left.values())


async def attempt_withdrawal(ctx: Context, record: OurRecord) -> Withdrawal:
    # Imported late: an idle cron run needs no HTTP client.
    from domainproof.connections.access import open_account

    started_at = ctx.clock.now()
    try:
        async with open_account(ctx, await get_connection(ctx, record.org_id, record.provider)) as account:
            await account.call(lambda adapter: _withdraw(ctx, adapter, record))
    except NotFoundError as error:
        return Withdrawal(record, started_at, RefusedError(error.message))
    except ProviderError as error:
        log.info("record not withdrawn", name=record.name, provider=record.provider, cause=error.message)
        return Withdrawal(record, started_at, error)
    log.info("record withdrawn", name=record.name, provider=record.provider)
    return Withdrawal(record, started_at, None)


async def _withdraw(ctx: Context, adapter: "Adapter", record: OurRecord) -> None:
    from domainproof_providers.adapter import Zone

    try:
        await adapter.withdraw(Zone(record.zone, record.zone_id), record.name, record.value)
    except ProviderError as error:
        successor = None if is_transient(error) else await _served_zone(ctx, adapter, record.zone)
        if successor is None or successor.id == record.zone_id:
            raise
        await adapter.withdraw(successor, record.name, record.value)


async def _served_zone(ctx: Context, adapter: "Adapter", name: str) -> "Zone | None":
    """A zone that is moved or imported keeps its records and gets a new id."""
    try:
        delegation = await ctx.network.resolver.delegation(name)
        zone = await adapter.find_zone(name, [server.name for server in delegation.servers])
    except (NetworkError, ProviderError):
        return None
    return None if zone.mismatch else zone


def record_withdrawal(tx: Connection, now: datetime, attempt: Withdrawal) -> None:
    record, started_at, error = attempt
    change = update(our_records).where(our_records.c.id == record.id)
    is_recent = now - (record.removed_at or now) < GIVE_UP_AFTER
    # An organization that is being erased has nobody left to tell, so only the operator gives its records up.
    if error and (is_recent or is_being_erased(tx, record.org_id)):
        due = now + retry_delay(error, record.faults)
        tx.execute(change.values(withdraw_at=due, faults=record.faults + 1, problem=error.message))
        if record.faults == _FAULTS_BEFORE_ALERT or not (record.faults or is_transient(error)):
            _alert(
                tx,
                now,
                record,
                f"We keep trying until {(record.removed_at or now) + GIVE_UP_AFTER:%Y-%m-%d}.",
            )
    elif error:
        _alert(tx, now, record, "We have given up.")
        log.warning("gave up withdrawing a record", name=record.name, value=record.value, cause=error.message)
        tx.execute(change.values(withdraw_at=GIVEN_UP, problem=error.message))
    elif record.writing_until and record.writing_until > started_at:
        # A write may have landed after we looked, so look again once it is over.
        over = func.coalesce(our_records.c.writing_until, literal(now, Timestamp))
        tx.execute(change.values(withdraw_at=over))
    else:
        forget_record(tx, record)


def _alert(tx: Connection, now: datetime, record: OurRecord, outlook: str) -> None:
    provider = provider_name(record.provider)
    message = f'Delete the value "{record.value}" of the TXT record {record.name} at {provider}. {outlook}'
    raise_alerts(tx, now, [Alert(record.org_id, Cause.NOT_WITHDRAWN, message=message)])
