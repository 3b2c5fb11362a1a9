import socket

import pytest
import structlog


@pytest.fixture
def logged():
    with structlog.testing.capture_logs([structlog.contextvars.merge_contextvars]) as entries:
        yield entries


@pytest.fixture
def sealed_network(monkeypatch, dns, web):
    """Whatever a route is told to contact, it can reach only this test's own servers."""
    own_ports = {dns.port, web.ports.http, web.ports.https}

    def only_to_our_servers(send):
        def guarded(self, *arguments):
            host, port, *_ = arguments[-1]
            is_reply = self.getsockname()[1] in own_ports
            if not (str(host).startswith("127.") and (port in own_ports or is_reply)):
                raise ConnectionRefusedError(f"{host} is outside this test")
            return send(self, *arguments)

        return guarded

    def numeric_only(host, port, family=0, type=0, proto=0, flags=0, look_up=socket.getaddrinfo):
        return look_up(host, port, family, type, proto, flags | socket.AI_NUMERICHOST)

    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, only_to_our_servers(getattr(socket.socket, name)))
    monkeypatch.setattr(socket, "getaddrinfo", numeric_only)
