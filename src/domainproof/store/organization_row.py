"""An organization's own row, which erasing may delete while a request or a run is under way."""

from typing import Any

from sqlalchemy import Connection, Row, Select, select

from domainproof.errors import NotFoundError
from domainproof.store.tables.organizations import organizations


def organization_row(
    tx: Connection, org_id: str, query: Select[*tuple[Any, ...]], *, lock: bool = False
) -> Row[*tuple[Any, ...]]:
    query = query.where(organizations.c.id == org_id)
    row = tx.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise NotFoundError("The organization has been erased.")
    return row


def lock_organization(tx: Connection, org_id: str) -> None:
    organization_row(tx, org_id, select(organizations.c.id), lock=True)
