"""GitHub repositories that a member of the organization has shown they may push to."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.errors import NotFoundError
from domainproof.events.audit.recording import audit
from domainproof.records import as_json
from domainproof.store.paging import Page, fetch_page
from domainproof.store.tables.repositories import repositories
from domainproof.text import quoted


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
        return as_json(self)


REPOSITORY_COLUMNS = [repositories.c[name] for name in Repository._fields]


def find_repository(tx: Connection, org_id: str, repository_id: str) -> Repository | None:
    if not repository_id.isprintable():
        return None
    ours = (repositories.c.org_id == org_id, repositories.c.id == repository_id)
    row = tx.execute(select(*REPOSITORY_COLUMNS).where(*ours)).first()
    return Repository._make(row) if row else None


@needs(Right.READ_REPOSITORIES)
async def list_repositories(
    ctx: Context, actor: Actor, *, limit: int | None = None, cursor: str | None = None
) -> Page[Repository]:
    query = select(*REPOSITORY_COLUMNS).where(repositories.c.org_id == actor.org_id)
    return await ctx.db.read(
        lambda tx: fetch_page(tx, query, repositories.c.id, Repository._make, limit=limit, cursor=cursor)
    )


@needs(Right.WRITE_SCOPES)
async def remove_repository(ctx: Context, actor: Actor, repository_id: str) -> None:
    """Scopes that were linked to it have no repository afterwards."""
    await ctx.db.write(_delete, ctx, actor, repository_id)


def _delete(tx: Connection, ctx: Context, actor: Actor, repository_id: str) -> None:
    repository = find_repository(tx, actor.org_id, repository_id)
    if repository is None:
        raise NotFoundError(f"There is no repository {quoted(repository_id)}.")
    tx.execute(delete(repositories).where(repositories.c.id == repository.id))
    audit(tx, ctx.clock.now(), actor, "repository.removed", repository)
