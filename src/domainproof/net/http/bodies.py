"""Undoes a reply's Content-Encoding in small steps, so that a few bytes cannot become gigabytes."""

import asyncio
import zlib
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Iterator

from domainproof.net.errors import NetworkError
from domainproof.net.http.faults import HttpError
from domainproof.text import quoted

_STEP = 16 * 1024
_MAX_LAYERS = 3
_MAX_MEMBERS = 100  # one gzip stream may follow another (RFC 1952, section 2.2)
_GZIP_START = b"\x1f\x8b"
_COMPRESSIONS = {"gzip", "x-gzip", "deflate"}
_UNREADABLE = {"br", "zstd", "compress", "x-compress"}


async def decoded(
    chunks: AsyncIterable[bytes], content_encoding: str, limit: int
) -> AsyncGenerator[bytes, None]:
    """Yield the content, or raise NetworkError. The caller counts it, and stops reading at its `limit`."""
    names = [name.strip() for name in content_encoding.lower().split(",")]
    # Like a browser, pass over names that are no compression, such as `utf-8` and S3's `aws-chunked`.
    names = [name for name in names if name in _COMPRESSIONS or name in _UNREADABLE]
    if len(names) > _MAX_LAYERS or _UNREADABLE.intersection(names):
        raise HttpError(
            "connect_failed",
            f"The reply is compressed in a way that we did not ask for: {quoted(content_encoding, 40)}.",
            "Have the server or its cache honour Accept-Encoding, and so send Brotli (br) or zstd only to "
            "clients that ask for it.",
        )
    layers = [_Inflater(most_input=2 * limit + 8 * _STEP) for _ in names]
    async for chunk in chunks:
        pieces: Iterable[bytes] = (chunk,)
        for layer in layers:
            pieces = layer.inflate(pieces)
        for piece in pieces:
            if layers:
                await asyncio.sleep(0)  # one chunk can hold seconds of work
            if piece:
                yield piece
    if any(layer.is_unfinished for layer in layers):
        raise NetworkError("connect_failed", "The compressed reply was cut short.")


class _Inflater:
    """Reads gzip, zlib and bare deflate alike, because servers mix up their names."""

    def __init__(self, most_input: int) -> None:
        self._input_left = most_input
        self._members_left = _MAX_MEMBERS
        self._stream: zlib._Decompress | None = None
        self._unread = b""
        self._has_ended = False

    @property
    def is_unfinished(self) -> bool:
        return self._stream is not None or bool(self._unread)

    def inflate(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Yield at least once for each piece, if only nothing, so that the caller can pause."""
        for piece in pieces:
            self._input_left -= len(piece)
            self._unread += piece
            while output := self._step():
                yield output
            yield b""

    def _step(self) -> bytes:
        """Return the next piece of output, or nothing when more input is needed."""
        while self._input_left >= 0 and self._members_left >= 0:
            if self._stream is None:
                if self._members_left < _MAX_MEMBERS and not _GZIP_START.startswith(self._unread[:2]):
                    self._has_ended = True
                if self._has_ended:  # like a browser, drop the padding or comment that a script appends
                    self._unread = b""
                if len(self._unread) < 2:
                    return b""
                self._members_left -= 1
                self._stream = zlib.decompressobj(_window_bits(self._unread))
            try:
                output = self._stream.decompress(self._unread, _STEP)
            except zlib.error:
                raise NetworkError("connect_failed", "The compressed reply is damaged.") from None
            if not self._stream.eof:
                self._unread = self._stream.unconsumed_tail
                return output
            self._unread, self._stream = self._stream.unused_data, None
            if output:
                return output
        raise NetworkError("too_large", "The compressed reply is far longer than its content.")


def _window_bits(start: bytes) -> int:
    is_gzip = start.startswith(_GZIP_START)
    is_zlib = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
    return zlib.MAX_WBITS + 32 if is_gzip or is_zlib else -zlib.MAX_WBITS
