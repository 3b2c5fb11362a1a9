"""Taking back the record of a removed domain: at once if possible, and otherwise in the background."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog
from sqlalchemy import Connection, func, literal, select, update

from domainproof.connections.records import RECORD_COLUMNS, OurRecord, forget_record
from domainproof.connections.registry import get_connection
from domainproof.connections.retries import retry_delay
from domainproof.context import Context
from domainproof.errors import NotFoundError
from domainproof.store.tables.columns import Timestamp
from domainproof.store.tables.connections import our_records
from domainproof_providers.errors import ProviderError, RefusedError

log = structlog.get_logger()

GIVE_UP_AFTER = timedelta(days=30)
MOST_LISTED = 1000
_AT_ONCE_SECONDS = 8


class Withdrawal(NamedTuple):
    """One attempt."""

    record: OurRecord
    started_at: datetime
    error: ProviderError | None


async def list_withdrawals(ctx: Context, org_id: str, provider_id: str | None = None) -> list[OurRecord]:
    """The first MOST_LISTED records that still wait to be withdrawn."""
    query = select(*RECORD_COLUMNS).where(
        our_records.c.org_id == org_id, our_records.c.withdraw_at.is_not(None)
    )
    if provider_id:
        query = query.where(our_records.c.provider == provider_id)
    query = query.order_by(our_records.c.withdraw_at).limit(MOST_LISTED)
    return await ctx.db.read(lambda tx: [OurRecord._make(row) for row in tx.execute(query)])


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
    from domainproof_providers.adapter import Zone

    started_at, zone = ctx.clock.now(), Zone(record.zone, record.zone_id)
    try:
        async with open_account(ctx, await get_connection(ctx, record.org_id, record.provider)) as account:
            await account.call(lambda adapter: adapter.withdraw(zone, record.name, record.value))
    except NotFoundError as error:
        return Withdrawal(record, started_at, RefusedError(error.message))
    except ProviderError as error:
        log.info("record not withdrawn", name=record.name, provider=record.provider, cause=error.message)
        return Withdrawal(record, started_at, error)
    log.info("record withdrawn", name=record.name, provider=record.provider)
    return Withdrawal(record, started_at, None)


def record_withdrawal(tx: Connection, now: datetime, attempt: Withdrawal) -> None:
    record, started_at, error = attempt
    change = update(our_records).where(our_records.c.id == record.id)
    if error and now - (record.removed_at or now) < GIVE_UP_AFTER:
        due = now + retry_delay(error, record.faults)
        tx.execute(change.values(withdraw_at=due, faults=record.faults + 1, problem=error.message))
    elif error:
        log.warning("gave up withdrawing a record", name=record.name, value=record.value, cause=error.message)
        forget_record(tx, record)
    elif record.writing_until and record.writing_until > started_at:
        # A write may have landed after we looked, so look again once it is over.
        over = func.coalesce(our_records.c.writing_until, literal(now, Timestamp))
        tx.execute(change.values(withdraw_at=over))
    else:
        forget_record(tx, record)
