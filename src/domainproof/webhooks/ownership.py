"""Endpoints and notifications belong to an organization, or to the operator, whose `org_id` is None."""

from sqlalchemy import Connection

from domainproof.accounts.users import lock_team
from domainproof.store.migrate import lock_installation


def lock_owner(tx: Connection, org_id: str | None) -> None:
    """Make others wait who would count the same owner's rows against a limit."""
    if org_id is None:
        lock_installation(tx)
    else:
        lock_team(tx, org_id)
