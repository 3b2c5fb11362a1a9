"""From a file's bytes to numbered lines, whether it is text or an Excel workbook."""

import codecs
import contextlib
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from domainproof.domains.importing.rows import MAX_LINE_LENGTH, Line, check_length
from domainproof.domains.importing.workbook import read_sheet
from domainproof.errors import InvalidInputError, TooLargeError
from domainproof.proofs.hosts import without_invisibles
from domainproof.text import decode_text

MAX_FILE_BYTES = 256 << 20
_BLOCK = 256 << 10
_EXPORT_ADVICE = "Save or export it as CSV or plain text."
_ZIP_SIGNATURE = b"PK\x03\x04"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel (.xls) or Word file, or a workbook with a password",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich text (RTF) document",
}
# Read as a list, these would give some of their hosts and lose the rest.
_OTHER_TEXT_FORMATS = {
    re.compile(r'\s*+(?:\[\s*+["{]|\{ *+\n\s*+")'): "one JSON document, not one object on each line",
    re.compile(r"\s*+<(?:\?xml|!doctype|html|table)[\s>]", re.IGNORECASE): "HTML or XML",
}
_TERMINAL_COLOR = re.compile(r"\x1b\[[0-9;]*m")


class Lines:
    """A file's lines, without line ends or invisible characters. Can be iterated repeatedly.

    A workbook's rows come as lines of tab-separated cells, under their row numbers.
    Raises InvalidInputError for a file that is neither.
    """

    def __init__(self, file: BinaryIO) -> None:
        if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
            raise TooLargeError(f"The file is larger than {MAX_FILE_BYTES >> 20} MiB. Split it.")
        self._file = file
        opening = next(_blocks(file), b"")
        self._sheet = read_sheet(b"".join(_blocks(file))) if opening.startswith(_ZIP_SIGNATURE) else None
        self._encoding, self._guessed_text = None, ""
        if not self._sheet:
            _refuse_other_formats(opening)
            self._encoding = _certain_encoding(file, opening)
            if not self._encoding:
                self._guessed_text = decode_text(b"".join(_blocks(file)))
            _refuse_other_text_formats(next(self._pieces(), ""))
        self.unread_sheets = self._sheet.other_sheets if self._sheet else []

    def __iter__(self) -> Iterator[Line]:
        for number, text in self._sheet.lines if self._sheet else _numbered_lines(self._pieces()):
            yield number, _cleaned(number, text)

    def _pieces(self) -> Iterator[str]:
        """The text with plain line ends. Only one whose encoding was guessed is held whole."""
        if self._encoding:
            return _decoded(self._file, self._encoding)
        text = self._guessed_text
        return (text[start : start + _BLOCK] for start in range(0, len(text), _BLOCK))


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """Keeps its own place, so that several readings of one file can overlap."""
    place = file.seek(0)
    while block := file.read(_BLOCK):
        yield block
        place = file.seek(place + len(block))


def _decoded(file: BinaryIO, encoding: str) -> Iterator[str]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    for number, block in enumerate(_blocks(file)):
        yield decoder.decode(block) if number else decoder.decode(block).lstrip("\ufeff")
    yield decoder.decode(b"", final=True)


def _certain_encoding(file: BinaryIO, opening: bytes) -> str | None:
    """UTF-16 by its mark, or UTF-8, if the whole file is valid in it."""
    encoding = "utf-16" if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        return None if any("\0" in piece for piece in _decoded(file, encoding)) else encoding
    except UnicodeError:
        return None


def _numbered_lines(pieces: Iterator[str]) -> Iterator[Line]:
    number, unfinished = 1, ""
    for piece in pieces:
        *finished, unfinished = (unfinished + piece).split("\n")
        yield from enumerate(finished, number)
        number += len(finished)
        if len(unfinished) > MAX_LINE_LENGTH:
            _cleaned(number, unfinished)  # which refuses it, before it grows further
    if last := unfinished.removesuffix("\x1a"):  # DOS tools end a file with Ctrl-Z
        yield number, last


def _refuse_other_formats(opening: bytes) -> None:
    for signature, kind in _OTHER_FORMATS.items():
        if opening.startswith(signature):
            raise InvalidInputError(f"The file is {kind}. {_EXPORT_ADVICE}")


def _refuse_other_text_formats(opening: str) -> None:
    for pattern, kind in _OTHER_TEXT_FORMATS.items():
        if pattern.match(opening):
            raise InvalidInputError(f"The file is {kind}. {_EXPORT_ADVICE}")


def _cleaned(number: int, line: str) -> str:
    if "\0" in line:
        raise InvalidInputError(f"The file is not text: line {number} holds binary data. {_EXPORT_ADVICE}")
    check_length(number, len(line))
    if "\x1b" in line:
        line = _TERMINAL_COLOR.sub("", line)
    if line.isascii():
        return line
    # Joined files mix encodings, and `ú` garbled to `Ãº` would be another valid host.
    with contextlib.suppress(UnicodeError):
        line = line.encode("cp1252").decode()
    return without_invisibles(line)
