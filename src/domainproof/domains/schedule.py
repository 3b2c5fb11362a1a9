"""When the next check is due."""

import math
import random
from datetime import datetime, timedelta

from domainproof.settings import PollingSettings

JITTER = 0.1


def jittered(delay: timedelta) -> timedelta:
    """Spread out domains that were added together."""
    return delay * (1 - JITTER + 2 * JITTER * random.random())


def backoff(polling: PollingSettings, misses: int) -> timedelta:
    """`initial * factor ** misses`, capped at `max`, with jitter."""
    if misses * math.log(polling.factor) >= math.log(polling.max / polling.initial):
        return jittered(polling.max)
    return jittered(polling.initial * polling.factor**misses)


def next_poll(polling: PollingSettings, since: datetime, misses: int, now: datetime) -> datetime:
    """The last poll falls on the moment of giving up, so that no proof published in time is missed."""
    return min(now + backoff(polling, misses), since + polling.give_up_after)
