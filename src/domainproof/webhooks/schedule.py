"""When a delivery is tried again, and when an endpoint has failed for too long."""

from datetime import datetime, timedelta
from typing import NamedTuple

RETRY_GAPS = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 300, 600, 600))
DISABLE_AFTER = timedelta(days=3)
# No retry waits this long, unless we were down or the clock jumped.
LONGEST_WAIT = timedelta(days=1)
# Each delivery to a silent receiver takes the whole deadline, so its backlog would hold a cron run for hours.
PAUSE_AFTER_TIMEOUTS = timedelta(minutes=1)


def next_attempt(attempts: int, now: datetime) -> datetime | None:
    """When to go on after that many failed attempts, or None to give up."""
    return now + RETRY_GAPS[attempts - 1] if attempts <= len(RETRY_GAPS) else None


class Streak(NamedTuple):
    """An endpoint's failures since its last success. `Streak()` is that of a healthy one."""

    failing_since: datetime | None = None
    last_failure_at: datetime | None = None
    failing_for: timedelta | None = None
    paused_until: datetime | None = None

    @property
    def is_too_long(self) -> bool:
        return self.failing_for is not None and self.failing_for >= DISABLE_AFTER

    def after_failure(self, now: datetime, *, were_we_away: bool) -> "Streak":
        if self.last_failure_at is None or self.failing_for is None:
            return self._replace(failing_since=now, last_failure_at=now, failing_for=timedelta())
        gap = max(now - self.last_failure_at, timedelta())
        counted = min(gap, LONGEST_WAIT) if were_we_away else gap
        return self._replace(last_failure_at=now, failing_for=self.failing_for + counted)
