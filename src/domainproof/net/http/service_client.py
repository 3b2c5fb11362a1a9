"""httpx clients for webhook receivers, self-hosted DNS servers and vendors' APIs.

Neither kind follows redirects or keeps cookies. Each request has one deadline, which covers its body too,
and a body is decoded in small steps up to `MAX_REPLY_BYTES`. Every failure is an httpx.TransportError.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import h11
import httpx

from domainproof.net.dns.resolver import Resolver
from domainproof.net.errors import NetworkError
from domainproof.net.guard import AddressGuard
from domainproof.net.http.bodies import decoded
from domainproof.net.http.connection import USER_AGENT, Connection
from domainproof.net.http.dialling import first_to_work, vetted_addresses
from domainproof.net.tls import client_context
from domainproof.settings.model import NetworkSettings

__all__ = [
    "AddressForbiddenError",
    "ReplyTooLargeError",
    "guarded_client",
    "vendor_client",
    "vetted_addresses",
]

MAX_REPLY_BYTES = 16 * 1024 * 1024  # a whole zone of some 100,000 records, as JSON


class AddressForbiddenError(httpx.ConnectError):
    """The guard refused every address of the host. Nothing was sent."""


class ReplyTooLargeError(httpx.ReadError):
    """The reply went past a limit."""


def guarded_client(
    settings: NetworkSettings, resolver: Resolver, guard: AddressGuard, *, timeout: timedelta
) -> httpx.AsyncClient:
    """For URLs that a user chose. It dials only vetted addresses, and ignores proxy variables."""
    transport = _GuardedTransport(settings, resolver, guard, patience=timeout / 4)
    return _BoundedClient(timeout, transport=transport, trust_env=False)


def vendor_client(settings: NetworkSettings) -> httpx.AsyncClient:
    """For URLs that the vendor or the operator fixed. It honours proxy variables, and has no guard."""
    return _BoundedClient(settings.http_timeout, verify=client_context(settings.ca_file))


class _BoundedClient(httpx.AsyncClient):
    def __init__(self, deadline: timedelta, **options: Any) -> None:
        super().__init__(
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            timeout=None,  # httpx's own timeouts start again with every byte
            event_hooks={"request": [self._start_timer], "response": [self._bound_body]},
            **options,
        )
        self._seconds = deadline.total_seconds()

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        # Done here and not in a transport, because passing one switches off httpx's proxy handling.
        with _as_transport_error(httpx.ReadError, self._late(request)):
            async with asyncio.timeout(None) as request.extensions["timer"]:
                return await super().send(request, **options)

    async def _start_timer(self, request: httpx.Request) -> None:
        """Runs after authentication, so that renewing a token does not use up this request's time."""
        request.extensions["timer"].reschedule(asyncio.get_running_loop().time() + self._seconds)

    async def _bound_body(self, reply: httpx.Response) -> None:
        """Takes decoding over from httpx, which sets it no limit."""
        if content_encoding := reply.headers.pop("Content-Encoding", ""):
            reply.headers.pop("Content-Length", None)
        assert isinstance(reply.stream, httpx.AsyncByteStream)
        deadline = reply.request.extensions["timer"].when()
        reply.stream = _BoundedStream(reply.stream, content_encoding, deadline, self._late(reply.request))

    def _late(self, request: httpx.Request) -> str:
        return f"{request.url.host} did not finish its reply within {self._seconds:g}s."


class _BoundedStream(httpx.AsyncByteStream):
    def __init__(self, raw: httpx.AsyncByteStream, content_encoding: str, deadline: float, late: str) -> None:
        self._raw = raw
        self._content_encoding = content_encoding
        self._deadline = deadline
        self._late = late

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pieces, size = decoded(self._raw, self._content_encoding, MAX_REPLY_BYTES), 0
        with _as_transport_error(httpx.ReadError, self._late):
            while True:
                async with asyncio.timeout_at(self._deadline):
                    piece = await anext(pieces, None)
                if piece is None:
                    return
                size += len(piece)
                if size > MAX_REPLY_BYTES:
                    raise ReplyTooLargeError(f"The reply is longer than {MAX_REPLY_BYTES >> 20} MiB.")
                yield piece

    async def aclose(self) -> None:
        await self._raw.aclose()


class _GuardedTransport(httpx.AsyncBaseTransport):
    """One connection per request. Other addresses are tried only while nothing has been sent."""

    def __init__(
        self, settings: NetworkSettings, resolver: Resolver, guard: AddressGuard, *, patience: timedelta
    ) -> None:
        self._tls_context = partial(client_context, settings.ca_file)
        self._resolver = resolver
        self._guard = guard
        self._patience = patience

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        with _as_transport_error(httpx.ConnectError):
            connection = await self._connect(request.url)
        request.headers["Connection"] = "close"
        request.extensions["body_limit"] = MAX_REPLY_BYTES
        try:
            return await connection.handle_async_request(request)
        except BaseException:
            await connection.aclose()
            raise

    async def _connect(self, url: httpx.URL) -> Connection:
        is_secure = url.scheme == "https"
        if not (is_secure or url.scheme == "http") or not url.raw_host:
            raise httpx.UnsupportedProtocol("The URL must start with https:// or http:// and name a host.")
        port = (443 if is_secure else 80) if url.port is None else url.port
        if not 0 < port < 65536:
            raise httpx.ConnectError(f"{port} is not a port number.")
        host = url.raw_host.decode().removesuffix(".")
        addresses = await vetted_addresses(self._resolver, self._guard, host)
        tls = self._tls_context if is_secure else None
        connections = [Connection(host, address, port) for address in addresses]
        connection, _ = await first_to_work(connections, lambda each: each.open(tls), self._patience)
        return connection


@contextmanager
def _as_transport_error(usual: type[httpx.TransportError], late: str = "Timed out.") -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise httpx.ReadTimeout(late) from None
    except (h11.LocalProtocolError, httpx.LocalProtocolError):  # these quote the header, often a secret
        raise httpx.LocalProtocolError("A request header holds a forbidden character.") from None
    except NetworkError as error:
        if error.kind == "address_forbidden":
            raise AddressForbiddenError(f"{error} To permit it, add it to network.allow_services.") from None
        raise (ReplyTooLargeError if error.kind == "too_large" else usual)(str(error)) from None
