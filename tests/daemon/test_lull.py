import asyncio
import time

from domainproof.daemon.lull import wait_for_lull


async def test_a_lull_comes_only_when_other_work_has_ended():
    async def hog_the_loop():
        while True:
            time.sleep(0.01)
            await asyncio.sleep(0)

    hog = asyncio.create_task(hog_the_loop())
    assert not await wait_for_lull(0.1)

    hog.cancel()
    assert await wait_for_lull(30)
