"""Reading a vendor's reply without trusting its shape."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from domainproof_providers.errors import TemporaryError
from domainproof_providers.fields import header_safe

DEFAULT_WAIT = timedelta(seconds=30)
MIN_WAIT = timedelta(seconds=1)
MAX_WAIT = timedelta(hours=1)
_SMALLEST_EPOCH = 1e9  # a reset header holds a Unix time at some vendors, and seconds to go at others


@dataclass(frozen=True)
class Json:
    """A part of a reply. Looking up keys never fails; using a part as what it is not is a TemporaryError."""

    raw: Any
    vendor: str
    path: str = "reply"

    @classmethod
    def parse(cls, body: bytes, vendor: str) -> "Json":
        """A body that is not JSON reads as null. So does one that could not be sent back, as with NaN."""
        try:
            raw = json.loads(body)
            json.dumps(raw, ensure_ascii=False, allow_nan=False).encode()
            return cls(raw, vendor)
        except (ValueError, RecursionError):
            return cls(None, vendor)

    def __getitem__(self, key: str) -> "Json":
        part = self.raw.get(key) if isinstance(self.raw, dict) else None
        return Json(part, self.vendor, f"{self.path}.{key}")

    def __bool__(self) -> bool:
        return bool(self.raw)

    def __iter__(self) -> Iterator["Json"]:
        """The items of a list that must be there: a garbled listing must never read as an empty one."""
        self.require_list()
        return (Json(item, self.vendor, f"{self.path}[]") for item in self.raw)

    def require_list(self) -> None:
        if not isinstance(self.raw, list):
            raise self.garbled("a list")

    def each(self) -> list["Json"]:
        """The items of a list that the vendor may leave out."""
        return list(self) if isinstance(self.raw, list) else []

    def text(self, default: str | None = None) -> str:
        """A string, or a whole number written as one."""
        if type(self.raw) in (str, int):
            return str(self.raw)
        if default is None:
            raise self.garbled("text")
        return default

    def header(self) -> str:
        """Text that is safe to send back in a header."""
        try:
            return header_safe(self.text())
        except ValueError:
            raise self.garbled("fit for a header") from None

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.each())

    def number(self, default: int | None = None) -> int:
        if type(self.raw) is int:
            return self.raw
        if default is None:
            raise self.garbled("a number")
        return default

    def number_or_none(self) -> int | None:
        return None if self.raw is None else self.number()

    def complaints(self) -> list[str]:
        """The messages in an object that lists them by field."""
        fields = self.raw if isinstance(self.raw, dict) else ()
        return [message.text("") for field in fields for message in self[field].each()]

    def garbled(self, expected: str) -> TemporaryError:
        return TemporaryError(
            f"{self.vendor} sent a reply that we cannot read: {self.path} is not {expected}."
        )


def retry_after(headers: httpx.Headers, default: timedelta = DEFAULT_WAIT) -> timedelta:
    """How long a throttled client should wait, between MIN_WAIT and MAX_WAIT."""
    # Measured on the vendor's own clock, so that ours may be wrong.
    now = _timestamp(headers.get("date", "")) or datetime.now(UTC).timestamp()
    for header in ("retry-after", "ratelimit-reset", "x-ratelimit-reset"):
        moment = _timestamp(headers.get(header, ""))
        if moment is not None:
            seconds = moment - now if moment >= _SMALLEST_EPOCH else moment
            return timedelta(seconds=min(max(seconds, MIN_WAIT.total_seconds()), MAX_WAIT.total_seconds()))
    return default


def _timestamp(text: str) -> float | None:
    with suppress(ValueError):
        return float(text) if math.isfinite(float(text)) else None
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
