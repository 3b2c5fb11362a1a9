"""Sends DNS queries: sockets, retransmission, TCP, and each server's share of the load.

A query is a future and nothing more. It has no task and no timer of its own: one tick ages them all, so
neither waiting for a turn nor a busy event loop uses up its timeout.
"""

import asyncio
import errno
import os
import resource
import socket
from collections import deque
from collections.abc import Iterator
from datetime import timedelta

from domainproof.net import shortages
from domainproof.net.dns import wire
from domainproof.net.dns.servers import Endpoint, Query, Server
from domainproof.net.dns.wire import Reply, Style

TIMED_OUT = "timed out"
KNOWN_SILENT = "has stopped answering"
NO_ROUTE = "has no route from here"

_TICKS = 8  # in one timeout
_RESEND_AT, _LAST_RESEND_AT = 3, 6
_QUERIES_PER_PORT = 500
_REMEMBERED_SERVERS = 10_000
_MOST_SOCKETS = 4096


class _Channel:
    """A connected UDP socket: the kernel drops datagrams from any other source."""

    __slots__ = ("queries", "server", "socket", "uses")

    def __init__(self, server: Server) -> None:
        family = socket.AF_INET6 if ":" in server.endpoint[0] else socket.AF_INET
        self.server = server
        self.queries: dict[bytes, Query] = {}
        self.uses = 0
        self.socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self.socket.setblocking(False)
            self.socket.connect(socket_address(server.endpoint))
        except OSError:
            self.socket.close()
            raise


