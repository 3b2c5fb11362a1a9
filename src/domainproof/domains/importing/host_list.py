"""Reads hosts from a plain list or a spreadsheet's export, as people save them."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from domainproof.domains.importing.cells import (
    Heading,
    heading_key,
    host_in,
    is_attempt,
    judge_heading,
    split_entries,
)
from domainproof.domains.importing.layout import PlainList, Table, find_layout
from domainproof.domains.importing.text import is_remark, read_lines, read_rows
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_host
from domainproof.text import quoted

_TOTALS = ("total", "totals", "subtotal", "grand total", "sum")


class HostRow(NamedTuple):
    """Either a normalized `host` or a `problem`, a sentence that leaves the line number to the caller."""

    line: int
    host: str | None
    problem: str | None


def read_host_list(file: BinaryIO, *, column: str | None = None, brand: str = "service") -> Iterator[HostRow]:
    """Yield each entry from the start of `file`, duplicates too, in constant memory.

    `column` is a heading or a number from 1. Raises InvalidInputError, possibly after some rows, when the
    file as a whole cannot be read, holds nothing, or leaves a doubt about the column.
    """
    layout = find_layout(read_lines(file), column)
    rows = _table_rows(file, layout, brand) if isinstance(layout, Table) else _list_rows(file, layout, brand)
    if (first := next(rows, None)) is None:
        raise InvalidInputError("The file holds no hosts: it is empty, or has only comments and headings.")
    yield first
    yield from rows


def _list_rows(file: BinaryIO, layout: PlainList, brand: str) -> Iterator[HostRow]:
    for line, text in read_lines(file):
        if line < layout.first_line or is_remark(text):
            continue
        for entry in split_entries(text):
            row = _judge(line, entry, brand)
            if row.host or judge_heading(text) is not Heading.NAMES_HOSTS:  # joined files repeat a heading
                yield row


def _table_rows(file: BinaryIO, table: Table, brand: str) -> Iterator[HostRow]:
    column = table.column
    for line, cells in read_rows(read_lines(file), table.separator):
        cell = cells[column] if column < len(cells) else ""
        if line < table.first_line:
            if host_in(cell):
                yield HostRow(line, None, f"{quoted(cell)} stands above the header; move it or remove it.")
            continue
        if cells[0].startswith("#") and cells[0] not in ("#", "#N/A") and not table.numbered:
            continue
        rows = [_judge(line, entry, brand) for entry in split_entries(cell)]
        if rows and rows[0].host:
            yield from rows
        elif (moved := _repeated_heading(cells, table.heading)) is not None:
            column = moved
        elif not _is_total(cells):
            yield from rows or [HostRow(line, None, f"Column {column + 1} holds no host in this row.")]


def _repeated_heading(cells: list[str], heading: str) -> int | None:
    """Joined exports repeat their header, not always in the same order."""
    keys = [heading_key(cell) for cell in cells]
    if heading and heading_key(heading) in keys and not any(map(host_in, cells)):
        return keys.index(heading_key(heading))
    return None


def _is_total(cells: list[str]) -> bool:
    return heading_key(next(filter(None, cells))) in _TOTALS and not any(map(is_attempt, cells))


def _judge(line: int, entry: str, brand: str) -> HostRow:
    try:
        return HostRow(line, normalize_host(entry, brand), None)
    except InvalidInputError as error:
        return HostRow(line, None, error.message)
