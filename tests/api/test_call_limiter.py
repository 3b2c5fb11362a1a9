from datetime import UTC, datetime, timedelta

from hypothesis import given, settings, strategies

from domainproof.api.call_limiter import CallLimiter
from domainproof.errors import RateLimitedError

START = datetime(2026, 1, 1, tzinfo=UTC)


def admits(limiter, milliseconds, token="a"):
    try:
        limiter.spend(token, START + timedelta(milliseconds=milliseconds))
    except RateLimitedError:
        return False
    return True


def test_a_steady_caller_at_the_limit_is_never_refused():
    limiter = CallLimiter(100)

    assert all(admits(limiter, call * 10) for call in range(1000))


@settings(max_examples=40)
@given(strategies.lists(strategies.integers(0, 3000), min_size=10).map(sorted))
def test_no_stretch_of_time_admits_more_than_a_burst_and_the_rate(times):
    limiter = CallLimiter(2)
    admitted = [time for time in times if admits(limiter, time)]

    for first, began in enumerate(admitted):
        for count, ended in enumerate(admitted[first:], 1):
            assert count <= 2 + 2 * (ended - began) / 1000


def test_a_clock_set_back_locks_nobody_out():
    limiter = CallLimiter(1)

    assert [admits(limiter, time) for time in (0, 0, -3_600_000)] == [True, False, True]


def test_only_recent_callers_are_remembered():
    limiter = CallLimiter(1)
    for number in range(5000):
        admits(limiter, number * 10, f"token{number}")

    assert len(limiter._buckets) == 100
