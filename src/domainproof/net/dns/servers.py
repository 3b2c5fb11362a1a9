"""Good manners towards each DNS server: how many queries it has from us, who waits, and if it is silent."""

import asyncio
from collections import deque
from ipaddress import ip_address
from time import monotonic

from domainproof.net.dns.wire import Reply, Style
from domainproof.net.priority import PRIORITY, Priority, is_urgent

Endpoint = tuple[str, int]

# Stays well inside a socket's default receive buffer, theirs and ours.
MAX_IN_FLIGHT = 64
_MAX_SLOW_AT_RESOLVER = 2000  # a resolver with room for fewer drops its oldest, which are the silent zones
_MISSES_UNTIL_SILENT = 3
_SILENT_FOR_TIMEOUTS = 5
_KEPT_FOR_URGENT = 16  # further slots at a resolver, where silent zones can fill the usual ones


class Query:
    __slots__ = ("age", "future", "hasty", "is_slow", "question", "server", "style")

    def __init__(self, server: "Server", question: bytes, style: Style, hasty: bool) -> None:
        self.server = server
        self.question = question
        self.style = style
        self.hasty = hasty
        self.age = 0  # in ticks since it was sent
        self.is_slow = False
        self.future: asyncio.Future[Reply | str] = asyncio.get_running_loop().create_future()

    def settle(self, outcome: Reply | str) -> None:
        if not self.future.done():
            self.future.set_result(outcome)


class Server:
    __slots__ = (
        "_lines",
        "_silent_until",
        "_slow",
        "endpoint",
        "in_flight",
        "is_local_resolver",
        "is_resolver",
        "misses",
        "overdue",
        "waiting",
    )

    def __init__(self, endpoint: Endpoint, *, is_resolver: bool = False) -> None:
        self.endpoint = endpoint
        self.is_resolver = is_resolver
        # No other machine can forge a reply from loopback, so its queries may share a socket.
        self.is_local_resolver = is_resolver and ip_address(endpoint[0]).is_loopback
        self.in_flight = 0
        self.waiting = 0
        self.misses = 0  # queries that failed since its last reply
        self.overdue = 0  # queries that had to be sent again since its last reply
        self._silent_until = 0.0
        self._slow = 0
        self._lines: tuple[deque[Query], ...] = ()  # by priority, then the hasty; few servers need them

    def admit(self, query: Query) -> bool:
        """Give the query a slot, or else a place in line."""
        kept = _KEPT_FOR_URGENT if self.is_resolver and is_urgent() else 0
        if self.in_flight < MAX_IN_FLIGHT + kept:
            self.in_flight += 1
            return True
        self._lines = self._lines or tuple(deque() for _ in range(len(Priority) + 1))
        self._lines[-1 if query.hasty else PRIORITY.get()].append(query)
        self.waiting += 1
        return False

    def release(self, query: Query) -> Query | None:
        """End a query, and return the one that takes its slot."""
        if query.is_slow:
            self._slow -= 1
            return None
        return self._pass_slot()

    def overlook(self, query: Query) -> Query | None:
        """Free the slot of a query that a resolver is slow over: that zone must not hold up the others."""
        if not self.is_resolver or query.is_slow or self._slow >= _MAX_SLOW_AT_RESOLVER:
            return None
        query.is_slow = True
        self._slow += 1
        return self._pass_slot()

    def heard(self) -> None:
        self.misses = self.overdue = 0
        self._silent_until = 0.0

    def fell_behind(self) -> list[Query]:
        """Note a late reply. Once every slot is late, return the hasty queries that should stop waiting."""
        if self.is_resolver:  # its silence is mostly about the zone that it was asked for
            return []
        self.overdue += 1
        if self.overdue < MAX_IN_FLIGHT or not self._lines:
            return []
        *careful, hasty = self._lines
        self._lines = (*careful, deque())
        self.waiting -= len(hasty)
        return list(hasty)

    def timed_out(self, timeout: float) -> list[Query]:
        """Note a timeout. Once the server counts as silent, return every query that waits for it."""
        self.misses += 1
        if min(self.misses, self.overdue) < _MISSES_UNTIL_SILENT:
            return []
        self._silent_until = monotonic() + timeout * _SILENT_FOR_TIMEOUTS
        return self._empty_line()

    def turns_away(self, hasty: bool) -> bool:
        """Nobody queues for a silent server. Some queries always go, so that one reply clears its name."""
        if monotonic() < self._silent_until:
            return self.in_flight >= (1 if hasty else MAX_IN_FLIGHT)
        return hasty and min(self.overdue, self.in_flight) >= MAX_IN_FLIGHT

    def is_notable(self) -> bool:
        return bool(self.in_flight) or monotonic() < self._silent_until

    def reset(self) -> list[Query]:
        """Forget the queries in flight, and return those that waited."""
        self.in_flight = self._slow = 0
        return self._empty_line()

    def _empty_line(self) -> list[Query]:
        lines, self._lines, self.waiting = self._lines, (), 0
        return [query for line in lines for query in line]

    def _pass_slot(self) -> Query | None:
        for line in self._lines if self.in_flight <= MAX_IN_FLIGHT else self._lines[:1]:
            while line:
                query = line.popleft()
                self.waiting -= 1
                if not query.future.cancelled():
                    return query
        self.in_flight -= 1
        return None
