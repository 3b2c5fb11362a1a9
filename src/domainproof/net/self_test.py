"""Whether our own side works: DNS, the clock, and outgoing connections to web servers."""

import asyncio
import errno
import socket
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from domainproof.net import shortages
from domainproof.net.dns.resolver import Resolver
from domainproof.net.errors import NetworkError
from domainproof.net.guard import AddressGuard
from domainproof.net.ports import Ports

_PACKET_WAS_SENT = (0, errno.EINPROGRESS, errno.ECONNREFUSED)


class SelfTest:
    """`since` is a moment on the monotonic clock. Callers share any test that began after theirs."""

    def __init__(self, resolver: Resolver, guard: AddressGuard, ports: Ports) -> None:
        self._resolver = resolver
        self._guard = guard
        self._ports = {80: ports.http, 443: ports.https}
        self._latest: dict[Hashable, tuple[float, asyncio.Task[bool | None]]] = {}
        self._running: set[asyncio.Task[bool | None]] = set()

    async def dns_works(self, since: float, *, needs_port_53: bool) -> bool:
        probe = partial(self._resolver.health.is_online, needs_port_53=needs_port_53)
        return bool(
            await self._shared(("dns", needs_port_53), since, probe)
        ) and not shortages.happened_since(since)

    async def clock_is_wrong(self, since: float) -> bool:
        return bool(await self._shared("clock", since, self._resolver.health.clock_is_wrong))

    async def reaches_root_by_ipv6(self, since: float) -> bool | None:
        return await self._shared("ipv6", since, self._resolver.health.reaches_ipv6)

    async def can_connect(self, since: float, port: int, *, ipv6: bool) -> bool | None:
        """Whether a reference host accepts a connection. None if none has an address that we may dial."""
        return await self._shared((port, ipv6), since, lambda: self._dial_references(port, ipv6))

    def is_blocked_here(self, address: str, port: int) -> bool:
        """Whether this machine refuses to send to an address: it has no route, or a rule forbids it."""
        try:
            with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as sock:
                sock.setblocking(False)
                return sock.connect_ex((address, self._ports[port])) not in _PACKET_WAS_SENT
        except OSError:
            return True

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _shared(
        self, key: Hashable, since: float, test: Callable[[], Coroutine[Any, Any, bool | None]]
    ) -> bool | None:
        if key not in self._latest or self._latest[key][0] < since:
            task = asyncio.create_task(test())
            self._latest[key] = monotonic(), task
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        return await asyncio.shield(self._latest[key][1])

    async def _dial_references(self, port: int, ipv6: bool) -> bool | None:
        verdict = None
        for host in self._resolver.settings.reference_hosts:
            with suppress(NetworkError):
                found = await self._resolver.addresses(host)
                usable = [one for one in found if (":" in one) == ipv6 and self._guard.permits(one)]
                if usable and (verdict := await self._accepts(usable[0], port)):
                    break
        return verdict

    async def _accepts(self, address: str, port: int) -> bool:
        try:
            async with asyncio.timeout(self._resolver.settings.http_timeout.total_seconds() / 4):
                _, writer = await asyncio.open_connection(address, self._ports[port])
        except OSError:
            return False
        writer.transport.abort()
        return True
