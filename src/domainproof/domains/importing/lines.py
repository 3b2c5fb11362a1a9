"""From a file's bytes to numbered lines, whether it is text or an Excel workbook."""

import contextlib
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from domainproof.domains.importing.rows import Line, check_length
from domainproof.domains.importing.workbook import read_sheet
from domainproof.errors import InvalidInputError, TooLargeError
from domainproof.proofs.hosts import without_invisibles
from domainproof.text import decode_text

MAX_FILE_BYTES = 256 << 20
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
_LINE = re.compile(r"(?!\Z)(.*)\n?")
_TERMINAL_COLOR = re.compile(r"\x1b\[[0-9;]*m")


class Lines:
    """A file's lines, without line ends or invisible characters. Can be iterated repeatedly.

    A workbook's rows come as lines of tab-separated cells, under their row numbers.
    Raises InvalidInputError for a file that is neither.
    """

    def __init__(self, file: BinaryIO) -> None:
        if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
            raise TooLargeError(f"The file is larger than {MAX_FILE_BYTES >> 20} MiB. Split it.")
        file.seek(0)
        content = file.read()
        self._sheet = read_sheet(content) if content.startswith(_ZIP_SIGNATURE) else None
        self._text = "" if self._sheet else _text_of(content)
        self.unread_sheets = self._sheet.other_sheets if self._sheet else []

    def __iter__(self) -> Iterator[Line]:
        texts = (match[1] for match in _LINE.finditer(self._text))
        for number, text in self._sheet.lines if self._sheet else enumerate(texts, 1):
            yield number, _cleaned(number, text)


def _text_of(content: bytes) -> str:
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
    check_length(number, len(line))
    if "\x1b" in line:
        line = _TERMINAL_COLOR.sub("", line)
    if line.isascii():
        return line
    # Joined files mix encodings, and `ú` garbled to `Ãº` would be another valid host.
    with contextlib.suppress(UnicodeError):
        line = line.encode("cp1252").decode()
    return without_invisibles(line)
