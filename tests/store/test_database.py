import gc
import weakref

from tests.support.waiting import until


async def test_a_write_lets_go_of_its_batch_without_the_garbage_collector(ctx):
    batch = set()
    kept = weakref.ref(batch)
    gc.disable()
    try:
        assert await ctx.db.write(lambda _, rows: len(rows), batch) == 0
        del batch
        await until(lambda: kept() is None)
    finally:
        gc.enable()
