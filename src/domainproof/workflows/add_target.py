"""Adds a host to a scope, registering it as a domain if it is not one yet."""

from sqlalchemy import Connection

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_host
from domainproof.scopes.model import Scope
from domainproof.scopes.registry import change_scope
from domainproof.scopes.targets import Target, insert_target
from domainproof.text import quoted
from domainproof.workflows.add_domains import add_domains_in


@needs(Right.WRITE_SCOPES)
async def add_target(
    ctx: Context, actor: Actor, scope_id: str, typed_host: str, target_type: str = "domain"
) -> Target:
    """One transaction, so that the domain cannot be deleted in between. A known host keeps its target."""

    def add(tx: Connection, scope: Scope) -> Target:
        if target_type != "domain":
            raise InvalidInputError(
                f'A target of type {quoted(target_type)} cannot be added by value. Use "domain"; '
                "an API specification is uploaded as a file.",
                code="invalid_scope_target",
            )
        host = normalize_host(typed_host, ctx.settings.brand)
        (registered,) = add_domains_in(tx, ctx, scope.org_id, [host])
        return insert_target(tx, ctx.clock.now(), scope, registered.domain)

    return await change_scope(ctx, actor, scope_id, add)
