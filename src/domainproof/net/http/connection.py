"""An httpx transport that is one connection to one vetted address."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, cast

import httpcore
import httpx

from domainproof.net.errors import NetworkError
from domainproof.net.http.faults import socket_fault
from domainproof.net.http.replies import BadReplyError, OversizeError, ReplyStream
from domainproof.net.http.sockets import SocketStream
from domainproof.version import __version__

USER_AGENT = f"domainproof/{__version__} (domain ownership verifier)"
# For more than this of an unwanted body, such as an error page, a new connection is cheaper.
_MOST_SKIPPED = 64 * 1024
_LONGEST_SKIP = timedelta(milliseconds=250)


class Connection(httpx.AsyncBaseTransport, httpx.AsyncByteStream):
    """Once open, it carries requests to `host` one after another. Every failure is a NetworkError.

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
        self.is_persistent = False  # the server means to take another request
        self._socket: SocketStream | None = None
        self._chunks: AsyncGenerator[bytes, None] | None = None

    async def open(self, tls: Callable[[], ssl.SSLContext] | None) -> None:
        """`tls` is called only once the host has accepted, since making the first context is slow."""
        await self.aclose()
        self.is_dialled, self.is_connected, self.is_secure = True, False, bool(tls)
        with self._as_network_error():
            self._socket = SocketStream(self.address, self.port)
            await self._socket.connect()
            self.is_connected = True
            if tls:
                await self._socket.start_tls(tls(), self.host)
        self._replies = ReplyStream(self._socket)
        self._origin = httpcore.Origin(b"https" if tls else b"http", self.host.encode(), self.port)
        self._http = httpcore.AsyncHTTP11Connection(self._origin, self._replies)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin, target = self._origin, request.url.raw_path
        sent = httpcore.Request(
            request.method,
            httpcore.URL(scheme=origin.scheme, host=origin.host, port=origin.port, target=target),
            headers=request.headers.raw,
            content=request.stream,
            extensions=request.extensions,
        )
        self._replies.expect_reply(request.extensions["body_limit"])
        with self._as_network_error():
            received = await self._http.handle_async_request(sent)
        self._body = cast("Any", received.stream)  # httpcore's annotation leaves out `aclose`
        self._chunks = aiter(self._body)
        reply = httpx.Response(
            received.status, headers=received.headers, stream=self, extensions=received.extensions
        )
        is_last = "close" in map(str.lower, reply.headers.get_list("Connection", split_commas=True))
        self.is_persistent = reply.http_version == "HTTP/1.1" and not is_last
        return reply

    async def ask_again(self, request: httpx.Request) -> httpx.Response | None:
        """None if it takes a new connection: a server may hang up between requests (RFC 9112, 9.5)."""
        assert self._socket
        with suppress(NetworkError, OSError):  # a TimeoutError is an OSError
            async with asyncio.timeout(_LONGEST_SKIP.total_seconds()):
                skipped = 0
                while skipped <= _MOST_SKIPPED and (piece := await anext(self, b"")):
                    skipped += len(piece)
            await self._body.aclose()
            # Whatever follows the end of a reply would pass for the start of the next.
            if self._http.is_available() and not (self._replies.held_back or self._socket.is_readable()):
                return await self.handle_async_request(request)
        return None

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        assert self._chunks
        with self._as_network_error():
            return await anext(self._chunks)

    async def aclose(self) -> None:
        """Safe to repeat."""
        if self._socket:
            await self._socket.aclose()
        if self._chunks:
            await self._chunks.aclose()

    @contextmanager
    def _as_network_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise socket_fault(error, self.peer, was_connected=self.is_connected) from None
        except OversizeError as error:
            raise NetworkError("too_large", f"The server at {self.peer} {error}.") from None
        except BadReplyError as error:
            raise NetworkError("connect_failed", f"The server at {self.peer} {error}.") from None
        except httpcore.RemoteProtocolError:
            raise NetworkError("connect_failed", f"The server at {self.peer} broke off its reply.") from None
