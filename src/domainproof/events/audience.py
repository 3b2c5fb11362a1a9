"""Which rows an actor sees. Those whose `org_id` is None belong to the operator."""

from sqlalchemy import ColumnElement, Table, or_, true

from domainproof.actors import ALL_ORGS, Actor


def owned_by(actor: Actor, table: Table) -> ColumnElement[bool]:
    """The rows of the actor's organization, or of every one after `Actor.across_orgs`."""
    return true() if actor.org_id == ALL_ORGS else table.c.org_id == actor.org_id


def visible_to(actor: Actor, table: Table) -> ColumnElement[bool]:
    own = table.c.org_id == actor.org_id
    return or_(own, table.c.org_id.is_(None)) if actor.is_operator else own
