"""Starts bulk work no faster than the event loop gets through it.

A loop with seconds of work before it would keep a named check waiting, and make healthy hosts time out.
"""

import asyncio
import time
from collections.abc import Sized

SMALLEST_STEP, LARGEST_STEP = 10, 1000
STEP_SECONDS = 0.1  # of the loop's time
_LOOK_SECONDS = 0.1
_GROWTH = 1.5
_PATIENCE = 5  # in steps
_SAMPLE_SECONDS = 0.004


class Throttle:
    """A check costs from microseconds to milliseconds, so each step is sized by what the last one cost."""

    def __init__(self, step_seconds: float) -> None:
        self.step = SMALLEST_STEP
        self._step_seconds = step_seconds
        self._started = 0
        self._started_at = self._worked_before = 0.0

    def note_start(self, count: int) -> None:
        self._started, self._started_at, self._worked_before = count, time.monotonic(), time.thread_time()

    async def wait(self, running: Sized, finished: Sized) -> None:
        """Return when the next step may start, and set its size."""
        patience = _PATIENCE * self._step_seconds
        # A lull also spares the database's thread from fighting the loop for the GIL at every row.
        is_lull = await wait_for_lull(patience) if running else True
        if is_lull and running and len(finished) < self._started / 2:
            # Most are waiting for the network, so their cost has yet to show.
            await asyncio.sleep(self._started_at + _LOOK_SECONDS - time.monotonic())
            is_lull = await wait_for_lull(patience)
        if is_lull:
            self.step = next_step(self._started, time.thread_time() - self._worked_before, self._step_seconds)
        else:
            self.step = SMALLEST_STEP - len(running)
        self._started = 0


def next_step(started: int, seconds_worked: float, step_seconds: float = STEP_SECONDS) -> int:
    fitting = started * step_seconds / max(seconds_worked, step_seconds / _GROWTH)
    return min(max(round(fitting), SMALLEST_STEP), LARGEST_STEP)


async def wait_for_lull(patience: float) -> bool:
    """Return True once the loop has next to nothing to run, or False after `patience` seconds."""
    deadline = time.monotonic() + patience
    while (began := time.monotonic()) < deadline:
        worked = time.thread_time()
        await asyncio.sleep(_SAMPLE_SECONDS)
        # On a crowded machine a busy loop gets little CPU time, but then it wakes us late.
        is_prompt = time.monotonic() - began < 3 * _SAMPLE_SECONDS
        if is_prompt and time.thread_time() - worked < _SAMPLE_SECONDS / 2:
            return True
    return False
