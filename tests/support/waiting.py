"""Waits for something that another task or process does. The deadline only ends a test that has failed."""

import asyncio
import inspect
import time

PATIENCE_SECONDS = 60


async def until(condition, seconds=PATIENCE_SECONDS):
    """Return the first true value of `condition`, a plain or async function."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.02)
