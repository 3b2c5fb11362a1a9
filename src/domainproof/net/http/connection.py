"""An httpx transport that is one connection to one vetted address."""

import ssl
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import cast

import httpcore
import httpx

from domainproof.net.errors import NetworkError
from domainproof.net.http.faults import socket_fault
from domainproof.net.http.replies import BadReplyError, OversizeError, ReplyStream
from domainproof.net.http.sockets import SocketStream
from domainproof.version import __version__

USER_AGENT = f"domainproof/{__version__} (domain ownership verifier)"


class Connection(httpx.AsyncBaseTransport):
    """Once open, it carries requests to `host` one after another. Every failure is a NetworkError.

    A request states the most that its caller will read, in the extension `body_limit`. A body that was cut
    short is an error, never a shorter body.
    """

    def __init__(self, host: str, address: str, port: int) -> None:
        self.host = host
        self.address = address
        self.peer = host if host == address else f"{host} ({address})"
        self.is_dialled = self.is_connected = False
        self.failure = ""  # why it gave no reply
        self._port = port
        self._socket: SocketStream | None = None

    async def open(self, tls: Callable[[], ssl.SSLContext] | None) -> None:
        """`tls` is called only once the host has accepted, since making the first context is slow."""
        self.is_dialled = True
        with self.as_network_error():
            self._socket = SocketStream(self.address, self._port)
            await self._socket.connect()
            self.is_connected = True
            if tls:
                await self._socket.start_tls(tls(), self.host)
        self._replies = ReplyStream(self._socket)
        self._origin = httpcore.Origin(b"https" if tls else b"http", self.host.encode(), self._port)
        self._http = httpcore.AsyncHTTP11Connection(self._origin, self._replies)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = self._origin
        url = httpcore.URL(
            scheme=origin.scheme, host=origin.host, port=origin.port, target=request.url.raw_path
        )
        sent = httpcore.Request(
            request.method,
            url,
            headers=request.headers.raw,
            content=request.stream,
            extensions=request.extensions,
        )
        self._replies.expect_reply(request.extensions["body_limit"])
        with self.as_network_error():
            reply = await self._http.handle_async_request(sent)
        assert isinstance(reply.stream, AsyncIterable)
        body = _Body(self, reply.stream)
        return httpx.Response(reply.status, headers=reply.headers, stream=body, extensions=reply.extensions)

    async def aclose(self) -> None:
        """Safe to repeat."""
        if self._socket:
            await self._socket.aclose()

    @contextmanager
    def as_network_error(self) -> Iterator[None]:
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


class _Body(httpx.AsyncByteStream):
    """Closing it closes the connection."""

    def __init__(self, connection: Connection, chunks: AsyncIterable[bytes]) -> None:
        self._connection = connection
        self._chunks = cast("AsyncGenerator[bytes, None]", aiter(chunks))

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        with self._connection.as_network_error():
            return await anext(self._chunks)

    async def aclose(self) -> None:
        await self._connection.aclose()
        await self._chunks.aclose()
