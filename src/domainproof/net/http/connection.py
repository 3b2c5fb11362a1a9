"""One TCP connection, with or without TLS, driven straight from the event loop.

Most connections carry one small request, so asyncio's transports and streams would cost more than the
request itself.
"""

import asyncio
import errno
import os
import socket
import ssl
from collections.abc import Callable

from domainproof.net import shortages
from domainproof.net.errors import NetworkError

_READ_SIZE = 16 * 1024  # also bounds the work done between two turns of the event loop


class LocalError(NetworkError):
    """This machine lacks something, such as a free file descriptor. The host is not to blame."""


class Connection:
    """Reaches `host` at an address that was already vetted. Every failure is a NetworkError."""

    def __init__(self, host: str, address: str, port: int) -> None:
        self.host = host
        self.address = address
        self.is_connected = False
        self._port = port
        self._loop = asyncio.get_running_loop()
        self._socket: socket.socket | None = None
        self._tls: ssl.SSLObject | None = None
        self._unwatch: Callable[[int], object] | None = None

    @property
    def peer(self) -> str:
        return self.host if self.host == self.address else f"{self.host} ({self.address})"

    async def open(self, tls: Callable[[], ssl.SSLContext] | None) -> None:
        """`tls` is called only once the host has accepted, which spares a closed port the context."""
        try:
            await self._connect()
            if tls:
                await self._shake_hands(tls())
        except OSError as error:
            raise self._failure(error) from None

    async def send(self, data: bytes) -> None:
        try:
            if self._tls:
                self._tls.write(data)
                data = self._outgoing.read()
            await self._send_raw(data)
        except OSError as error:
            raise self._failure(error) from None

    async def receive(self) -> bytes:
        """Return some bytes, or none once the host has closed its side."""
        try:
            if not self._tls:
                return await self._receive_raw()
            while True:
                try:
                    return self._tls.read(_READ_SIZE)
                except ssl.SSLWantReadError:
                    # Many servers omit TLS's closing alert. HTTP's own framing shows what was cut short.
                    if not (data := await self._receive_raw()):
                        return b""
                    self._incoming.write(data)
        except OSError as error:
            raise self._failure(error) from None

    def close(self) -> None:
        """Hang up at once, without waiting for the host. Safe to repeat."""
        if self._socket:
            self._stop_watching()
            self._socket.close()
            self._socket = self._tls = None

    @property
    def _open_socket(self) -> socket.socket:
        if self._socket is None:
            raise OSError(errno.ENOTCONN, os.strerror(errno.ENOTCONN))
        return self._socket

    async def _connect(self) -> None:
        self._socket = sock = socket.socket(socket.AF_INET6 if ":" in self.address else socket.AF_INET)
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        code = sock.connect_ex((self.address, self._port))
        if code == errno.EINPROGRESS:
            await self._until_ready(self._loop.add_writer, self._loop.remove_writer)
            code = sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        if code:
            raise OSError(code, os.strerror(code))
        self.is_connected = True

    async def _shake_hands(self, context: ssl.SSLContext) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        try:
            tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=self.host)
        except ValueError:
            raise NetworkError("tls_failed", f"No certificate can be valid for {self.peer}.") from None
        while True:
            try:
                tls.do_handshake()
            except ssl.SSLWantReadError:
                await self._send_raw(self._outgoing.read())
                if data := await self._receive_raw():
                    self._incoming.write(data)
                else:
                    self._incoming.write_eof()
            else:
                self._tls = tls  # our last handshake message leaves together with the request
                return

    async def _send_raw(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            try:
                unsent = unsent[self._open_socket.send(unsent) :]
            except BlockingIOError:
                await self._until_ready(self._loop.add_writer, self._loop.remove_writer)

    async def _receive_raw(self) -> bytes:
        await asyncio.sleep(0)  # a host that never pauses must not keep the loop to itself
        while True:
            try:
                return self._open_socket.recv(_READ_SIZE)
            except BlockingIOError:
                await self._until_ready(self._loop.add_reader, self._loop.remove_reader)

    async def _until_ready(self, watch: Callable[..., object], unwatch: Callable[[int], object]) -> None:
        ready = self._loop.create_future()
        watch(self._open_socket.fileno(), _wake, ready)
        self._unwatch = unwatch
        try:
            await ready
        finally:
            self._stop_watching()

    def _stop_watching(self) -> None:
        """Must happen before the socket closes, because its number is reused at once."""
        if self._unwatch:
            self._unwatch(self._open_socket.fileno())
            self._unwatch = None

    def _failure(self, error: OSError) -> NetworkError:
        if isinstance(error, ssl.SSLCertVerificationError):
            cause = error.verify_message.rstrip(".")
            return NetworkError("tls_failed", f"The certificate of {self.peer} is not valid: {cause}.")
        if isinstance(error, ssl.SSLError):
            cause = (getattr(error, "reason", None) or "it hung up").replace("_", " ").lower()
            return NetworkError("tls_failed", f"No secure connection to {self.peer} could be made: {cause}.")
        cause = (error.strerror or "no reason given").lower()
        if shortages.note(error) or error.errno == errno.EADDRNOTAVAIL:
            return LocalError("connect_failed", f"The verifier itself could not open a connection: {cause}.")
        verb = "broke" if self.is_connected else "failed"
        return NetworkError("connect_failed", f"The connection to {self.peer} {verb}: {cause}.")


def _wake(ready: asyncio.Future[None]) -> None:
    if not ready.done():
        ready.set_result(None)
