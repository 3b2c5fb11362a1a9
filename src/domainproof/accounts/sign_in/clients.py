"""Tells the clients that sign in apart."""

import ipaddress


def client_network(address: str) -> str:
    """An IPv4 address, or the /64 of an IPv6 one, since one subscriber holds all of that."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
