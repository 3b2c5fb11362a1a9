"""Works out from a host list's first lines whether it is a table, and which column holds the hosts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from domainproof.domains.importing.cells import (
    Heading,
    has_known_ending,
    heading_key,
    host_in,
    is_attempt,
    judge_heading,
    split_entries,
)
from domainproof.domains.importing.text import SEPARATOR_LINE, Line, Row, is_remark, read_rows
from domainproof.errors import InvalidInputError
from domainproof.text import counted, listed, quoted

_SEPARATORS = "\t;|,"  # on a tie, the one that is rarer in prose
_SAMPLE_LINES = 500
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_COLUMNS = 1000
_MOST_ROWS_ABOVE_HEADER = 20
_MOST_COLUMNS_NAMED = 12
_LONE_HEADINGS = ("name", "value", "zone", "target", "address")  # too vague to pick a column among others


class PlainList(NamedTuple):
    """Every entry from `first_line` on should be a host."""

    first_line: int


class Table(NamedTuple):
    first_line: int
    separator: str
    column: int
    heading: str
    numbered: bool  # rows start with `#1`, `#2`, which are then no comments


@dataclass
class _Column:
    heading: str = ""
    filled: int = 0
    hosts: int = 0
    known_hosts: int = 0


def find_layout(lines: Iterable[Line], column: str | None) -> PlainList | Table:
    """Raises InvalidInputError when `column` is not there, or is needed to settle a doubt."""
    sample = _sample(lines)
    separator = _separator(sample)
    rows = _sample_rows(sample, separator) if separator else []
    header = _header(rows, column)
    first_line = header.line + 1 if header else _line_after_titles(sample)
    body = [row for row in rows if row.line >= first_line]
    columns = _columns(header, body)
    if not separator or (column is None and not header and _is_run_of_hosts(body, columns)):
        return _plain_list(sample, column)
    index = _likeliest_column(columns) if column is None else _named_column(columns, column)
    numbered = all(row.cells[0].startswith("#") for row in body)
    return Table(first_line, separator, index, columns[index].heading, numbered)


def _sample(lines: Iterable[Line]) -> list[Line]:
    sample: list[Line] = []
    size = 0
    for number, text in lines:
        if is_remark(text) and '"' not in text and not SEPARATOR_LINE.match(text):
            continue
        if text.strip(f"{_SEPARATORS} "):
            sample.append((number, text[:_SAMPLE_CHARACTERS]))
            size += len(text)
        if len(sample) == _SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
            break
    return sample


def _sample_rows(sample: list[Line], separator: str) -> list[Row]:
    rows: list[Row] = []
    try:
        for row in read_rows(sample, separator):
            rows.append(row)
    except InvalidInputError:
        # The sample may end inside a quote, or this is not the separator. Real faults surface on reading.
        last = rows[-1].line if rows else 0
        rows += read_rows(((line, text.replace('"', "")) for line, text in sample if line > last), separator)
    return [Row(row.line, row.cells[:_SAMPLE_COLUMNS]) for row in rows]


def _host_of(cell: str) -> str | None:
    """The host that a cell starts with. Prose that mentions one has none."""
    entries = split_entries(cell[:1000])
    return host_in(entries[0]) if entries else None


def _has_host(row: Row) -> bool:
    return any(map(_host_of, row.cells))


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _separator(sample: list[Line]) -> str | None:
    """The one that cuts out a host in most rows; None when the lines are not cut into cells."""
    if sample and (declared := SEPARATOR_LINE.match(sample[0][1])) and declared[1] != '"':
        return declared[1]
    scores = {}
    for separator in _SEPARATORS:
        rows = [row for row in _sample_rows(sample, separator) if len(row.cells) > 1]
        same_width = max(Counter(len(row.cells) for row in rows).values(), default=0)
        scores[separator] = sum(map(_has_host, rows)), same_width
    best = max(scores, key=scores.__getitem__)
    with_hosts, same_width = scores[best]
    if with_hosts or (same_width > 1 and not any(_host_of(text) for _, text in sample)):
        return best
    return None


def _header(rows: list[Row], column: str | None) -> Row | None:
    """The likeliest header among the titles and bad rows that may stand around it."""

    def names_hosts(row: Row) -> bool:
        if column and heading_key(column) in map(heading_key, row.cells) and not column.isdecimal():
            return True
        return Heading.NAMES_HOSTS in map(judge_heading, row.cells)

    def rank(row: Row) -> tuple[int, ...]:
        return _filled(row) > 1, not any(map(str.isdecimal, row.cells)), names_hosts(row), _filled(row)

    top = rows[:_MOST_ROWS_ABOVE_HEADER]
    above_hosts = list(takewhile(lambda row: not _has_host(row), top))
    wordy = takewhile(lambda row: not any(map(is_attempt, row.cells)), above_hosts)
    candidates = [*filter(names_hosts, above_hosts), *(row for row in wordy if _filled(row) > 1)]
    # A report's opening lines can hold a host of their own: `Account,example.com`.
    candidates += islice((row for row in top if _filled(row) > 1 and names_hosts(row)), 1)
    header = max((row for row in candidates if not _has_host(row)), key=rank, default=None)
    if header and _filled(header) == 1 and not (column and not column.isdecimal()):
        return None  # a lone `Domains` may be a title, and says nothing about columns
    return header


def _line_after_titles(sample: list[Line], heading: str | None = None) -> int:
    """Pass over a heading and what is above it, or else over opening phrases. A lone word is a bad row."""
    first_line, in_titles = 1, True
    for number, text in sample[:_MOST_ROWS_ABOVE_HEADER]:
        if is_remark(text):
            continue
        cells = re.split(f"[{_SEPARATORS}]", text)
        if any(map(_host_of, cells)):
            break
        if any(judge_heading(cell) is Heading.NAMES_HOSTS or heading_key(cell) == heading for cell in cells):
            return number + 1
        in_titles = in_titles and _is_title(text)
        if in_titles:
            first_line = number + 1
    return first_line


def _is_title(text: str) -> bool:
    words = text.split()
    attempts = sum(map(is_attempt, words))
    if attempts:
        return not is_attempt(words[0]) and len(words) - attempts > 2
    return (
        len(words) > 1 or judge_heading(text) is Heading.MENTIONS_HOSTS or heading_key(text) in _LONE_HEADINGS
    )


def _plain_list(sample: list[Line], column: str | None) -> PlainList:
    heading = None if column in (None, "1") else heading_key(column or "")
    top = sample[:_MOST_ROWS_ABOVE_HEADER]
    if heading is not None and all(heading_key(text) != heading for _, text in top):
        raise InvalidInputError(f"There is no column {quoted(column or '')}: the file has only one.")
    return PlainList(_line_after_titles(sample, heading))


def _columns(header: Row | None, body: list[Row]) -> list[_Column]:
    columns: defaultdict[int, _Column] = defaultdict(_Column)
    for index, heading in enumerate(header.cells if header else ()):
        columns[index].heading = heading
    for row in body:
        for index, cell in enumerate(row.cells):
            host = _host_of(cell)
            columns[index].filled += bool(cell)
            columns[index].hosts += bool(host)
            columns[index].known_hosts += bool(host and has_known_ending(host))
    return list(columns.values())


def _is_run_of_hosts(body: list[Row], columns: list[_Column]) -> bool:
    """True when separators merely part hosts. Rows of one width could be hosts beside their targets."""
    if sum(column.filled > 0 for column in columns) < 2:
        return True
    rows = list(filter(_has_host, body))
    if len(rows) != 1 and len({len(row.cells) for row in rows}) < 2:
        return False
    if all(is_attempt(cell) and "@" not in cell for row in rows for cell in row.cells if cell):
        return True
    has_notes = any(column.filled > max(1, 2 * column.hosts) for column in columns[1:])
    return sum(column.hosts > 0 for column in columns) > 1 and not has_notes


def _named_column(columns: list[_Column], name: str) -> int:
    key = heading_key(name)
    matches = [index for index, column in enumerate(columns) if key and heading_key(column.heading) == key]
    if not matches and name.strip() in map(str, range(1, len(columns) + 1)):
        return int(name) - 1
    if not matches:
        present = _describe(columns, range(len(columns)), "and") or counted(0, "column")
        raise InvalidInputError(f"There is no column {quoted(name)}. The file has {present}.")
    return _only(columns, matches)


def _likeliest_column(columns: list[_Column]) -> int:
    """A heading that names hosts settles it; otherwise the cells must."""
    headed: defaultdict[Heading, list[int]] = defaultdict(list)
    for index, column in enumerate(columns):
        headed[judge_heading(column.heading)].append(index)
    named = headed[Heading.NAMES_HOSTS]
    if holding := [index for index in named if columns[index].hosts]:
        return _only(columns, holding)
    unnamed = sorted(headed[Heading.MENTIONS_HOSTS] + headed[Heading.OTHER])
    holding = [index for index in unnamed if columns[index].hosts]
    holding = [index for index in holding if columns[index].known_hosts] or holding
    holding = [index for index in holding if 2 * columns[index].hosts >= columns[index].filled] or holding
    if mentioned := [index for index in holding if index in headed[Heading.MENTIONS_HOSTS]]:
        holding = mentioned
    if candidates := sorted(named + holding):
        return _only(columns, candidates)
    raise InvalidInputError(
        f"None of the file's columns seems to hold hosts: {_describe(columns, range(len(columns)), 'and')}. "
        "Choose one with --column."
    )


def _only(columns: list[_Column], candidates: list[int]) -> int:
    if len(candidates) > 1:
        raise InvalidInputError(
            f"The hosts could be in {_describe(columns, candidates, 'or')}. "
            "Choose one with --column, by name or number, or put one host on each line."
        )
    return candidates[0]


def _describe(columns: list[_Column], indexes: Iterable[int], conjunction: str) -> str:
    names = [
        f"column {index + 1}" + (f" ({quoted(heading, 40)})" if (heading := columns[index].heading) else "")
        for index in indexes
    ]
    if len(names) > _MOST_COLUMNS_NAMED:
        names[_MOST_COLUMNS_NAMED:] = [f"{len(names) - _MOST_COLUMNS_NAMED} more"]
    return listed(names, conjunction)
