"""Tells when the event loop has time to spare."""

import asyncio
import time

_GLANCE_SECONDS = 0.004


async def wait_for_lull(patience: float) -> bool:
    """Return True once the loop has next to nothing to run, or False after `patience` seconds."""
    deadline = time.monotonic() + patience
    while (began := time.monotonic()) < deadline:
        worked = time.thread_time()
        await asyncio.sleep(_GLANCE_SECONDS)
        # On a crowded machine a busy loop gets little CPU time, but then it wakes us late.
        is_prompt = time.monotonic() - began < 3 * _GLANCE_SECONDS
        if is_prompt and time.thread_time() - worked < _GLANCE_SECONDS / 2:
            return True
    return False
