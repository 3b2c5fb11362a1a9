"""Reads the head of a reply as a browser does.

h11 refuses faults in a head that browsers pass over and site owners never notice. So it is shown only the
lines that say where the body ends and whether the connection lasts, in standard form.
"""

import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

_END_OF_HEAD = re.compile(rb"\n\r?\n")
# Browsers skip up to four stray bytes, such as a byte-order mark or an empty line.
_START = re.compile(rb".{0,4}?(?=HTTP/)", re.I | re.S)
_STATUS_LINE = re.compile(rb"HTTP/(\d(?:\.\d)?)[ \t]+([1-9]\d\d)(?!\d)([^\r\n]*)", re.I)
_FOLD = re.compile(rb"\r?\n[ \t]")
_FIELD = re.compile(rb"[\r\n]([\w!#$%&'*+.^`|~-]++)[ \t]*+:([^\r\n]*)")
_CONTROLS_AS_SPACES = bytes.maketrans(b"\0\v\f", b"   ")
_COMPRESSIONS = {b"gzip", b"x-gzip", b"deflate", b"compress", b"x-compress", b"br", b"zstd"}
_FRAMING = (b"transfer-encoding", b"content-length", b"connection")


class BadReplyError(Exception):
    """The message says what the server did."""


class Head(NamedTuple):
    version: bytes
    status: int
    reason: bytes
    headers: list[tuple[bytes, bytes]]  # with lowercase names
    framing: bytes  # the head that h11 is shown


async def read_head(receive: Callable[[], Awaitable[bytes]]) -> tuple[Head, bytes]:
    """Return the first head that is not interim (1xx), and the bytes that came after it."""
    data, searched = b"", 4  # past the stray bytes
    while True:
        if (start := _START.match(data)) and (end := _END_OF_HEAD.search(data, searched)):
            head = _parse(data[start.end() : end.start()])
            data, searched = data[end.end() :], 4
            if head.status >= 200:
                return head, data
        elif not start and len(data) >= len(b"....HTTP/"):
            raise BadReplyError("did not answer in HTTP")
        elif more := await receive():
            data, searched = data + more, max(len(data) - 2, 4)
        else:
            raise BadReplyError("broke off its reply" if data else "hung up without a reply")


def _parse(text: bytes) -> Head:
    """Passes over the lines that are no header."""
    text = _FOLD.sub(b" ", text.translate(_CONTROLS_AS_SPACES))
    if not (status := _STATUS_LINE.match(text)):
        raise BadReplyError("did not answer in HTTP")
    version = b"HTTP/1.0" if status[1] < b"1.1" else b"HTTP/1.1"
    headers = [(name.lower(), value.strip()) for name, value in _FIELD.findall(text)]
    listed: dict[bytes, set[bytes]] = {name: set() for name in _FRAMING}
    for name, value in headers:
        if name in listed:
            listed[name].update(map(bytes.strip, value.lower().split(b",")))
    framing = b"\r\n".join([b"%b %b" % (version, status[2]), *_framing_lines(*listed.values()), b"\r\n"])
    return Head(version, int(status[2]), status[3].strip(), headers, framing)


def _framing_lines(codings: set[bytes], lengths: set[bytes], options: set[bytes]) -> list[bytes]:
    """Nothing is guessed here, since the start of a body must not pass for the whole (RFC 9112, 6.3)."""
    if codings & _COMPRESSIONS or len(lengths) > 1 or not all(map(bytes.isdigit, lengths)):
        raise BadReplyError("left the length of its reply in doubt")
    lines = [b"Connection: close"] if b"close" in options else []
    if b"chunked" in codings:
        return [*lines, b"Transfer-Encoding: chunked"]
    return lines + [b"Content-Length: " + length for length in lengths]
