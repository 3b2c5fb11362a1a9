from datetime import UTC, datetime, timedelta, timezone

import pytest

from domainproof.clock import Clock, format_duration, format_optional_time, format_time, parse_duration


def test_a_clock_counts_on_from_where_it_was_set():
    clock, moment = Clock(), datetime(2001, 2, 3, tzinfo=UTC)
    clock.set(moment)
    assert moment <= clock.now() < moment + timedelta(hours=1)
    assert Clock().now().year > 2001


def test_times_are_written_in_utc_with_microseconds():
    moment = datetime(2026, 1, 2, 5, 4, 5, tzinfo=timezone(timedelta(hours=2)))
    assert format_time(moment) == format_optional_time(moment) == "2026-01-02T03:04:05.000000+00:00"
    assert format_optional_time(None) is None


@pytest.mark.parametrize(
    ("text", "seconds"), [("1s", 1), ("1.5h", 5400), (" 2 M ", 120), ("0.5m", 30), ("3650d", 315_360_000)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == timedelta(seconds=seconds)


@pytest.mark.parametrize("text", ["", "10", "0.5s", "-1s", "1w", "10ms", "1e3s", "3651d", "9" * 400 + "d"])
def test_bad_durations(text):
    with pytest.raises(ValueError, match="a duration"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "0s"), (59.6, "1m"), (7505, "2h 5m"), (86_700, "1d"), (-90, "1m 30s")]
)
def test_durations_for_people(seconds, text):
    assert format_duration(timedelta(seconds=seconds)) == text
