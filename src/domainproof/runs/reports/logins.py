"""The logins whose secrets a run's findings may quote."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, select, update

from domainproof.context import Context
from domainproof.domains.test_users import Login, read_logins
from domainproof.runs.model import RunDetails
from domainproof.store.tables.runs import runs


def remember_logins(tx: Connection, ctx: Context, run_id: str, logins: Sequence[Login]) -> None:
    """Until the run ends. A command may report over the API, when its single-use logins are long deleted."""
    if logins:
        sealed = ctx.vault.seal(runs.c.logins, run_id, json.dumps([asdict(login) for login in logins]))
        tx.execute(update(runs).where(runs.c.id == run_id, runs.c.ended_at.is_(None)).values(logins=sealed))


def logins_of(tx: Connection, ctx: Context, allowed: RunDetails) -> list[Login]:
    sealed = tx.scalar(select(runs.c.logins).where(runs.c.id == allowed.run.id))
    given = json.loads(ctx.vault.unseal(runs.c.logins, allowed.run.id, sealed)) if sealed else []
    stored = read_logins(tx, ctx, [proof["domain_id"] for proof in allowed.proofs])
    return [*(Login(**fields) for fields in given), *stored]
