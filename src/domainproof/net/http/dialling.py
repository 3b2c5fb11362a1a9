"""From a host name to one working connection: vet its addresses, then try them in turn."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from datetime import timedelta
from ipaddress import ip_address
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TypeVar

from domainproof.net.dns.resolver import Resolver
from domainproof.net.errors import NetworkError
from domainproof.net.guard import AddressGuard
from domainproof.text import listed, printable

if TYPE_CHECKING:
    from domainproof.net.http.connection import Connection  # loads httpx

MAX_ADDRESSES = 8
_HEAD_START = timedelta(milliseconds=250)  # RFC 8305, section 5

_Result = TypeVar("_Result")


async def vetted_addresses(resolver: Resolver, guard: AddressGuard, host_or_ip: str) -> list[str]:
    """The addresses that may be dialled, in the order to try them. Raises NetworkError if there is none."""
    host = host_or_ip.lower().removesuffix(".")
    return vet(guard, host, literal_addresses(host) or await resolver.addresses(host))


def vet(guard: AddressGuard, host: str, addresses: list[str]) -> list[str]:
    permitted = [address for address in addresses if guard.permits(address)]
    if not permitted:
        shown = listed([printable(address) for address in addresses[:3]])
        subject = f"{shown} is" if addresses == [host] else f"{printable(host, 253)} points to {shown},"
        raise NetworkError("address_forbidden", f"{subject} outside the public internet.")
    if len(permitted) > MAX_ADDRESSES:
        permitted.sort()  # so that every check asks the same ones
    # IPv4 leads, because many machines have no route for IPv6.
    families = zip_longest([a for a in permitted if ":" not in a], [a for a in permitted if ":" in a])
    return [address for pair in families for address in pair if address][:MAX_ADDRESSES]


def literal_addresses(host: str) -> list[str]:
    """What a lowercase host stands for without any lookup. Nothing, for an ordinary name."""
    if host == "localhost":  # RFC 6761, section 6.3
        return ["127.0.0.1", "::1"]
    if ":" not in host and not host[-1:].isdigit():
        return []
    try:
        return [str(ip_address(host.removeprefix("[").removesuffix("]")))]
    except ValueError:
        return []


async def first_to_work(
    connections: Sequence["Connection"],
    use: Callable[["Connection"], Coroutine[Any, Any, _Result]],
    patience: timedelta,
) -> tuple["Connection", _Result]:
    """Return the first success of `use`, which opens the connection. Only that connection stays open.

    The next one starts when those before it have failed, are slow to connect, or have been connected for
    `patience` without a result. The slow ones keep running, and may still win.
    """

    async def attempt(connection: "Connection") -> _Result:
        try:
            return await use(connection)
        except BaseException as error:
            if isinstance(error, NetworkError):
                connection.failure = str(error)
            await connection.aclose()
            raise

    if len(connections) == 1:
        return connections[0], await attempt(connections[0])
    return await _race(deque(connections), attempt, patience)


async def _race(
    untried: deque["Connection"],
    attempt: Callable[["Connection"], Coroutine[Any, Any, _Result]],
    patience: timedelta,
) -> tuple["Connection", _Result]:
    loop = asyncio.get_running_loop()
    running: dict[asyncio.Task[_Result], Connection] = {}
    failures: list[tuple[bool, NetworkError]] = []
    impatient_at = 0.0
    try:
        while untried or running:
            is_waiting = loop.time() < impatient_at and any(each.is_connected for each in running.values())
            if untried and not is_waiting:
                connection = untried.popleft()
                running[loop.create_task(attempt(connection))] = connection
                impatient_at = loop.time() + patience.total_seconds()
            pause = _HEAD_START.total_seconds() if untried else None
            done, _ = await asyncio.wait(running, timeout=pause, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                connection = running.pop(task)
                try:
                    return connection, task.result()
                except NetworkError as error:
                    failures.append((connection.is_connected, error))
    finally:
        for task, connection in running.items():
            # A cancelled task closes its own connection, once the event loop has let go of the socket.
            if not task.cancel() and not task.cancelled() and not task.exception():
                await connection.aclose()
    # What an address said once connected tells more than another's refusal or missing route.
    raise max(failures, key=lambda failure: failure[0])[1]
