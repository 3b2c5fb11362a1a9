"""Replaces the key that encrypts secrets."""

from sqlalchemy import Connection

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.events.audit.recording import audit


@needs(Right.AS_OPERATOR)
async def rotate_key(ctx: Context, actor: Actor) -> int:
    """Encrypt every secret under a new key, and count them."""

    def rotate(tx: Connection) -> int:
        count = ctx.vault.rotate(tx)
        audit(tx, ctx.clock.now(), actor, "key.rotated", secrets=count)
        return count

    return await ctx.db.write(rotate)
