"""One HTTP/1.1 request and its reply, within limits on what a host may send."""

from collections.abc import AsyncGenerator, Sequence

import h11

from domainproof.net.errors import NetworkError
from domainproof.net.http.connection import Connection
from domainproof.version import __version__

USER_AGENT = f"domainproof/{__version__} (domain ownership verifier)"
MAX_HEADER_BYTES = 100 * 1024  # interim (1xx) replies count towards it


class Exchange:
    """Owns an open connection. A body that was cut short is an error, never a shorter body."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._parser = h11.Connection(h11.CLIENT, max_incomplete_event_size=MAX_HEADER_BYTES)
        self._received = 0

    async def request(
        self, method: str, target: bytes, headers: Sequence[tuple[bytes, bytes]], body: bytes = b""
    ) -> h11.Response:
        """Send the request, and wait for the status and headers of the final reply."""
        message = self._parser.send(h11.Request(method=method, target=target, headers=list(headers)))
        if body:
            message += self._parser.send(h11.Data(data=body)) + self._parser.send(h11.EndOfMessage())
        await self.connection.send(message)
        while True:
            event = await self._next_event(MAX_HEADER_BYTES, "did not answer in HTTP")
            if isinstance(event, h11.Response):
                return event

    async def body(self, limit: int) -> AsyncGenerator[bytes, None]:
        """Yield the body, still compressed. Framing cannot stretch it far beyond `limit` bytes."""
        most = self._received + 2 * limit + MAX_HEADER_BYTES
        while isinstance(event := await self._next_event(most, "broke off its reply"), h11.Data):
            yield bytes(event.data)

    async def _next_event(self, most: int, fault: str) -> object:
        peer = self.connection.peer
        try:
            while (event := self._parser.next_event()) is h11.NEED_DATA:
                if self._received > most:
                    raise self._too_large()
                data = await self.connection.receive()
                if not data and not self._received:
                    raise NetworkError("connect_failed", f"The server at {peer} hung up without a reply.")
                self._received += len(data)
                self._parser.receive_data(data)
        except h11.RemoteProtocolError as error:
            if error.error_status_hint == 431:
                raise self._too_large() from None
            raise NetworkError("connect_failed", f"The server at {peer} {fault}.") from None
        return event

    def _too_large(self) -> NetworkError:
        peer = self.connection.peer
        return NetworkError("too_large", f"The server at {peer} sent far more than a reply needs.")
