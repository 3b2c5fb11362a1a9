"""Text from users and remote hosts: decoding it, and making it safe to quote."""

import codecs
import contextlib
import json
import math
from collections.abc import Sequence

# Latin-1 takes the five bytes that Windows-1252 leaves undefined, so every file has a reading.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


def printable(text: str | bytes, limit: int = 120) -> str:
    """Clip to `limit` characters, and escape controls, invisible characters and invalid bytes."""
    if isinstance(text, bytes):
        text = text[: limit * 4 + 4].decode(errors="backslashreplace")
    shown = text[:limit]
    if not shown.isprintable():
        shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in shown)
    return shown if len(text) <= limit else f"{shown}..."


def quoted(text: str | bytes, limit: int = 120) -> str:
    return f'"{printable(text, limit)}"'


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Join as in a sentence: `a, b and c`."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def decode_text(content: bytes) -> str:
    """Decode a file as people save it: UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ending."""
    # Valid UTF-8 is never left to a guess, and a cron run that reads its settings is spared the import.
    if b"\0" not in content:
        with contextlib.suppress(UnicodeDecodeError):
            return _with_plain_line_ends(content.decode())
    from charset_normalizer import from_bytes

    readings = from_bytes(content.removeprefix(codecs.BOM_UTF8), cp_isolation=_ENCODINGS, threshold=math.inf)
    return _with_plain_line_ends(str(readings.best()))


def decode_unicode(content: bytes) -> str:
    """Decode a token or key by its first bytes alone: UTF-8, UTF-16 or UTF-32. Nothing is guessed."""
    return _with_plain_line_ends(content.decode(json.detect_encoding(content), errors="replace"))


def _with_plain_line_ends(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
