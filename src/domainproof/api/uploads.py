"""Bounds the time that a request's body may take, and the bytes of all large bodies in flight."""

import asyncio
import time
from collections.abc import Iterable
from datetime import timedelta

from domainproof.errors import RateLimitedError

BODY_GRACE = timedelta(seconds=10)
SLOWEST_BYTES_PER_SECOND = 16 * 1024
SMALL_BODY = 64 * 1024  # no more than the server buffers for any connection, so it needs no room

# While others want its room, a body must keep the pace that brings all of it within these times together.
_HEAD_START_SECONDS, _BRISK_SECONDS = 2, 10
_RETRY_AFTER = timedelta(seconds=2)


class Upload:
    """One request's body. Read it under `deadline`, and report what has come."""

    def __init__(self, org_id: str | None, size: int) -> None:
        self.org_id = org_id  # None for everyone who is not signed in
        self.size = size  # as announced, or else the most that it may be
        self.is_arriving = True
        self._received = 0
        self._began = time.monotonic()
        self._due = asyncio.get_running_loop().time() + BODY_GRACE.total_seconds()
        self.deadline = asyncio.timeout_at(self._due)

    @property
    def is_slow(self) -> bool:
        allowed = _HEAD_START_SECONDS + _BRISK_SECONDS * self._received / self.size
        return self.is_arriving and time.monotonic() - self._began > allowed

    def note_received(self, count: int) -> None:
        if not self.is_arriving:
            raise TimeoutError  # it was cut off as these bytes came
        self._received = count
        self.deadline.reschedule(self._due + count / SLOWEST_BYTES_PER_SECOND)

    def cut_off(self) -> None:
        self.is_arriving = False
        if not self.deadline.expired():
            self.deadline.reschedule(0)


class UploadBudget:
    """An upload holds its room until its call has been answered. One organization gets half at most."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._holders: list[Upload] = []

    def admit(self, upload: Upload) -> None:
        """Make room by cutting off slow uploads, or raise RateLimitedError. Admitting again does nothing."""
        if upload in self._holders:
            return
        if not self._fits(upload, (held for held in self._holders if not held.is_slow)):
            raise RateLimitedError(
                "Too many large uploads are under way. Nothing was changed; send this one again shortly.",
                retry_after=_RETRY_AFTER,
            )
        for held in sorted(self._holders, key=lambda held: held.org_id != upload.org_id):
            if held.is_slow and not self._fits(upload, self._holders):
                held.cut_off()
                self.release(held)
        self._holders.append(upload)

    def release(self, upload: Upload) -> None:
        if upload in self._holders:
            self._holders.remove(upload)

    def _fits(self, upload: Upload, others: Iterable[Upload]) -> bool:
        together = [upload, *others]
        own = sum(each.size for each in together if each.org_id == upload.org_id)
        return own <= self._most_bytes // 2 and sum(each.size for each in together) <= self._most_bytes
