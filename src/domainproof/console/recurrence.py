"""The common schedules in plain words, to and from cron expressions."""

import re
from typing import NamedTuple

from domainproof.errors import InvalidInputError
from domainproof.scopes.constraints import TIME_OF_DAY

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# By the last three fields of a cron expression.
DAYS = {
    "* * *": "Every day",
    "* * 1-5": "Monday to Friday",
    **{f"* * {number % 7}": f"Every {name}" for number, name in enumerate(_WEEKDAYS, 1)},
    "1 * *": "On the first of each month",
}
_AT_ONE_TIME = re.compile(r"([0-9]{1,2}) ([0-9]{1,2}) (.*)")


class Recurrence(NamedTuple):
    days: str  # a key of DAYS
    at: str  # HH:MM

    @classmethod
    def from_cron(cls, cron: str | None) -> "Recurrence | None":
        """None for an expression that these words cannot say."""
        found = _AT_ONE_TIME.fullmatch(cron or "")
        return cls(found[3], f"{found[2]:0>2}:{found[1]:0>2}") if found and found[3] in DAYS else None

    def to_cron(self) -> str:
        found = TIME_OF_DAY.fullmatch(self.at)
        if not found or self.days not in DAYS:
            raise InvalidInputError("Choose the days, and a time of day from 00:00 to 23:59.")
        return f"{int(found[2])} {int(found[1])} {self.days}"

    def __str__(self) -> str:
        return f"{DAYS[self.days]} at {self.at}"
