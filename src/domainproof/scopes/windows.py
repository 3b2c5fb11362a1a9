"""Testing windows: a span of each day, by the clocks of one time zone."""

from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from domainproof.errors import InvalidInputError
from domainproof.text import quoted

_MINUTE = timedelta(minutes=1)
_AREAS = ("africa/", "america/", "asia/", "atlantic/", "australia/", "europe/", "indian/", "pacific/")


class Window(NamedTuple):
    """Open while the zone's clocks read from `start` up to, but not including, `end`, which differs."""

    start: time
    end: time
    zone: ZoneInfo

    def is_open(self, moment: datetime) -> bool:
        reading = moment.astimezone(self.zone).time()
        if self.start < self.end:
            return self.start <= reading < self.end
        return reading >= self.start or reading < self.end

    def next_change(self, moment: datetime) -> datetime:
        """When an open window next closes, or a closed one opens."""
        # Stepping forward takes a millisecond, and stays right across daylight saving changes.
        was_open = self.is_open(moment)
        moment = moment.astimezone(UTC).replace(second=0, microsecond=0)
        while self.is_open(moment) == was_open:
            moment += _MINUTE
        return moment

    def __str__(self) -> str:
        return f"{self.start:%H:%M} to {self.end:%H:%M} {self.zone.key}"


def zone_name(typed: str, *, code: str) -> str:
    """Spell a time zone, or the city that names one, as IANA does. Reads the disk the first time."""
    if name := _zone_names().get(typed.strip().lower().replace(" ", "_")):
        return name
    raise InvalidInputError(f"{quoted(typed)} is not an IANA time zone, such as Europe/Berlin.", code=code)


@cache
def _zone_names() -> dict[str, str]:
    # "localtime" would mean something else on each machine.
    names = {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}
    # A city under two names has one clock. "US/Eastern" names no city.
    cities = {key.rpartition("/")[2]: names[key] for key in sorted(names) if key.startswith(_AREAS)}
    return cities | names
