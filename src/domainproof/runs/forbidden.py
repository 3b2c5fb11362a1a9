"""Logs a run that was refused for lack of rights, which never reaches the gate."""

from datetime import timedelta
from types import SimpleNamespace

from sqlalchemy import Connection, func, select

from domainproof.actors import Actor
from domainproof.context import Context
from domainproof.errors import ForbiddenError
from domainproof.events.audit.recording import audit, first_id_at
from domainproof.store.tables.audit import audit_entries

MOST_IN_A_MINUTE = 10  # for each caller, or a token that may only read could fill the disk


async def log_forbidden_run(ctx: Context, actor: Actor, refusal: ForbiddenError) -> None:
    """The subject is the organization, since the request, which names the scope, has not been read."""
    now, entry = ctx.clock.now(), audit_entries.c
    recent = select(func.count()).where(
        entry.actor_id == actor.author.id,
        entry.org_id == actor.org_id,
        entry.id.between(first_id_at(now - timedelta(minutes=1)), first_id_at(now + timedelta(minutes=1))),
        entry.action == "run.refused",
    )

    def has_room(tx: Connection) -> bool:
        return tx.execute(recent).scalar_one() < MOST_IN_A_MINUTE

    def log(tx: Connection) -> None:
        if has_room(tx):
            org = SimpleNamespace(id=actor.org_id, name=None)
            audit(tx, now, actor, "run.refused", after=org, code=refusal.code, reason=refusal.message)

    if await ctx.db.read(has_room):  # read first, so that a flood takes no write lock
        await ctx.db.write(log)
