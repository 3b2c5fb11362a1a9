"""An httpx transport that is one connection to one vetted address.

It drives h11 itself: httpcore's locks and layers cost as much CPU as the rest of a small request, and it does
not tell whether stray bytes followed a reply.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from datetime import timedelta

import h11
import httpx

from domainproof.net.errors import NetworkError
from domainproof.net.http.faults import socket_fault
from domainproof.net.http.heads import BadReplyError, read_head
from domainproof.net.http.sockets import SocketStream
from domainproof.version import __version__

USER_AGENT = f"domainproof/{__version__} (domain ownership verifier)"
MAX_HEAD_BYTES = 100 * 1024  # interim (1xx) replies count towards it
# For more than this of an unwanted body, such as an error page, a new connection is cheaper.
_MOST_SKIPPED = 64 * 1024
_LONGEST_SKIP = timedelta(milliseconds=250)
_END = h11.EndOfMessage()
_FAULTS = (OSError, BadReplyError, h11.RemoteProtocolError)


class Connection(httpx.AsyncBaseTransport, httpx.AsyncByteStream):
    """Once open, it carries requests to `host` one after another. Every failure of theirs is a NetworkError.

    A request states the most that its caller will read, in the extension `body_limit`. The connection is also
    the stream of its last reply, so closing a reply hangs up. A body that was cut short is an error.
    """

    def __init__(self, host: str, address: str, port: int) -> None:
        self.host = host
        self.address = address
        self.port = port
        self.peer = host if host == address else f"{host} ({address})"
        self.is_dialled = self.is_connected = self.is_secure = False
        self.failure = ""  # why it gave no reply
        self._socket: SocketStream | None = None

    @property
    def is_persistent(self) -> bool:
        """Whether the server means to take another request."""
        return self._http.our_state is h11.DONE

    async def open(self, tls: Callable[[], ssl.SSLContext] | None) -> None:
        """`tls` is called only once the host has accepted, since making the first context is slow."""
        await self.aclose()
        self.is_dialled, self.is_connected, self.is_secure = True, False, bool(tls)
        try:
            self._socket = SocketStream(self.address, self.port)
            await self._socket.connect()
            self.is_connected = True
            if tls:
                await self._socket.start_tls(tls(), self.host)
        except OSError as error:
            raise self._explain(error) from None
        self._http = h11.Connection(h11.CLIENT, max_incomplete_event_size=MAX_HEAD_BYTES)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            await self._send(request)
            self._bytes_left = MAX_HEAD_BYTES
            head, rest = await read_head(self._receive)
            self._http.receive_data(head.framing + rest)
            self._http.next_event()
        except _FAULTS as error:
            raise self._explain(error) from None
        # Chunk framing must not stretch the body far beyond its limit.
        self._bytes_left = 2 * request.extensions["body_limit"] + MAX_HEAD_BYTES
        extensions = {"http_version": head.version, "reason_phrase": head.reason}
        return httpx.Response(head.status, headers=head.headers, stream=self, extensions=extensions)

    async def ask_again(self, request: httpx.Request) -> httpx.Response | None:
        """None if it takes a new connection: a server may hang up between requests (RFC 9112, 9.5)."""
        assert self._socket
        with suppress(NetworkError, OSError):  # a TimeoutError is an OSError
            async with asyncio.timeout(_LONGEST_SKIP.total_seconds()):
                skipped = 0
                while skipped <= _MOST_SKIPPED and (piece := await anext(self, b"")):
                    skipped += len(piece)
            # Whatever follows the end of a reply would pass for the start of the next.
            has_surplus = any(self._http.trailing_data) or self._socket.is_readable()
            if self._http.their_state is h11.DONE and not has_surplus:
                self._http.start_next_cycle()
                return await self.handle_async_request(request)
        return None

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        try:
            while self._http.their_state is h11.SEND_BODY:
                event = self._http.next_event()
                if event is h11.NEED_DATA:
                    self._http.receive_data(await self._receive())
                elif type(event) is h11.Data:
                    return bytes(event.data)
        except _FAULTS as error:
            raise self._explain(error) from None
        if self._http.their_state is h11.ERROR:
            raise self._explain(BadReplyError("broke off its reply"))
        raise StopAsyncIteration

    async def aclose(self) -> None:
        """Safe to repeat."""
        if self._socket:
            self._socket.close()

    async def _send(self, request: httpx.Request) -> None:
        """Raises h11.LocalProtocolError for a header that cannot be sent."""
        assert self._socket
        target = request.extensions.get("target") or request.url.raw_path
        head = h11.Request(method=request.method, target=target, headers=request.headers.raw)
        events = [head, h11.Data(body), _END] if (body := await request.aread()) else [head, _END]
        await self._socket.write(b"".join([self._http.send(event) or b"" for event in events]))

    async def _receive(self) -> bytes:
        assert self._socket
        if self._bytes_left < 0:
            raise NetworkError("too_large", f"The server at {self.peer} sent far more than a reply needs.")
        data = await self._socket.read()
        self._bytes_left -= len(data)
        return data

    def _explain(self, error: Exception) -> NetworkError:
        if isinstance(error, OSError):
            return socket_fault(error, self.peer, was_connected=self.is_connected)
        deed = error if isinstance(error, BadReplyError) else "broke off its reply"
        return NetworkError("connect_failed", f"The server at {self.peer} {deed}.")
