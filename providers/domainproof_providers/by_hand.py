"""For a provider that has no adapter: why not, and how a person adds the record there."""

from typing import NamedTuple

from domainproof_providers.detection import KnownProvider, describe
from domainproof_providers.installed import provider_ids

_REASONS = {
    "whole_zone": "its API can only replace the whole zone, mail settings included, so one slip or one edit "
    "at the same moment would delete other records",
    "no_api": "we know of no API through which its customers can change DNS records",
    None: "there is no adapter for it yet",
}


class ByHand(NamedTuple):
    reason: str
    steps: tuple[str, ...]


def by_hand(provider_id: str, zone: str = "the domain", name: str | None = None) -> ByHand | None:
    """None if the provider has an adapter, or is unknown. `name` is the record's, in its console's form."""
    provider = describe(provider_id)
    if provider is None or provider_id in provider_ids():
        return None
    reason = f"We cannot add the record at {provider.display_name} for you: {_REASONS[provider.obstacle]}."
    return ByHand(reason, _steps(provider, zone, name))


def _steps(provider: KnownProvider, zone: str, name: str | None) -> tuple[str, ...]:
    menu = f": {provider.dns_menu}" if provider.dns_menu else ""
    console = provider.console_url or provider.display_name
    form = "in full" if provider.record_name == "full" else "without the domain at its end"
    name = f"{name} and nothing more" if name else f"the record's name, {form}"
    return (
        f"Sign in at {console} and open the DNS records of {zone}{menu}.",
        "Add a new record of the type TXT. Leave the other records as they are.",
        f"Under {provider.name_field or 'Name or Host'}, enter {name}.",
        "Paste the value without quotes, keep the TTL that is offered, and save.",
    )
