from ipaddress import IPv4Address, IPv6Address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domainproof.net.guard import AddressGuard

GUARD = AddressGuard()


@pytest.mark.parametrize(
    "address",
    [
        "1.1.1.1",
        "100.63.255.255",
        "100.128.0.0",
        "172.32.0.0",
        "223.255.255.255",
        "2606:4700::1",
        "2001:200::1",
    ],
)
def test_permits_public_addresses(address):
    assert GUARD.permits(address)


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.0.0.1", "100.64.0.1", "127.0.0.1", "169.254.0.1", "172.31.255.255", "192.168.0.1"),
        *("192.0.0.9", "198.19.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fec0::1", "fd00::1", "ff0e::1", "2001:db8::1", "100::1"),
        *("::1.1.1.1", "::ffff:0:10.0.0.1", "64:ff9b:1::1", "2001:0:101:101::1", "2606:4700::1%lo"),
        *("", "localhost", "2130706433", "0x7f.1", "1.1.1", "01.1.1.1", " 1.1.1.1"),
    ],
)
def test_refuses_everything_else(address):
    assert not GUARD.permits(address)


@given(st.ip_addresses(v=4))
def test_a_wrapped_address_is_judged_like_the_one_inside(inner: IPv4Address):
    sixtofour = IPv6Address(b"\x20\x02" + inner.packed + bytes(10))
    for wrapped in (f"::ffff:{inner}", f"64:ff9b::{inner}", str(sixtofour)):
        assert GUARD.permits(wrapped) == GUARD.permits(str(inner))


def test_opens_only_the_allowed_ranges():
    guard = AddressGuard([ip_network("10.1.0.0/16"), ip_network("fd00::/64")])
    assert all(map(guard.permits, ["10.1.2.3", "fd00::1", "1.1.1.1"]))
    assert not any(map(guard.permits, ["10.2.0.1", "fd00:0:0:1::1", "127.0.0.1"]))
