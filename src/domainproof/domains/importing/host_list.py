"""Reads the owner's hosts from a file in any of the known formats."""

from collections.abc import Iterator
from typing import BinaryIO

from domainproof.domains.importing.entries import Entry, HostRow, Parsed, PassedOver, UnreadSheets
from domainproof.domains.importing.formats import amass, json_lines, plain_list, table, zone_file
from domainproof.domains.importing.formats.layout import find_table
from domainproof.domains.importing.lines import Lines
from domainproof.domains.importing.rows import take_sample
from domainproof.errors import InvalidInputError
from domainproof.proofs.hosts import normalize_domain, normalize_host


def read_host_list(
    file: BinaryIO, *, column: str | None = None, brand: str = "service", wildcards: bool = False
) -> Iterator[HostRow | PassedOver | UnreadSheets]:
    """Yield each host, bad entry and line passed over, from the start of `file`. Hosts may repeat.

    `column` is a heading, a number from 1, or a JSON key. `*.example.com` is a bad entry unless `wildcards`.
    Raises InvalidInputError, possibly after some rows,
    when the file as a whole cannot be read, holds nothing, or leaves a doubt about the column.
    """
    lines = Lines(file)
    if lines.unread_sheets:
        yield UnreadSheets(lines.unread_sheets)
    has_entries = False
    for parsed in _parse(lines, column):
        has_entries = has_entries or not isinstance(parsed, PassedOver)
        yield _normalized(parsed, brand, wildcards) if isinstance(parsed, Entry) else parsed
    if not has_entries:
        part = "The workbook's first sheet, the only one read," if lines.unread_sheets else "The file"
        raise InvalidInputError(f"{part} holds no hosts: it is empty, or every line was passed over.")


def _parse(lines: Lines, column: str | None) -> Iterator[Parsed]:
    sample = take_sample(lines)
    if json_lines.matches(sample):
        return json_lines.parse(lines, column)
    if column is None and zone_file.matches(sample):
        return zone_file.parse(lines)
    if column is None and amass.matches(sample):
        return amass.parse(lines)
    if not plain_list.has_annotations(sample) and (layout := find_table(sample, column)):
        return table.parse(lines, layout)
    return plain_list.parse(lines, sample, column)


def _normalized(entry: Entry, brand: str, wildcards: bool) -> HostRow:
    normalize = normalize_domain if wildcards else normalize_host
    try:
        return HostRow(entry.line, normalize(entry.text, brand), None)
    except InvalidInputError as error:
        return HostRow(entry.line, None, error.message)
