"""One pass over the background work, for machines that run no daemon."""

from collections.abc import Callable, Sequence
from typing import Any

from domainproof.alerts.telling import alerts_chore
from domainproof.context import Context
from domainproof.daemon import duties
from domainproof.domains.checks.background import BackgroundChecks
from domainproof.domains.checks.lifecycle import Step
from domainproof.domains.checks.recording import STATUS_CHANGES
from domainproof.domains.wildcards.background import cover_lane
from domainproof.events.types import EventType
from domainproof.proofs.results import Method
from domainproof.queue.claims import FairClaims, SweepingClaims
from domainproof.queue.lanes import Lane
from domainproof.queue.worker import Worker

_FINISH_SECONDS = 3
_REPORTED = (*STATUS_CHANGES, EventType.DOMAIN_PROOF_MISSING, EventType.DOMAIN_PROOF_RESTORED)


class CronRun:
    """Does what is due, or checks `everything`, in all organizations. Reports proofs that come or go."""

    def __init__(
        self,
        ctx: Context,
        on_change: Callable[[Step], None],
        *,
        everything: bool = False,
        methods: Sequence[Method] | None = None,
    ) -> None:
        self._ctx = ctx
        self._on_change = on_change
        self._everything = everything
        self._checks = BackgroundChecks(ctx, methods, self._hear)
        self._workers: list[Worker[Any]] = []
        self._checkers: list[Worker[Any]] = []
        self._stopped = False

    @property
    def checked(self) -> int:
        return sum(worker.recorded for worker in self._checkers)

    @property
    def faults(self) -> int:
        return sum(worker.faults for worker in self._workers)

    def stop(self) -> None:
        self._stopped = True
        for worker in self._workers:
            worker.stop()

    async def run(self) -> None:
        for chore in duties.chores(self._ctx, self._hear):
            await chore.run()
        for lane in duties.lanes_before_checks(self._ctx):
            await self._drain(self._worker(lane))
        # Re-checks go first, or a sweep would check again what its polls had just verified.
        if self._everything or self._ctx.settings.recheck.enabled:
            self._checkers.append(self._worker(self._checks.rechecks(), self._everything))
        self._checkers.append(self._worker(self._checks.polls(), self._everything))
        for worker in self._checkers:
            await self._drain(worker)
        await self._drain(self._worker(cover_lane(self._ctx, self._hear)))
        for lane in duties.lanes_after_checks(self._ctx):
            await self._drain(self._worker(lane))
        await alerts_chore(self._ctx, wait_for_more=False).run()
        for lane in duties.lanes_after_alerts(self._ctx):
            await self._drain(self._worker(lane))

    def _worker(self, lane: Lane[Any], sweeping: bool = False) -> Worker[Any]:
        # Only what is due by now, so that the run ends even when work falls due as fast as it is done.
        due = FairClaims(lane.queue, lane.slots_per_group, self._ctx.clock.now())
        return Worker(self._ctx, lane, SweepingClaims(lane.queue) if sweeping else due)

    async def _drain(self, worker: Worker[Any]) -> None:
        if not self._stopped:
            self._workers.append(worker)
            try:
                await worker.drain()
            finally:
                await worker.wind_down(_FINISH_SECONDS)

    def _hear(self, step: Step) -> None:
        if step.event in _REPORTED:
            self._on_change(step)
