"""Runs the app on uvicorn, in the caller's event loop and without touching its signals.

uvicorn has no option to leave signals alone or to limit the wait for a request, so two of its classes are
extended here. Their hooks are undocumented: pyproject.toml bounds the version, and tests cover each one.
"""

import asyncio
import contextlib
import os
import socket
from collections.abc import Iterator
from datetime import timedelta
from typing import Literal

import uvicorn
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from domainproof.errors import SettingsError
from domainproof.settings.model import ServerSettings
from domainproof.settings.values import split_endpoint

HEAD_LIMIT = 64 * 1024
HEAD_DEADLINE = timedelta(seconds=75)  # longer than proxies keep an idle connection, so that they close first
_LINGER = timedelta(seconds=5)
_FINISH_SECONDS, _CLEAN_UP_SECONDS = 4, 2


def listen(settings: ServerSettings, key: Literal["listen", "metrics_listen"] = "listen") -> socket.socket:
    """Raises SettingsError. Connections queue from now on, until `serve_http` takes them."""
    return listen_on(getattr(settings, key), f"server.{key}")


def listen_on(endpoint: str, setting: str) -> socket.socket:
    address, port = split_endpoint(endpoint)
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family, dualstack_ipv6=address == "::")
    except (OSError, ValueError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise SettingsError(
            f"Cannot listen on {endpoint}: {cause}. "
            f"Stop what uses that address, or choose another with {setting}."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve_http(
    app: ASGIApp, listener: socket.socket, settings: ServerSettings, stop: asyncio.Event
) -> None:
    """Serve until `stop` is set. Requests then get 4 seconds, and those cut off get 2 to clean up."""
    config = uvicorn.Config(
        _SocketMiddleware(app),
        http=_Protocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=[str(network) for network in settings.trusted_proxies],
        h11_max_incomplete_event_size=HEAD_LIMIT,
        timeout_keep_alive=HEAD_DEADLINE.seconds,
        timeout_graceful_shutdown=_FINISH_SECONDS,
        reset_contextvars=True,  # or one request's id shows up in the logs of the next
    )
    server = _Server(config, stop)
    await server.serve([listener])
    if cut_off := server.server_state.tasks:
        await asyncio.wait(cut_off, timeout=_CLEAN_UP_SECONDS)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, stop: asyncio.Event) -> None:
        super().__init__(config)
        self._stop = stop

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


class _Protocol(H11Protocol):
    """uvicorn waits for ever for a first request, and for one that comes a byte at a time."""

    _head_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._expect_request()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._head_timer:
            self._head_timer.cancel()

    def _expect_request(self) -> None:
        if self._head_timer:
            self._head_timer.cancel()
        self._head_timer = self.loop.call_later(HEAD_DEADLINE.total_seconds(), self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


class _SocketMiddleware:
    """Wraps the app in what only a real socket needs: lingering after a refusal, and a quiet shutdown."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = _LingeringExchange(scope, receive, send)
        with contextlib.suppress(asyncio.CancelledError):  # at shutdown; uvicorn would log a traceback
            await self._app(scope, exchange.receive, exchange.send)


class _LingeringExchange:
    """After an early refusal, discards the rest of the body for a while.

    Closing on unread data resets the connection, and a client that is still sending never sees the reply.
    """

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        self._has_unread_body = "Transfer-Encoding" in headers or headers.get("Content-Length", "0") != "0"
        self._receive = receive
        self._send = send

    async def receive(self) -> Message:
        message = await self._receive()
        self._has_unread_body = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if self._has_unread_body and message["type"] == "http.response.body" and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LINGER.total_seconds()):
                    while self._has_unread_body:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)
