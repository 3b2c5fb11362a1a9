"""Speaks HTTP/1.1 through h11: bounds a reply, and tidies its head as a browser does.

h11 refuses faults in a head that browsers pass over and site owners never notice.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import h11

from domainproof.net.http.sockets import SocketStream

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


class Request(NamedTuple):
    method: str
    target: bytes
    headers: Sequence[tuple[bytes, bytes]]
    body_limit: int  # the most that the caller will read; chunk framing cannot stretch a body far beyond it
    body: bytes = b""


class Conversation:
    """Requests and their replies, one after another. Raises BadReplyError or OSError."""

    def __init__(self, stream: SocketStream) -> None:
        self._stream = stream
        self._http = h11.Connection(h11.CLIENT, max_incomplete_event_size=MAX_HEAD_BYTES)
        self._bytes_left = 0

    @property
    def is_persistent(self) -> bool:
        """Whether the server means to take another request after this reply."""
        return self._http.our_state is h11.DONE

    async def ask(self, request: Request) -> h11.Response:
        """Return the head of the reply. Raises h11.LocalProtocolError for a request that cannot be sent."""
        send = self._http.send
        data = send(h11.Request(method=request.method, target=request.target, headers=list(request.headers)))
        if request.body:
            data += send(h11.Data(request.body))
        await self._stream.write(data + send(h11.EndOfMessage()))

        self._bytes_left = MAX_HEAD_BYTES
        status, head, rest = await self._read_head(b"")
        while status < 200:
            status, head, rest = await self._read_head(rest)
        self._bytes_left = 2 * request.body_limit + MAX_HEAD_BYTES
        self._http.receive_data(head + rest)
        reply = await self._next_event()
        assert isinstance(reply, h11.Response)
        return reply

    async def read(self) -> bytes:
        """The next piece of the body, or nothing at its end. A body that was cut short is an error."""
        if self._http.their_state is not h11.SEND_BODY:
            return b""
        event = await self._next_event()
        return bytes(event.data) if isinstance(event, h11.Data) else b""

    async def skip_body(self, most: int) -> bool:
        """Pass over what is left of the reply. Return whether another request may follow."""
        while most >= 0 and (piece := await self.read()):
            most -= len(piece)
        # Whatever follows the end of a reply would pass for the start of the next.
        if self._http.their_state is not h11.DONE or self._http.trailing_data[0]:
            return False
        self._http.start_next_cycle()
        return True

    async def _next_event(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(await self._receive())
        except h11.RemoteProtocolError:
            raise BadReplyError("broke off its reply") from None
        return event

    async def _read_head(self, data: bytes) -> tuple[int, bytes, bytes]:
        """Return the status, the tidied head, and the bytes that came after it."""
        searched = 4  # past the stray bytes
        while not ((start := _START.match(data)) and (end := _END_OF_HEAD.search(data, searched))):
            if not start and len(data) >= len(b"....HTTP/"):
                raise BadReplyError("did not answer in HTTP")
            searched = max(len(data) - 2, 4)
            if not (more := await self._receive()):
                raise BadReplyError("broke off its reply" if data else "hung up without a reply")
            data += more
        return *tidy_head(data[start.end() : end.start()]), data[end.end() :]

    async def _receive(self) -> bytes:
        if self._bytes_left < 0:
            raise OversizeError
        data = await self._stream.read()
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
