"""The doctor's check of our way out to web servers."""

import asyncio
from time import monotonic

from domainproof.errors import SettingsError
from domainproof.maintenance.diagnosis import Diagnosis, failed, ok, skipped, warning
from domainproof.net.network import Network
from domainproof.text import listed

_PORTS = (80, 443)


async def check_web_ports(network: Network) -> list[Diagnosis]:
    tests = [
        network.self_test.can_connect(monotonic(), port, ipv6=v6) for port in _PORTS for v6 in (False, True)
    ]
    results = await asyncio.gather(*tests)
    by_ipv4, by_ipv6 = results[0::2], results[1::2]
    if all(result is None for result in results):
        return [skipped("No host in network.reference_hosts has an address that we may dial.")]
    hosts = listed(network.settings.reference_hosts, "or")
    closed = [str(port) for port, *ways in zip(_PORTS, by_ipv4, by_ipv6, strict=True) if not any(ways)]
    if closed:
        return [
            failed(
                SettingsError(f"We cannot connect to {hosts} on port {listed(closed, 'or')}."),
                "Allow outbound TCP to ports 80 and 443, or name hosts that we may reach in "
                "network.reference_hosts. Until then files and meta tags cannot be confirmed.",
            )
        ]
    return [
        warning(
            f"We cannot connect to {hosts} by {family}, so hosts that have only {family} cannot be checked.",
            f"Give this machine a route for {family}, if any of your hosts needs it.",
        )
        for family, reached in (("IPv4", by_ipv4), ("IPv6", by_ipv6))
        if False in reached
    ] or [ok("Outgoing connections to ports 80 and 443 work.")]
