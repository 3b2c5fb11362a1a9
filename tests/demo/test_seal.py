"""The hook is called as a function here, so nothing is dialled."""

import pytest

from domainproof.demo.seal import refuse_outside


def events(host):
    return [
        ("socket.getaddrinfo", (host, 443, 0, 0, 0)),
        ("socket.connect", (None, (host, 443))),
        ("socket.sendto", (None, (host, 53))),
    ]


@pytest.mark.parametrize("host", ["192.0.2.1", "2001:db8::1", "api.example.com", b"api.example.com"])
def test_only_loopback_is_let_through(host):
    for outside, inside in zip(events(host), events("127.53.0.1"), strict=True):
        refuse_outside(*inside)
        with pytest.raises(OSError, match="nothing outside this machine"):
            refuse_outside(*outside)
