"""Finds one row by an id that a user typed."""

from typing import Any

from sqlalchemy import Column, Connection, Select

from domainproof.errors import NotFoundError
from domainproof.store.batches import AnyRow
from domainproof.text import quoted


def row_by_id(
    tx: Connection, query: Select[*tuple[Any, ...]], key: Column[str], typed: str, noun: str
) -> AnyRow:
    """`query` must already be limited to what the caller owns. Raises NotFoundError."""
    # PostgreSQL refuses a NUL even in a comparison.
    if typed.isprintable() and (row := tx.execute(query.where(key == typed)).first()):
        return row
    raise NotFoundError(f"There is no {noun} {quoted(typed)}.")
