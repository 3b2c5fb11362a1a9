"""One connection to one vetted address."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import h11

from domainproof.net.errors import NetworkError
from domainproof.net.http.faults import socket_fault
from domainproof.net.http.replies import BadReplyError, Conversation, OversizeError, Request
from domainproof.net.http.sockets import SocketStream
from domainproof.version import __version__

USER_AGENT = f"domainproof/{__version__} (domain ownership verifier)"
# For more than this of an unwanted body, such as an error page, a new connection is cheaper.
_MOST_SKIPPED = 64 * 1024
_LONGEST_SKIP = timedelta(milliseconds=250)


class Connection:
    """Once open, it carries requests to `host` one after another. Every failure is a NetworkError.

    Iterating over it gives the body of the last reply.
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
        return self._conversation.is_persistent

    async def open(self, tls: Callable[[], ssl.SSLContext] | None) -> None:
        """`tls` is called only once the host has accepted, since making the first context is slow."""
        self.close()
        self.is_dialled, self.is_connected, self.is_secure = True, False, bool(tls)
        with self._as_network_error():
            self._socket = SocketStream(self.address, self.port)
            await self._socket.connect()
            self.is_connected = True
            if tls:
                await self._socket.start_tls(tls(), self.host)
        self._conversation = Conversation(self._socket)

    async def ask(self, request: Request) -> h11.Response:
        with self._as_network_error():
            return await self._conversation.ask(request)

    async def ask_again(self, request: Request) -> h11.Response | None:
        """None if it takes a new connection: a server may hang up between requests (RFC 9112, 9.5)."""
        with suppress(OSError, BadReplyError):  # a TimeoutError is an OSError
            async with asyncio.timeout(_LONGEST_SKIP.total_seconds()):
                is_ready = await self._conversation.skip_body(_MOST_SKIPPED)
            if is_ready:
                return await self._conversation.ask(request)
        return None

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        with self._as_network_error():
            if piece := await self._conversation.read():
                return piece
        raise StopAsyncIteration

    def close(self) -> None:
        """Safe to repeat."""
        if self._socket:
            self._socket.close()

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
