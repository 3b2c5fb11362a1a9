"""One socket to one address, with or without TLS.

asyncio's own TLS transport takes 256 KiB for each connection, and anyio's streams cost more CPU than the
small request that most connections carry.
"""

import asyncio
import socket
import ssl
from contextlib import suppress

_READ_SIZE = 16 * 1024  # also bounds the work done between two turns of the event loop


class SocketStream:
    """Raises OSError. It has no timeouts: callers set one deadline for a whole request."""

    def __init__(self, address: str, port: int) -> None:
        self._destination = (address, port)
        self._loop = asyncio.get_running_loop()
        self._socket = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
        self._socket.setblocking(False)
        self._tls: ssl.SSLObject | None = None

    async def connect(self) -> None:
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await self._loop.sock_connect(self._socket, self._destination)

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        try:
            tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)
        except ValueError:  # for a name such as `a..b`
            raise ssl.SSLCertVerificationError from None
        while not self._tls:
            try:
                tls.do_handshake()
                self._tls = tls  # our last handshake message leaves together with the request
            except ssl.SSLWantReadError:
                await self._loop.sock_sendall(self._socket, self._outgoing.read())
                if not self._incoming.write(await self._receive()):
                    self._incoming.write_eof()

    async def write(self, data: bytes) -> None:
        if self._tls:
            self._tls.write(data)
            data = self._outgoing.read()
        await self._loop.sock_sendall(self._socket, data)

    async def read(self) -> bytes:
        """Empty once the host has hung up."""
        while self._tls:
            try:
                return self._tls.read(_READ_SIZE)
            except ssl.SSLWantReadError:
                # Many servers omit TLS's closing alert. HTTP's own framing shows what was cut short.
                if not self._incoming.write(await self._receive()):
                    return b""
        return await self._receive()

    def is_readable(self) -> bool:
        """Whether the host has hung up, or has sent something that is still unread."""
        with suppress(BlockingIOError):
            self._socket.recv(1, socket.MSG_PEEK)
            return True
        return bool(self._tls and self._incoming.pending)

    def close(self) -> None:
        """Hang up without waiting for the host."""
        self._socket.close()
        self._tls = None

    async def _receive(self) -> bytes:
        await asyncio.sleep(0)  # a host that never pauses must not keep the loop to itself
        return await self._loop.sock_recv(self._socket, _READ_SIZE)
