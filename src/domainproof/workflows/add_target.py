"""Adds hosts to a scope, registering as domains those that are none yet."""

import asyncio
from collections.abc import Sequence

from sqlalchemy import Connection

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.registry import BATCH
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_host
from domainproof.scopes.model import Scope
from domainproof.scopes.registry import change_scope
from domainproof.scopes.targets import MAX_TARGETS, AddedTarget, Target, insert_targets, too_many_targets
from domainproof.text import counted, quoted
from domainproof.workflows.add_domains import add_domains_in

_CODE = "invalid_scope_target"
_MOST_PROBLEMS_NAMED = 20


@needs(Right.WRITE_SCOPES)
async def add_target(
    ctx: Context, actor: Actor, scope_id: str, typed_host: str, target_type: str = "domain"
) -> Target:
    """A known host keeps its target."""

    def add(tx: Connection, scope: Scope) -> Target:
        if target_type != "domain":
            raise InvalidInputError(
                f'A target of type {quoted(target_type)} cannot be added by value. Use "domain"; '
                "an API specification is uploaded as a file.",
                code=_CODE,
            )
        return _add(tx, ctx, actor, scope, [normalize_host(typed_host, ctx.settings.brand)])[0].target

    return await change_scope(ctx, actor, scope_id, add)


@needs(Right.WRITE_SCOPES)
async def add_targets(
    ctx: Context, actor: Actor, scope_id: str, typed_hosts: Sequence[str]
) -> list[AddedTarget]:
    """Add all or none, and return each host once."""
    hosts = await asyncio.to_thread(_normalized, typed_hosts, ctx.settings.brand)
    return await change_scope(ctx, actor, scope_id, lambda tx, scope: _add(tx, ctx, actor, scope, hosts))


def bad_hosts(problems: Sequence[str]) -> InvalidInputError:
    """Each problem is a sentence that names its place in the input."""
    rest = len(problems) - _MOST_PROBLEMS_NAMED
    named = [*problems[:_MOST_PROBLEMS_NAMED], *([f"And {rest:,} more."] if rest > 0 else [])]
    return InvalidInputError(
        f"Nothing was added, because of {counted(len(problems), 'bad host')}. {' '.join(named)}", code=_CODE
    )


def _normalized(typed_hosts: Sequence[str], brand: str) -> list[str]:
    hosts: dict[str, None] = {}
    problems = []
    for number, typed in enumerate(typed_hosts, 1):
        try:
            hosts[normalize_host(typed, brand)] = None
        except InvalidInputError as error:
            problems.append(f"Host {number}: {error.message}")
    if problems:
        raise bad_hosts(problems)
    if not hosts:
        raise InvalidInputError("Nothing was added: there is no host.", code=_CODE)
    if len(hosts) > MAX_TARGETS:
        raise too_many_targets(len(hosts))
    return list(hosts)


def _add(tx: Connection, ctx: Context, actor: Actor, scope: Scope, hosts: Sequence[str]) -> list[AddedTarget]:
    """In one transaction, so that no domain can be deleted in between."""
    registered = [
        registration.domain
        for start in range(0, len(hosts), BATCH)
        for registration in add_domains_in(tx, ctx, actor, hosts[start : start + BATCH])
    ]
    return insert_targets(tx, ctx.clock.now(), actor, scope, registered)
