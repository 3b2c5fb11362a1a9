"""Stands between a socket and httpcore: bounds a reply, and tidies its head as a browser does.

httpcore's parser, h11, refuses faults in a head that browsers pass over and site owners never notice.
"""

import re

import httpcore

MAX_HEAD_BYTES = 100 * 1024  # interim (1xx) replies count towards it
_END_OF_HEAD = re.compile(rb"\n\r?\n")
# Browsers skip up to four stray bytes, such as a byte-order mark or an empty line.
_START = re.compile(rb".{0,4}?(?=HTTP/)", re.I | re.S)
_STATUS_LINE = re.compile(rb"HTTP/(\d(?:\.\d)?)[ \t]+([1-9]\d\d)(?!\d)([^\r\n]*)", re.I)
_FOLD = re.compile(rb"\r?\n[ \t]")
_FIELD = re.compile(rb"[\r\n]([\w!#$%&'*+.^`|~-]++)[ \t]*+:([^\r\n]*)")
_CONTROLS_AS_SPACES = bytes.maketrans(b"\0\v\f", b"   ")
_COMPRESSIONS = {b"gzip", b"x-gzip", b"deflate", b"compress", b"x-compress", b"br", b"zstd"}


class BadReplyError(Exception):
    """The message says what the server did."""


class OversizeError(BadReplyError):
    def __init__(self) -> None:
        super().__init__("sent far more than a reply needs")


class ReplyStream(httpcore.AsyncNetworkStream):
    """httpcore does not tell whether bytes followed a reply, and would take them for the start of the next.

    So the last byte received waits in `held_back` until httpcore asks for more. If a reply ends without it,
    the server sent a surplus.
    """

    def __init__(self, inner: httpcore.AsyncNetworkStream) -> None:
        self._inner = inner
        self.held_back = b""
        self.expect_reply(0)

    def expect_reply(self, body_limit: int) -> None:
        """Call before each request. Chunk framing cannot stretch the body far beyond `body_limit` bytes."""
        self._awaits_head = True
        self._bytes_left = MAX_HEAD_BYTES
        self._body_bytes = 2 * body_limit + MAX_HEAD_BYTES

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if last := self.held_back:
            self.held_back = b""
            return last
        if self._awaits_head:
            status, head, data = await self._read_head(b"", max_bytes)
            while status < 200:
                status, head, data = await self._read_head(data, max_bytes)
            self._awaits_head, self._bytes_left = False, self._body_bytes
        else:
            head, data = b"", await self._receive(max_bytes)
            if len(data) == 1:
                return data
        self.held_back = data[-1:]
        return head + data[:-1]

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        await self._inner.write(buffer)

    async def aclose(self) -> None:
        await self._inner.aclose()

    async def _read_head(self, data: bytes, max_bytes: int) -> tuple[int, bytes, bytes]:
        """Return the status, the tidied head, and the bytes that came after it."""
        searched = 4  # past the stray bytes
        while not ((start := _START.match(data)) and (end := _END_OF_HEAD.search(data, searched))):
            if not start and len(data) >= len(b"....HTTP/"):
                raise BadReplyError("did not answer in HTTP")
            searched = max(len(data) - 2, 4)
            if not (more := await self._receive(max_bytes)):
                raise BadReplyError("broke off its reply" if data else "hung up without a reply")
            data += more
        return *tidy_head(data[start.end() : end.start()]), data[end.end() :]

    async def _receive(self, max_bytes: int) -> bytes:
        if self._bytes_left < 0:
            raise OversizeError
        data = await self._inner.read(max_bytes)
        self._bytes_left -= len(data)
        return data


def tidy_head(head: bytes) -> tuple[int, bytes]:
    """Return the status, and the head in standard form without the lines that are no header."""
    head = _FOLD.sub(b" ", head.translate(_CONTROLS_AS_SPACES))
    if not (status := _STATUS_LINE.match(head)):
        raise BadReplyError("did not answer in HTTP")
    version = b"1.0" if status[1] < b"1.1" else b"1.1"
    lines = [b"HTTP/%b %b %b" % (version, status[2], status[3].strip())]
    framing: dict[bytes, set[bytes]] = {b"transfer-encoding": set(), b"content-length": set()}
    for name, value in _FIELD.findall(head):
        if name.lower() in framing:
            framing[name.lower()].update(part.strip() for part in value.lower().split(b","))
        else:
            lines.append(b"%b:%b" % (name, value))
    return int(status[2]), b"\r\n".join([*lines, *_framing_header(*framing.values()), b"\r\n"])


def _framing_header(codings: set[bytes], lengths: set[bytes]) -> list[bytes]:
    """Nothing is guessed here, since the start of a body must not pass for the whole (RFC 9112, 6.3)."""
    if codings & _COMPRESSIONS or len(lengths) > 1 or not all(map(bytes.isdigit, lengths)):
        raise BadReplyError("left the length of its reply in doubt")
    if b"chunked" in codings:
        return [b"Transfer-Encoding: chunked"]
    return [b"Content-Length: " + length for length in lengths]
