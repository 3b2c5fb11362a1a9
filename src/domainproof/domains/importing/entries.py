"""What a format makes of a line, and the account of the lines that added nothing."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import Any, NamedTuple

from domainproof.text import listed, quoted

COMMENT = "a comment"
HEADING = "a title or heading"
OUT_OF_SCOPE = "out of scope"
MOST_LINES_NAMED = 1000  # for each reason


class Entry(NamedTuple):
    """Text that should be a host."""

    line: int
    text: str


class HostRow(NamedTuple):
    """Either a normalized `host` or a `problem`, a sentence that leaves the line number to the caller."""

    line: int
    host: str | None
    problem: str | None


class PassedOver(NamedTuple):
    """A line that is in order, but names no host of the owner's. `reason` never quotes the file."""

    line: int
    reason: str


class UnreadSheets(NamedTuple):
    names: list[str]


Parsed = Entry | HostRow | PassedOver


class Omissions:
    """Collects what was passed over, by reason, in bounded memory."""

    def __init__(self) -> None:
        self._lines: defaultdict[str, list[int]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        self._sheets: list[str] = []
        self._last: PassedOver | None = None
        self.skipped: list[HostRow] = []  # bad rows, if the user chose to go on without them

    def add(self, omitted: PassedOver | UnreadSheets) -> None:
        if isinstance(omitted, UnreadSheets):
            self._sheets += omitted.names
        elif omitted != self._last:
            self._last = omitted
            self._counts[omitted.reason] += 1
            if self._counts[omitted.reason] <= MOST_LINES_NAMED:
                self._lines[omitted.reason].append(omitted.line)

    def sentences(self) -> list[str]:
        sentences = [f"Passed over {self._named(reason)}: {reason}." for reason in self._lines]
        sentences += [f"Skipped line {row.line}: {row.problem}" for row in self.skipped]
        if self._sheets:
            names = listed([quoted(name, 40) for name in self._sheets])
            sentences.append(f"Only the first visible sheet was read, not {names}.")
        return sentences

    def as_json(self) -> dict[str, Any]:
        groups = [
            {"reason": reason, "count": self._counts[reason], "lines": lines}
            for reason, lines in self._lines.items()
        ]
        return {"passed_over": groups, "unread_sheets": self._sheets}

    def _named(self, reason: str) -> str:
        """`lines 1-3, 7 and 9`"""
        lines, count = self._lines[reason], self._counts[reason]
        ranges = []
        for _, run in groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0]):
            first, *rest = (line for _, line in run)
            ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
        if count > len(lines):
            ranges.append(f"{count - len(lines):,} more")
        return f"{'line' if count == 1 else 'lines'} {listed(ranges)}"
