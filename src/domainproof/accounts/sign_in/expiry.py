"""Clears away what has expired. It has stopped working by then; this only keeps the tables small."""

from datetime import timedelta

from sqlalchemy import Connection, delete

from domainproof.accounts.sign_in.sessions import has_ended
from domainproof.context import Context
from domainproof.queue.lanes import Chore
from domainproof.store.tables.accounts import attempts, invites, login_links, sessions


def expired_credentials_chore(ctx: Context) -> Chore:
    def clear(tx: Connection) -> None:
        now = ctx.clock.now()
        tx.execute(delete(sessions).where(has_ended(now)))
        for table in (login_links, invites, attempts):
            tx.execute(delete(table).where(table.c.expires_at <= now))

    return Chore("expired credentials", timedelta(minutes=15), lambda: ctx.db.write(clear))
