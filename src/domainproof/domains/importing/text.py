"""The text of a host list: bytes to numbered lines, and lines to rows of cells."""

import contextlib
import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from domainproof.errors import InvalidInputError, TooLargeError
from domainproof.proofs.hosts import without_invisibles
from domainproof.text import decode_text

MAX_LINE_LENGTH = 1_000_000
MAX_FILE_BYTES = 256 << 20
_EXPORT_ADVICE = "Save or export it as CSV or plain text."
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive, such as an Excel (.xlsx) or OpenDocument workbook",
    b"\xd0\xcf\x11\xe0": "an Excel (.xls) or Word file",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich text (RTF) document",
}
# Read as a list, these would give some of their hosts and lose the rest.
_OTHER_TEXT_FORMATS = {
    re.compile(r'\s*+(?:\[\s*+["{]|\{\s*+")'): "JSON",
    re.compile(r"\s*+<(?:\?xml|!doctype|html|table)[\s>]", re.IGNORECASE): "HTML or XML",
}
_LINE = re.compile(r"(?!\Z)(.*)\n?")
# `#12,` and `#N/A,` may be a first cell, and `#,` its heading: the table's layout decides.
_COMMENT = re.compile(r"\s*+(?:#(?!(?:[0-9]*|N/A) *[,;|\t])|//|```|[|: ]*+[-=]{3}[-=|: ]*+$)")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE)

Line = tuple[int, str]


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_lines(file: BinaryIO) -> Iterator[Line]:
    """Yield the file's lines from its start, numbered from 1, without line ends or invisible characters."""
    for number, line in enumerate(_LINE.finditer(_decoded(file)), 1):
        yield number, _cleaned(number, line[1])


def is_remark(text: str) -> bool:
    """True for a blank line, a comment, a Markdown fence or rule, and Excel's `sep=` line."""
    return not text.strip() or bool(_COMMENT.match(text) or SEPARATOR_LINE.match(text))


def read_rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """Yield the rows that hold anything, each under the number of its first line, with trimmed cells."""
    remaining = iter(lines)
    for number, text in remaining:
        if is_remark(text):
            continue
        cells = _quoted_cells(number, text, remaining, separator) if '"' in text else text.split(separator)
        cells = [cell.strip() for cell in cells]
        # Spreadsheets put quotes around a comment that holds the separator.
        if any(cells) and not (cells[0].startswith("# ") and not any(cells[1:])):
            yield Row(number, cells)


def _decoded(file: BinaryIO) -> str:
    if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
        raise TooLargeError(f"The file is larger than {MAX_FILE_BYTES >> 20} MiB. Split it.")
    file.seek(0)
    content = file.read()
    for signature, kind in _OTHER_FORMATS.items():
        if content.startswith(signature):
            raise InvalidInputError(f"The file is {kind}. {_EXPORT_ADVICE}")
    text = decode_text(content).removesuffix("\x1a")  # DOS tools end a file with Ctrl-Z
    for opening, kind in _OTHER_TEXT_FORMATS.items():
        if opening.match(text):
            raise InvalidInputError(f"The file is {kind}. {_EXPORT_ADVICE}")
    return text


def _cleaned(number: int, line: str) -> str:
    if "\0" in line:
        raise InvalidInputError(f"The file is not text: line {number} holds binary data. {_EXPORT_ADVICE}")
    _check_length(number, len(line))
    if line.isascii():
        return line
    # Joined files mix encodings, and `ú` garbled to `Ãº` would be another valid host.
    with contextlib.suppress(UnicodeError):
        line = line.encode("cp1252").decode()
    return without_invisibles(line)


def _check_length(number: int, length: int) -> None:
    if length > MAX_LINE_LENGTH:
        raise TooLargeError(
            f"The row at line {number} is longer than {MAX_LINE_LENGTH:,} characters. "
            "Put each host on a line of its own."
        )


def _quoted_cells(number: int, text: str, following: Iterator[Line], separator: str) -> list[str]:
    """Parse one row, taking further lines from `following` while a quote is open."""
    taken = [f"{text}\n"]

    def source() -> Iterator[str]:
        yield taken[0]
        length = len(text)
        for _, more in following:
            length += len(more) + 1
            _check_length(number, length)
            taken.append(f"{more}\n")
            yield taken[-1]

    try:
        cells = next(csv.reader(source(), delimiter=separator, skipinitialspace=True))
        if len(taken) > 1:
            # A stray quote would swallow the rows below it, so a row of several lines must be well formed.
            next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InvalidInputError(
            f"A quote on line {number} is not closed where its cell ends, or that cell is longer than "
            f"{csv.field_size_limit():,} characters."
        ) from None
    return cells
