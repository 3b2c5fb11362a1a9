"""Pages of a long list. A cursor is the last id of the page before, so paging never skips or repeats."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, Select

from domainproof.store.batches import AnyRow

T = TypeVar("T")
Query = TypeVar("Query", bound=Select[*tuple[Any, ...]])


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None


def fetch_page(
    tx: Connection,
    query: Select[*tuple[Any, ...]],
    key: Column[str],
    build: Callable[[AnyRow], T],
    *,
    limit: int | None = None,
    cursor: str | None = None,
    descending: bool = False,
) -> Page[T]:
    """Order `query` by `key`, which is unique and selected. Without a limit, return all that follows."""
    query = following(query, key, cursor, descending).limit(limit + 1 if limit else None)
    rows = tx.execute(query).all()
    more = limit is not None and len(rows) > limit
    return Page([build(row) for row in rows[:limit]], rows[-2]._mapping[key] if more else None)


def following(query: Query, key: ColumnElement[str], cursor: str | None, descending: bool) -> Query:
    """The rows after the cursor, in order."""
    if cursor:
        query = query.where(key < cursor if descending else key > cursor)
    return query.order_by(key.desc() if descending else key)


def cut_page(items: Iterable[T], key: Callable[[T], str], *, limit: int, cursor: str) -> Page[T]:
    """Like `fetch_page`, for what has been read whole."""
    rest = sorted((item for item in items if key(item) > cursor), key=key)
    return Page(rest[:limit], key(rest[limit - 1]) if len(rest) > limit else None)
