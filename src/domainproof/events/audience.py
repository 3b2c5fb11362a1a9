"""Who may see a row that belongs to an organization, or to the operator, whose `org_id` is None."""

from sqlalchemy import ColumnElement, Table, or_

from domainproof.actors import Actor


def visible_to(actor: Actor, table: Table) -> ColumnElement[bool]:
    own = table.c.org_id == actor.org_id
    return or_(own, table.c.org_id.is_(None)) if actor.is_operator else own
