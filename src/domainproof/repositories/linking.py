"""Connecting a GitHub repository in a browser."""

from sqlalchemy import Connection

from domainproof.actors import Actor, Right, needs
from domainproof.connections.oauth.flows import StartedFlow, callback_url, finish_flow, start_flow
from domainproof.context import Context
from domainproof.events.audit.recording import audit
from domainproof.ids import new_id
from domainproof.repositories.github import confirm_push_access, github_client, read_full_name
from domainproof.repositories.registry import REPOSITORY_COLUMNS, Repository
from domainproof.store.database import upsert
from domainproof.store.tables.repositories import repositories

INVALID_STATE = "invalid_repository_connect_state"


@needs(Right.WRITE_SCOPES)
async def start_linking(
    ctx: Context, actor: Actor, *, return_to: str | None = None, repository: str | None = None
) -> StartedFlow:
    """A flow that the console begins names its `repository` now, because our own page will finish it."""
    client = github_client(ctx)
    client.require_registration(callback_url(ctx), "github_not_configured")
    details = {} if repository is None else {"repository": read_full_name(repository)}
    return await start_flow(ctx, actor, client, callback_url(ctx), return_to, details)


@needs(Right.WRITE_SCOPES)
async def finish_linking(ctx: Context, actor: Actor, code: str, state: str, repository: str) -> Repository:
    """Connecting a repository again, also under a new name, keeps its id."""
    client, full_name = github_client(ctx), read_full_name(repository)
    consent = await finish_flow(ctx, actor, client, code, state, invalid_state_code=INVALID_STATE)
    facts = await confirm_push_access(client, consent.tokens, full_name)
    values = facts._asdict() | {"connected_by": actor.user_id or actor.id, "connected_at": ctx.clock.now()}

    def store(tx: Connection) -> Repository:
        statement = (
            upsert(tx, repositories)
            .values(id=new_id("repo"), org_id=actor.org_id, **values)
            .on_conflict_do_update(index_elements=["org_id", "github_id"], set_=values)
        )
        linked = Repository._make(tx.execute(statement.returning(*REPOSITORY_COLUMNS)).one())
        audit(tx, linked.connected_at, actor, "repository.connected", after=linked)
        return linked

    return await ctx.db.write(store)
