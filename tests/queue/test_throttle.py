import asyncio
import time

import pytest

from domainproof.queue.throttle import LARGEST_STEP, SMALLEST_STEP, next_step, wait_for_lull


@pytest.mark.parametrize(
    ("seconds_each", "settles_at"),
    [(0, LARGEST_STEP), (0.00005, LARGEST_STEP), (0.001, 100), (1, SMALLEST_STEP)],
)
@pytest.mark.parametrize("step", [0, LARGEST_STEP])
def test_steps_settle_at_a_tenth_of_a_second_of_work(step, seconds_each, settles_at):
    for _ in range(15):
        step = next_step(step, step * seconds_each)
    assert step == settles_at


def test_steps_grow_gradually_because_a_cost_may_show_late():
    assert next_step(100, 0) == 150


async def test_a_lull_comes_only_when_other_work_has_ended():
    async def hog_the_loop():
        while True:
            time.sleep(0.01)
            await asyncio.sleep(0)

    hog = asyncio.create_task(hog_the_loop())
    assert not await wait_for_lull(0.1)

    hog.cancel()
    assert await wait_for_lull(30)
