"""Endpoints and notifications belong to an organization, or to the operator, whose `org_id` is None."""

from sqlalchemy import Connection

from domainproof.accounts.users import lock_team
from domainproof.actors import Actor
from domainproof.errors import ForbiddenError
from domainproof.store.migrate import lock_installation


def require_manager(actor: Actor) -> None:
    if not actor.is_operator and actor.id != actor.user_id:
        raise ForbiddenError("Webhooks are managed in the console or on the command line, never by a token.")
    actor.require_role("admin")


def lock_owner(tx: Connection, org_id: str | None) -> None:
    """Make others wait who would count the same owner's rows against a limit."""
    if org_id is None:
        lock_installation(tx)
    else:
        lock_team(tx, org_id)
