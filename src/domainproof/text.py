"""Text from users and remote hosts: decoding it, and making it safe to quote."""

import codecs
from collections.abc import Sequence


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


def sniff_encoding(start: bytes) -> str:
    """Name the Unicode encoding of a file from its first bytes, with or without a byte-order mark."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even_zeros, odd_zeros = start[0::2].count(0), start[1::2].count(0)
    if abs(even_zeros - odd_zeros) > len(start) // 8:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    return "utf-8-sig"


def decode_text(content: bytes) -> str:
    """Decode a file as people save it: UTF-8, UTF-16 or Windows-1252, with any line ending."""
    encoding = sniff_encoding(content[:4096])
    try:
        text = content.decode(encoding, errors="strict" if encoding == "utf-8-sig" else "replace")
    except UnicodeDecodeError:
        text = content.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
