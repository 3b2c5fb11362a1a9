"""Endpoints and notifications belong to an organization, or to the operator, whose `org_id` is None."""

from sqlalchemy import ColumnElement, Connection, Table, or_, select

from domainproof.accounts.actors import Actor
from domainproof.errors import ForbiddenError
from domainproof.store.migrate import lock_installation
from domainproof.store.tables.organizations import organizations


def is_operator(actor: Actor) -> bool:
    """A platform's token also acts in all organizations, but is not the operator."""
    return actor == Actor.operator(actor.org_id)


def require_manager(actor: Actor) -> None:
    if not is_operator(actor) and actor.id != actor.user_id:
        raise ForbiddenError("Webhooks are managed in the console or on the command line, never by a token.")
    actor.require_role("admin")


def visible_to(actor: Actor, table: Table) -> ColumnElement[bool]:
    own = table.c.org_id == actor.org_id
    return or_(own, table.c.org_id.is_(None)) if is_operator(actor) else own


def lock_owner(tx: Connection, org_id: str | None) -> None:
    """Make others wait who would count the same owner's rows against a limit."""
    if org_id is None:
        lock_installation(tx)
    else:
        organization = select(organizations.c.id).where(organizations.c.id == org_id)
        tx.execute(organization.with_for_update(key_share=True))
