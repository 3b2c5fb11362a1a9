"""Checks that someone asks for: of one domain, or of several until they are verified."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from datetime import timedelta

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.checks.checking import verify_domain
from domainproof.domains.checks.watching import watching
from domainproof.domains.model import Domain
from domainproof.domains.registry import own_domain
from domainproof.domains.wildcards.backing import read_if_covered
from domainproof.errors import InvalidInputError, NotFoundError
from domainproof.proofs.policy import choose_methods
from domainproof.proofs.results import Method

AT_ONCE = 100
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1.0, 15.0


@needs(Right.WRITE_DOMAINS)
async def check_domain(
    ctx: Context, actor: Actor, domain_id: str, methods: Sequence[str] | None = None
) -> Domain:
    """Check now, by these methods or by all, and return the domain as it then stands."""
    domain = await own_domain(ctx, actor, domain_id)
    chosen = choose_methods(ctx.settings, methods or ())
    if domain.is_wildcard and methods and Method.DNS not in chosen:
        raise InvalidInputError(f"Only a DNS record can prove {domain.host}.", code="invalid_scope_target")
    return await verify_domain(ctx, domain, chosen, by=actor)


@needs(Right.WRITE_DOMAINS)
async def verify_domains(
    ctx: Context,
    actor: Actor,
    domains: Sequence[Domain],
    methods: Sequence[str] | None = None,
    wait: timedelta | None = None,
    on_done: Callable[[int], None] = lambda count: None,
) -> list[Domain]:
    """Check each domain, and with `wait` keep at those that stay pending, and watch their DNS meanwhile.

    `on_done` counts the finished.
    """
    loop = asyncio.get_running_loop()
    deadline = loop.time() + (wait.total_seconds() if wait else 0)
    slots = asyncio.Semaphore(AT_ONCE)
    awaited: dict[str, Callable[[], object]] = {}
    done = 0

    async def check(domain: Domain) -> Domain:
        if domain.covered_by in checked_wildcards:
            covered = await ctx.db.read(read_if_covered, (await own_domain(ctx, actor, domain.id)).id)
            if covered:
                return covered
        return await check_domain(ctx, actor, domain.id, methods)

    async def check_until_done(domain: Domain) -> Domain:
        pause = _FIRST_PAUSE_SECONDS
        while True:
            async with slots:
                try:
                    domain = await check(domain)
                except NotFoundError:
                    raise NotFoundError(f"{domain.host} was removed while it was being checked.") from None
            if domain.is_verified or loop.time() >= deadline:
                return domain
            await asyncio.sleep(min(pause, deadline - loop.time()))
            pause = min(pause * 1.3, _LONGEST_PAUSE_SECONDS)

    async def settle(domain: Domain) -> Domain:
        nonlocal done
        checking = asyncio.create_task(check_until_done(domain))
        if not domain.is_verified:
            awaited[domain.id] = checking.cancel
        try:
            await asyncio.wait([checking])
        finally:
            checking.cancel()
            awaited.pop(domain.id, None)
        done += 1
        on_done(done)
        return await own_domain(ctx, actor, domain.id) if checking.cancelled() else checking.result()

    async def check_wildcard(wildcard_id: str) -> None:
        async with slots:
            with suppress(NotFoundError):
                await check_domain(ctx, actor, wildcard_id)

    # A wildcard is checked before its hosts, and once for all of them.
    checked_wildcards = {domain.covered_by for domain in domains if domain.covered_by}
    if not all(domain.is_wildcard for domain in domains):
        checked_wildcards |= {domain.id for domain in domains if domain.is_wildcard}
    await asyncio.gather(*map(check_wildcard, checked_wildcards))
    is_watched = wait and Method.DNS in choose_methods(ctx.settings, methods or ())
    async with watching(ctx, actor.org_id, awaited) if is_watched else nullcontext():
        return await asyncio.gather(*map(settle, domains))
