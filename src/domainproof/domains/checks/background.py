"""Polls of pending domains and re-checks of verified ones, as lanes for the daemon and cron."""

import resource
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, update

from domainproof import metrics
from domainproof.context import Context
from domainproof.domains.checks.checking import polling_methods, run_check
from domainproof.domains.checks.lifecycle import Check, Step, is_last_poll, keeps_diagnosis
from domainproof.domains.checks.recording import log_step, record_checks, zone_memory
from domainproof.domains.checks.schedule import JITTER, next_poll
from domainproof.domains.model import DOMAIN_COLUMNS, Domain
from domainproof.domains.registry import read_domains
from domainproof.domains.zones import recall
from domainproof.net.priority import PRIORITY, Priority
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import Code, Depth, Method
from domainproof.proofs.verifier import check_proof
from domainproof.queue.lanes import Chore, Lane
from domainproof.queue.leases import Queue
from domainproof.store.batches import AnyRow, update_each
from domainproof.store.tables.domains import domains

DIAGNOSE_EVERY = 6  # polls
# Slots are for waiting: a silent name server holds one for seconds, and a silent site for two timeouts.
# A query in flight costs a few kilobytes, a fetch a socket and TLS buffers too, and a page up to 2 MiB.
_POLL_SLOTS = {Method.DNS: 5000, Method.FILE: 4000, Method.META: 1000}
_RECHECK_SLOTS = 500
_SCHEDULE = [
    domains.c[name] for name in ("misses", "last_checked_at", "next_check_at", "nameservers_until", "id")
]


class Poll(NamedTuple):
    """The little that a poll needs of its domain. Nearly all polls miss and change only the schedule."""

    id: str
    host: str
    token: str
    brand: str
    polling_since: datetime
    next_check_at: datetime | None
    misses: int
    failure_code: str | None
    failure_method: str | None
    zone: str | None
    nameservers: str | None
    nameservers_until: datetime | None


_PENDING = Queue(
    domains.c.next_check_at,
    domains.c.org_id,
    domains.c.status == "pending",
    [domains.c[name] for name in Poll._fields],
)
_VERIFIED = Queue(domains.c.next_check_at, domains.c.org_id, domains.c.status == "verified", DOMAIN_COLUMNS)


class BackgroundChecks:
    """`on_step` hears of every stored check that raised an event."""

    def __init__(
        self,
        ctx: Context,
        methods: Sequence[Method] | None = None,
        on_step: Callable[[Step], None] = log_step,
    ) -> None:
        self._ctx = ctx
        self._methods = methods or polling_methods(ctx)
        self._on_step = on_step

    def polls(self) -> Lane[tuple[Poll, Check]]:
        slots = min(_POLL_SLOTS[method] for method in self._methods)
        if fetches := sum(method is not Method.DNS for method in self._methods):
            slots = min(slots, _sockets_to_spare() // fetches)
        return Lane("polls", _PENDING, slots, slots * 9 // 10, self._poll, self._record_polls, is_bulk=True)

    def rechecks(self) -> Lane[Check]:
        slots = min(_RECHECK_SLOTS, _sockets_to_spare() // 2)
        return Lane(
            "rechecks", _VERIFIED, slots, slots * 9 // 10, self._recheck, self._record_rechecks, is_bulk=True
        )

    async def _poll(self, row: AnyRow) -> tuple[Poll, Check]:
        poll, network, now = Poll._make(row), self._ctx.network, self._ctx.clock.now()
        _wait_behind_others(poll.failure_code)
        last = poll.next_check_at is not None and is_last_poll(poll.polling_since, self._ctx.settings, now)
        depth = Depth.DIAGNOSE if last else _depth_of(poll, now)
        known = recall(poll.zone, poll.nameservers, poll.nameservers_until, now)
        proof = Proof(poll.host, poll.token, poll.brand)
        result = await check_proof(network, proof, self._methods, depth, known=known)
        metrics.checks[result.method, result.code] += 1
        online = not last or result.found or await network.resolver.is_online()
        recalled = bool(result.delegation and result.delegation.is_remembered)
        return poll, Check(result, now, self._methods, depth, online=online, recalled=recalled)

    async def _recheck(self, row: AnyRow) -> Check:
        domain = Domain._make(row)
        _wait_behind_others(domain.failure_code)
        return await run_check(self._ctx, domain, self._methods)

    def _record_polls(
        self, tx: Connection, now: datetime, finished: Sequence[tuple[AnyRow, tuple[Poll, Check]]]
    ) -> Callable[[], None]:
        polling = self._ctx.settings.polling
        rescheduled, eventful = [], {}
        for _, (poll, check) in finished:
            memory = zone_memory(check)
            if _changes_only_the_schedule(poll, check, memory):
                misses = poll.misses + 1
                due = next_poll(polling, poll.polling_since, misses, now)
                until = memory.get("nameservers_until", poll.nameservers_until)
                rescheduled.append((misses, check.started_at, due, until, poll.id))
            else:
                eventful[poll.id] = check
        update_each(tx, _SCHEDULE, rescheduled)
        return self._record(tx, now, [(domain, eventful[domain.id]) for domain in read_domains(tx, eventful)])

    def _record_rechecks(
        self, tx: Connection, now: datetime, finished: Sequence[tuple[AnyRow, Check]]
    ) -> Callable[[], None]:
        return self._record(tx, now, [(Domain._make(row), check) for row, check in finished])

    def _record(
        self, tx: Connection, now: datetime, checked: list[tuple[Domain, Check]]
    ) -> Callable[[], None]:
        steps = record_checks(tx, self._ctx.settings, now, checked)

        def announce() -> None:
            for step in steps:
                if step.event:
                    self._on_step(step)

        return announce


def far_off_checks_chore(ctx: Context) -> Chore:
    """Bring forward checks that lie further off than the settings allow.

    That happens when an operator shortens an interval, or the clock is set back.
    """
    longest = {"pending": ctx.settings.polling.max, "verified": ctx.settings.recheck.interval}

    def bring_forward(tx: Connection) -> None:
        now = ctx.clock.now()
        for status, delay in longest.items():
            too_far = (domains.c.status == status, domains.c.next_check_at > now + delay * (1 + 2 * JITTER))
            tx.execute(update(domains).where(*too_far).values(next_check_at=now))

    return Chore("far-off checks", timedelta(minutes=1), lambda: ctx.db.write(bring_forward))


def _sockets_to_spare() -> int:
    """DNS, re-checks, deliveries and the API need the rest of our open files."""
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3


def _wait_behind_others(failure_code: str | None) -> None:
    PRIORITY.set(Priority.LOW if failure_code == Code.NAMESERVERS_UNREACHABLE else Priority.BACKGROUND)


def _depth_of(poll: Poll, now: datetime) -> Depth:
    on_schedule = poll.next_check_at is not None and poll.next_check_at <= now
    if on_schedule and poll.misses % DIAGNOSE_EVERY == DIAGNOSE_EVERY - 1:
        return Depth.DIAGNOSE
    return Depth.FULL if poll.failure_code == Code.TXT_PROPAGATING else Depth.POLL


def _changes_only_the_schedule(poll: Poll, check: Check, memory: dict[str, Any]) -> bool:
    return (
        check.depth is Depth.POLL
        and poll.next_check_at is not None
        and ("zone" not in memory or (memory["zone"], memory["nameservers"]) == (poll.zone, poll.nameservers))
        and keeps_diagnosis(poll.failure_code, poll.failure_method, check)
    )
