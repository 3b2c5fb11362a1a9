"""GitHub repositories that a member of the organization has shown they may push to."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from domainproof.clock import format_time
from domainproof.store.tables.repositories import repositories


class Repository(NamedTuple):
    id: str
    org_id: str
    full_name: str
    url: str
    default_branch: str
    is_private: bool
    connected_by: str
    connected_at: datetime

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"connected_at": format_time(self.connected_at)}


_COLUMNS = [repositories.c[name] for name in Repository._fields]


def find_repository(tx: Connection, org_id: str, repository_id: str) -> Repository | None:
    if not repository_id.isprintable():
        return None
    ours = (repositories.c.org_id == org_id, repositories.c.id == repository_id)
    row = tx.execute(select(*_COLUMNS).where(*ours)).first()
    return Repository._make(row) if row else None