class DnsClient:
    """Dials whatever it is given: the caller applies the guard."""

    def __init__(self, timeout: timedelta) -> None:
        self._timeout = timeout.total_seconds()
        self._ids = _random_ids()
        self._servers: dict[Endpoint, Server] = {}
        self._forget_at = _REMEMBERED_SERVERS
        self._channels: set[_Channel] = set()
        self._shared: dict[Server, _Channel] = {}
        self._streams: dict[asyncio.Task[Reply | str], Query] = {}
        self._without_socket: deque[Query] = deque()
        self._ticker: asyncio.TimerHandle | None = None
        self._most_sockets = min(_MOST_SOCKETS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4)

    def server(self, endpoint: Endpoint) -> Server:
        """The one record of an authoritative server's load and health."""
        server = self._servers.get(endpoint)
        if server is None:
            if len(self._servers) >= self._forget_at:
                self._servers = {key: kept for key, kept in self._servers.items() if kept.is_notable()}
                self._forget_at = len(self._servers) + _REMEMBERED_SERVERS
            server = self._servers[endpoint] = Server(endpoint)
        return server

    def ask(
        self, server: Server, question: bytes, style: Style, *, hasty: bool = False
    ) -> asyncio.Future[Reply | str]:
        """The future gives the reply, or says what the server did instead. It never fails.

        A `hasty` query shares a socket, which makes its reply easier to forge: it must grant nothing.
        """
        query = Query(server, question, style, hasty)
        if server.overdue and server.turns_away(hasty):
            query.future.set_result(KNOWN_SILENT)
        elif server.admit(query):
            self._send(query)
        return query.future

    async def aclose(self) -> None:
        streams, self._streams = self._streams, {}
        unfinished = [*self._without_socket, *streams.values()]
        self._without_socket.clear()
        for channel in list(self._channels):
            unfinished += self._close(channel)
        for server in {query.server for query in unfinished}:
            unfinished += server.reset()
        for query in unfinished:
            query.settle("was not waited for")
        if self._ticker:
            self._ticker.cancel()
            self._ticker = None
        for stream in streams:
            stream.cancel()
        await asyncio.gather(*streams, return_exceptions=True)

    def _send(self, query: Query) -> None:
        """Start an admitted query, and those that its failure lets in."""
        turn: Query | None = query
        while turn:
            try:
                channel = self._channel_for(turn)
            except OSError as error:
                turn.server.misses += 1
                turn.settle(_describe(error))
                turn = turn.server.release(turn)
                continue
            if channel is None:
                self._without_socket.append(turn)
                return
            while (query_id := next(self._ids)) in channel.queries:
                pass
            channel.queries[query_id] = turn
            self._transmit(channel, query_id, turn.question, turn.style)
            return

    def _channel_for(self, query: Query) -> _Channel | None:
        server = query.server
        shares = query.hasty or server.is_local_resolver
        channel = self._shared.get(server) if shares else None
        if channel is None:
            if len(self._channels) + len(self._streams) >= self._most_sockets:
                return None
            channel, loop = _Channel(server), query.future.get_loop()
            loop.add_reader(channel.socket.fileno(), self._read, channel)
            self._channels.add(channel)
            self._ticker = self._ticker or loop.call_later(self._timeout / _TICKS, self._tick)
            if shares:
                self._shared[server] = channel
        channel.uses += 1
        if channel.uses == _QUERIES_PER_PORT:
            del self._shared[server]
        return channel

    def _transmit(self, channel: _Channel, query_id: bytes, question: bytes, style: Style) -> None:
        try:
            channel.socket.send(query_id + style.header + question + style.edns)
        except BlockingIOError:
            pass  # as if lost on the way: it is sent again
        except OSError as error:
            asyncio.get_running_loop().call_soon(self._fail, channel, error)

    def _read(self, channel: _Channel) -> None:
        # Bounded, so that a flood of datagrams cannot hold the loop.
        for _ in range(len(channel.queries) or 1):
            try:
                message = channel.socket.recv(4096)
            except BlockingIOError:
                break
            except OSError as error:
                self._fail(channel, error)
                return
            query = channel.queries.get(message[:2])
            if query and wire.is_reply_to(query.question, message):
                del channel.queries[message[:2]]
                self._receive(query, message)
                if len(message) > 1232 or not channel.queries:
                    break
        self._tidy(channel)

    def _receive(self, query: Query, message: bytes) -> None:
        query.server.heard()
        if wire.is_truncated(message):
            stream = asyncio.create_task(self._ask_over_tcp(query))
            self._streams[stream] = query
            stream.add_done_callback(self._end_stream)
        elif message[3] & 15 in (wire.FORMERR, wire.NOTIMP) and query.style.edns:
            query.style, query.age = wire.without_edns(query.style), 0
            self._send(query)
        else:
            self._finish(query, _parse(query, message))

    def _finish(self, query: Query, outcome: Reply | str) -> None:
        query.settle(outcome)
        if turn := query.server.release(query):
            self._send(turn)

    def _fail(self, channel: _Channel, error: OSError) -> None:
        """An ICMP error is about the server, so it ends every query on the socket."""
        for query in self._close(channel):
            query.server.misses += 1
            self._finish(query, _describe(error))
        self._hand_out_sockets()

    def _tidy(self, channel: _Channel, *, keep_shared: bool = True) -> None:
        if channel.queries:
            return
        is_shared = self._shared.get(channel.server) is channel
        if not (keep_shared and is_shared and len(self._channels) < self._most_sockets // 2):
            self._close(channel)
            self._hand_out_sockets()

    def _close(self, channel: _Channel) -> list[Query]:
        """Return the queries that it leaves unanswered."""
        queries, channel.queries = channel.queries, {}
        if channel in self._channels:
            self._channels.remove(channel)
            if self._shared.get(channel.server) is channel:
                del self._shared[channel.server]
            asyncio.get_running_loop().remove_reader(channel.socket.fileno())
            channel.socket.close()
        return list(queries.values())

    def _hand_out_sockets(self) -> None:
        while self._without_socket and len(self._channels) + len(self._streams) < self._most_sockets:
            self._send(self._without_socket.popleft())

    def _tick(self) -> None:
        for channel in list(self._channels):
            for query_id, query in list(channel.queries.items()):
                self._age(channel, query_id, query)
            self._tidy(channel, keep_shared=False)
        loop = asyncio.get_running_loop()
        self._ticker = loop.call_later(self._timeout / _TICKS, self._tick) if self._channels else None

    def _age(self, channel: _Channel, query_id: bytes, query: Query) -> None:
        query.age += 1
        server = query.server
        if query.age > _TICKS:
            del channel.queries[query_id]
            _turn_away(server.timed_out(self._timeout))
            self._finish(query, TIMED_OUT)
        elif query.age in (_RESEND_AT, _LAST_RESEND_AT):
            if query.age == _RESEND_AT:
                _turn_away(server.fell_behind())
            # Some firewalls drop EDNS without a word.
            plain = query.age == _LAST_RESEND_AT and not server.is_resolver
            style = wire.without_edns(query.style) if plain else query.style
            self._transmit(channel, query_id, query.question, style)
        elif turn := server.overlook(query):
            self._send(turn)

    async def _ask_over_tcp(self, query: Query) -> Reply | str:
        message = next(self._ids) + query.style.header + query.question + query.style.edns
        try:
            async with asyncio.timeout(self._timeout):
                reply = await _exchange(query.server.endpoint, message)
        except (OSError, EOFError) as error:
            shortages.note(error)
        else:
            is_ours = reply[:2] == message[:2] and wire.is_reply_to(query.question, reply)
            if is_ours and not wire.is_truncated(reply):
                return _parse(query, reply)
        return "cut its answer short, and did not give all of it over TCP"

    def _end_stream(self, stream: asyncio.Task[Reply | str]) -> None:
        query = self._streams.pop(stream, None)
        if query and not stream.cancelled():
            self._finish(query, stream.result())
            self._hand_out_sockets()


def socket_address(endpoint: Endpoint) -> Endpoint | tuple[str, int, int, int]:
    """`connect` ignores the interface in a resolver's `fe80::1%eth0` unless it is given apart."""
    if "%" not in endpoint[0]:
        return endpoint
    address, _, interface = endpoint[0].partition("%")
    index = int(interface) if interface.isdecimal() else socket.if_nametoindex(interface)
    return address, endpoint[1], 0, index


def _turn_away(queries: list[Query]) -> None:
    for query in queries:
        query.settle(KNOWN_SILENT)


async def _exchange(endpoint: Endpoint, message: bytes) -> bytes:
    reader, writer = await asyncio.open_connection(*endpoint)
    try:
        writer.write(len(message).to_bytes(2) + message)
        return await reader.readexactly(int.from_bytes(await reader.readexactly(2)))
    finally:
        writer.transport.abort()


def _parse(query: Query, message: bytes) -> Reply | str:
    try:
        return wire.parse_reply(query.question, message, skim=query.hasty)
    except wire.MalformedReplyError:
        return "sent a malformed reply"


def _describe(error: OSError) -> str:
    if shortages.note(error):
        return "was not asked: too many files are open here, or memory is short"
    return "refused the connection" if error.errno == errno.ECONNREFUSED else NO_ROUTE


def _random_ids() -> Iterator[bytes]:
    while True:
        block = os.urandom(1024)
        yield from (block[start : start + 2] for start in range(0, len(block), 2))
