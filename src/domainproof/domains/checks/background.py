"""Polls of pending domains and re-checks of verified ones, as lanes for the daemon and cron."""

import resource
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from sqlalchemy import Connection, and_, delete, select

from domainproof.context import Context
from domainproof.domains.checks.gathering import has_consequences
from domainproof.domains.checks.lane_steps import Checked, announce, check_in_background, record_extra, settle
from domainproof.domains.checks.lifecycle import Step, Trigger, advance
from domainproof.domains.checks.recording import log_step, record_steps
from domainproof.domains.model import DOMAIN_COLUMNS, Domain
from domainproof.proofs.methods import METHODS
from domainproof.proofs.policy import allowed_methods, polled_methods
from domainproof.proofs.results import Depth, Method
from domainproof.queue.lanes import Lane, Result
from domainproof.queue.leases import Queue
from domainproof.store.batches import AnyRow, insert_each, is_among, keys
from domainproof.store.tables.domains import domains
from domainproof.store.tables.polls import site_polls

_RECHECK_SLOTS = 500
_WAITING_ROOM = 3000  # checks that wait for their turn at a site, at some ten kilobytes each
_SITE_POLLS = Queue(site_polls.c.due_at, site_polls.c.org_id, columns=[site_polls.c.id, site_polls.c.due_at])
_SITE_POLL_DETAILS = (
    select(*DOMAIN_COLUMNS, site_polls.c.diagnose)
    .join_from(domains, site_polls)
    .where(is_among(domains.c.id, "ids"))
)


class BackgroundChecks:
    """A poll by DNS and by the site has two halves, each in its own lane, so that no site delays DNS.

    The DNS half keeps the schedule, and queues the site half when it misses. `on_step` hears of every
    stored check that raised an event.
    """

    def __init__(
        self,
        ctx: Context,
        methods: Sequence[Method] | None = None,
        on_step: Callable[[Step], None] = log_step,
    ) -> None:
        self._ctx = ctx
        self._methods = methods or polled_methods(ctx.settings)
        on_site = [method for method in self._methods if METHODS[method].fetches_site]
        self._first_half = [method for method in self._methods if method not in on_site] or on_site
        self._site_half = [method for method in on_site if method not in self._first_half]
        self._on_step = on_step

    def polls(self) -> Lane[Checked]:
        queue = Queue(
            domains.c.next_check_at, domains.c.org_id, domains.c.status == "pending", DOMAIN_COLUMNS
        )
        return _lane("polls", queue, self._first_half, self._poll, self._record)

    def site_polls(self) -> Lane[Checked | None] | None:
        """None unless polls have two halves."""
        if not self._site_half:
            return None
        lane = _lane("site polls", _SITE_POLLS, self._site_half, self._poll_site, self._record_site_polls)
        return replace(lane, details=_SITE_POLL_DETAILS)

    def rechecks(self) -> Lane[Checked]:
        on_own_proof = and_(domains.c.status == "verified", domains.c.covered_by.is_(None))
        queue = Queue(domains.c.next_check_at, domains.c.org_id, on_own_proof, DOMAIN_COLUMNS)
        methods = allowed_methods(self._ctx.settings)
        return _lane("rechecks", queue, methods, self._recheck, self._record, _RECHECK_SLOTS)

    async def _recheck(self, row: AnyRow) -> Checked:
        domain = Domain._make(row)
        return domain, await check_in_background(
            self._ctx, domain, self._methods, Trigger.SCHEDULE, self._on_step
        )

    async def _poll(self, row: AnyRow) -> Checked:
        domain = Domain._make(row)
        check = await check_in_background(
            self._ctx, domain, self._first_half, Trigger.SCHEDULE, self._on_step
        )
        check.site_follows = bool(self._site_half) and not (check.result.found or domain.is_wildcard)
        return domain, check

    async def _poll_site(self, row: AnyRow) -> Checked | None:
        domain = Domain._make(row[:-1])
        if domain.is_verified:
            return None
        is_last = has_consequences(domain, self._ctx.settings.polling, self._ctx.clock.now())
        # Only all methods together can end the polling, or say what takes the place of a site's failure.
        methods = self._methods if is_last or domain.failure_method in self._site_half else self._site_half
        trigger = Trigger.SCHEDULE if is_last else Trigger.EXTRA
        return domain, await check_in_background(
            self._ctx, domain, methods, trigger, self._on_step, diagnose=row.diagnose
        )

    def _record(
        self, tx: Connection, now: datetime, finished: Sequence[tuple[AnyRow, Checked]]
    ) -> Callable[[], None]:
        steps = [advance(domain, check, self._ctx.settings, now) for _, (domain, check) in finished]
        steps = settle(tx, self._ctx.settings, now, steps)
        record_steps(tx, now, steps)
        if halves := [checked for _, checked in finished if checked[1].site_follows]:
            _queue_site_polls(tx, now, halves)
        return partial(announce, steps, self._on_step)

    def _record_site_polls(
        self, tx: Connection, now: datetime, finished: Sequence[tuple[AnyRow, Checked | None]]
    ) -> Callable[[], None]:
        steps, postponed = record_extra(tx, self._ctx.settings, now, [each for _, each in finished if each])
        done = keys(row.id for row, _ in finished if row.id not in postponed)
        tx.execute(delete(site_polls).where(is_among(site_polls.c.id, "ids")), {"ids": done})
        return partial(announce, steps, self._on_step)


def _lane(
    name: str,
    queue: Queue,
    methods: Sequence[Method],
    perform: Callable[[AnyRow], Awaitable[Result]],
    record: Callable[[Connection, datetime, Sequence[tuple[AnyRow, Result]]], Callable[[], None]],
    slots: int | None = None,
) -> Lane[Result]:
    slots = slots or min(METHODS[method].poll_slots for method in methods)
    if fetches := sum(METHODS[method].fetches_site for method in methods):
        # DNS, the other lanes and the API need the rest of our open files.
        slots = min(slots, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3 // fetches)
    waiting_room = _WAITING_ROOM if fetches else 0
    return Lane(name, queue, slots, slots * 9 // 10, perform, record, is_bulk=True, waiting_room=waiting_room)


def _queue_site_polls(tx: Connection, now: datetime, halves: Sequence[Checked]) -> None:
    """One that is queued already serves for this poll too. The domains must be locked."""
    known = select(site_polls.c.id).where(is_among(site_polls.c.id, "ids"))
    queued = set(tx.scalars(known, {"ids": keys(domain.id for domain, _ in halves)}))
    insert_each(
        tx,
        [site_polls.c.id, site_polls.c.org_id, site_polls.c.diagnose, site_polls.c.due_at],
        [(d.id, d.org_id, check.depth is Depth.DIAGNOSE, now) for d, check in halves if d.id not in queued],
    )
