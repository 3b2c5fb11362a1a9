"""Polls of pending domains and re-checks of verified ones, as lanes for the daemon and cron."""

import resource
from collections.abc import Callable, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_

from domainproof.context import Context
from domainproof.domains.checks.checking import press_claim
from domainproof.domains.checks.exclusive import keep_exclusive
from domainproof.domains.checks.gathering import run_check
from domainproof.domains.checks.lifecycle import Check, Step, Trigger, advance
from domainproof.domains.checks.recording import log_step, record_steps
from domainproof.domains.model import DOMAIN_COLUMNS, Domain
from domainproof.domains.wildcards.covers import with_covers
from domainproof.net.priority import PRIORITY, Priority
from domainproof.proofs.methods import METHODS
from domainproof.proofs.policy import allowed_methods, polled_methods
from domainproof.proofs.results import Code, Method
from domainproof.queue.lanes import Lane
from domainproof.queue.leases import Queue
from domainproof.store.batches import AnyRow
from domainproof.store.tables.domains import domains

_RECHECK_SLOTS = 500

Checked = tuple[Domain, Check]


class BackgroundChecks:
    """`on_step` hears of every stored check that raised an event."""

    def __init__(
        self,
        ctx: Context,
        methods: Sequence[Method] | None = None,
        on_step: Callable[[Step], None] = log_step,
    ) -> None:
        self._ctx = ctx
        self._methods = methods or polled_methods(ctx.settings)
        self._on_step = on_step

    def polls(self) -> Lane[Checked]:
        slots = min(METHODS[method].poll_slots for method in self._methods)
        return self._lane("polls", domains.c.status == "pending", slots, self._methods)

    def rechecks(self) -> Lane[Checked]:
        on_own_proof = and_(domains.c.status == "verified", domains.c.covered_by.is_(None))
        return self._lane("rechecks", on_own_proof, _RECHECK_SLOTS, allowed_methods(self._ctx.settings))

    def _lane(
        self, name: str, where: ColumnElement[bool], slots: int, methods: Sequence[Method]
    ) -> Lane[Checked]:
        if fetches := sum(METHODS[method].fetches_site for method in methods):
            # DNS, the other lanes and the API need the rest of our open files.
            slots = min(slots, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3 // fetches)
        queue = Queue(domains.c.next_check_at, domains.c.org_id, where, DOMAIN_COLUMNS)
        return Lane(name, queue, slots, slots * 9 // 10, self._check, self._record, is_bulk=True)

    async def _check(self, row: AnyRow) -> Checked:
        domain = Domain._make(row)
        was_silent = domain.failure_code == Code.NAMESERVERS_UNREACHABLE
        PRIORITY.set(Priority.LOW if was_silent else Priority.BACKGROUND)
        check = await run_check(self._ctx, domain, self._methods, Trigger.SCHEDULE)
        await press_claim(self._ctx, domain, check, self._on_step)
        return domain, check

    def _record(
        self, tx: Connection, now: datetime, finished: Sequence[tuple[AnyRow, Checked]]
    ) -> Callable[[], None]:
        steps = [advance(domain, check, self._ctx.settings, now) for _, (domain, check) in finished]
        # A wildcard takes over pending hosts by itself, but for those that another organization held then.
        if steps[0].before.is_verified or any(s.before.failure_code == Code.CLAIMED_ELSEWHERE for s in steps):
            steps = with_covers(tx, now, steps)
        steps = keep_exclusive(tx, self._ctx.settings, now, steps)
        record_steps(tx, now, steps)

        def announce() -> None:
            for step in steps:
                if step.event:
                    self._on_step(step)

        return announce
