"""Records of removed domains that are still in DNS, for all we know. They are listed until they are gone."""

from typing import Any

from sqlalchemy import Connection, Select, select

from domainproof.actors import Actor, Right, needs
from domainproof.connections.publishing.records import RECORD_COLUMNS, OurRecord, forget_record
from domainproof.context import Context
from domainproof.errors import ConflictError, NotFoundError
from domainproof.events.audit.recording import audit
from domainproof.net.dns.names import parent
from domainproof.proofs.adopted import AdoptedRecord
from domainproof.proofs.dns.txt import check_txt
from domainproof.proofs.results import Depth, Outcome
from domainproof.store.tables.connections import our_records
from domainproof.text import printable


@needs(Right.READ_DOMAINS)
async def list_leftovers(ctx: Context, actor: Actor, *, limit: int) -> list[OurRecord]:
    """Also those that we have given up withdrawing."""
    query = _leftovers(actor).order_by(our_records.c.withdraw_at).limit(limit)
    return await ctx.db.read(lambda tx: list(map(OurRecord._make, tx.execute(query))))


@needs(Right.WRITE_DOMAINS)
async def confirm_deleted(ctx: Context, actor: Actor, record_id: str) -> OurRecord:
    """Forget a record that someone deleted by hand. Raises ConflictError unless its name servers agree."""
    query = _leftovers(actor).where(our_records.c.id == printable(record_id))
    row = await ctx.db.read(lambda tx: tx.execute(query).first())
    if row is None:
        raise NotFoundError("That record is no longer listed.")
    record = OurRecord._make(row)
    if record.writing_until and record.writing_until > ctx.clock.now():
        raise ConflictError(f"{record.name} may still be on its way to the provider. Try again in a minute.")
    sought = AdoptedRecord.at(parent(record.name), record.name, record.value)
    seen = await check_txt(ctx.network.resolver, sought, Depth.FULL)
    if seen.found:
        raise ConflictError(f"The name servers still serve {record.name}. A deletion can take some minutes.")
    if seen.outcome is not Outcome.ABSENT:
        raise ConflictError(f"Not every name server confirms that {record.name} is gone. Try again later.")

    def forget(tx: Connection) -> None:
        forget_record(tx, record)
        audit(tx, ctx.clock.now(), actor, "record.confirmed_deleted", record)

    await ctx.db.write(forget)
    return record


def _leftovers(actor: Actor) -> Select[*tuple[Any, ...]]:
    columns = our_records.c
    return select(*RECORD_COLUMNS).where(columns.org_id == actor.org_id, columns.withdraw_at.is_not(None))
