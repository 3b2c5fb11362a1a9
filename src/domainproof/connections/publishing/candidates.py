"""Which connections are worth asking for a zone. Name servers tell most of it without any request."""

from collections.abc import Sequence

from domainproof.connections.registry import DnsConnection
from domainproof_providers.detection import Detection, describe


def likely_connections(
    connections: Sequence[DnsConnection], detection: Detection | None
) -> list[DnsConnection]:
    """Those of the detected provider; for unknown name servers, the self-hosted ones."""
    named = detection.adapters if detection else ()
    detected = [each for provider in named for each in connections if each.provider == provider]
    if detection and not detection.mixed:
        return detected
    return detected + [
        each for each in connections if describe(each.provider) is None and each not in detected
    ]


def unlikely_connections(
    connections: Sequence[DnsConnection], detection: Detection | None
) -> list[DnsConnection]:
    """The others that could serve it unseen: behind vanity name servers, or as a hidden primary."""
    likely = likely_connections(connections, detection)
    return [
        each for each in connections if each not in likely and not (detection and describe(each.provider))
    ]
