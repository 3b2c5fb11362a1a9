"""Which connections are worth asking for a zone. Name servers tell most of it without any request."""

from collections.abc import Sequence

from domainproof.connections.registry import DnsConnection
from domainproof.settings import ScriptSettings
from domainproof_providers.detection import Detection, describe

SCRIPT = "script"  # the provider id of the operator's own script


def likely_connections(
    connections: Sequence[DnsConnection], detection: Detection | None, script: ScriptSettings, zone: str
) -> list[DnsConnection]:
    """Those of the detected provider; for unknown name servers, the self-hosted ones; then the script."""
    named = detection.adapters if detection else ()
    likely = [each for provider in named for each in connections if each.provider == provider]
    if not detection or detection.mixed:
        likely += [each for each in _accounts(connections) if not (describe(each.provider) or each in likely)]
    return likely + [
        each for each in connections if each.provider == SCRIPT and script.allows(each.org_id, zone)
    ]


def unlikely_connections(
    connections: Sequence[DnsConnection], detection: Detection | None, likely: Sequence[DnsConnection]
) -> list[DnsConnection]:
    """The others that could serve it unseen: behind vanity name servers, or as a hidden primary."""
    return [
        each
        for each in _accounts(connections)
        if each not in likely and not (detection and describe(each.provider))
    ]


def _accounts(connections: Sequence[DnsConnection]) -> list[DnsConnection]:
    return [each for each in connections if each.provider != SCRIPT]
