"""Calls per token, counted in this process."""

from collections import OrderedDict
from datetime import datetime, timedelta

from domainproof.errors import RateLimitedError

_SECOND = timedelta(seconds=1)


class CallLimiter:
    """A bucket per token that holds one second's calls. Only the last second's callers take memory."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._buckets: OrderedDict[str, tuple[float, datetime]] = OrderedDict()  # least recent first

    def spend(self, token_id: str, now: datetime) -> None:
        """Raises RateLimitedError, which costs the caller nothing further."""
        self._forget_full_buckets(now)
        left, since = self._buckets.pop(token_id, (self._per_second, now))
        left = min(self._per_second, left + max(0, (now - since) / _SECOND) * self._per_second)
        self._buckets[token_id] = (left - 1 if left >= 1 else left, now)
        if left < 1:
            raise RateLimitedError(
                f"A token may make {self._per_second:,} calls a second (limits.calls_per_second).",
                retry_after=_SECOND * (1 - left) / self._per_second,
            )

    def _forget_full_buckets(self, now: datetime) -> None:
        # abs: the clock may have been set back.
        while self._buckets and abs(now - next(iter(self._buckets.values()))[1]) >= _SECOND:
            self._buckets.popitem(last=False)
