"""The DNS providers that this installation can connect to, and how."""

from typing import Any, NamedTuple

from domainproof.errors import InvalidInputError, SettingsError
from domainproof.settings import OAuthClientSettings, Settings
from domainproof.text import quoted
from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import UnknownProviderError
from domainproof_providers.registry import all_providers, get_provider, provider_ids

UNSUPPORTED = "unsupported_dns_provider"


class OfferedProvider(NamedTuple):
    provider: Provider
    has_oauth_client: bool  # the operator registered one, so the browser flow works

    def to_json(self) -> dict[str, Any]:
        provider = self.provider
        return {
            "provider": provider.id,
            "name": provider.name,
            "supports_oauth": provider.oauth is not None,
            "oauth_ready": self.has_oauth_client,
            "credential_help": provider.credential_help,
            "fields": [
                {
                    "name": field.name,
                    "label": field.label,
                    "help": field.help,
                    "secret": field.secret,
                    "required": field.required,
                    "default": field.default,
                    "choices": list(field.choices),
                    "needed_with_oauth": field.needed_with_oauth,
                }
                for field in provider.fields
            ],
            "unavailable_reason": provider.unavailable_reason,
        }


def list_providers(settings: Settings) -> list[OfferedProvider]:
    """Blocks while it imports every adapter, the first time."""
    return [
        OfferedProvider(each, bool(each.oauth and provider_settings(settings, each.id).client_id))
        for each in all_providers()
    ]


def find_provider(provider_id: str) -> Provider:
    try:
        return get_provider(provider_id)
    except UnknownProviderError as error:
        raise InvalidInputError(error.message, code=UNSUPPORTED) from None


def provider_settings(settings: Settings, provider_id: str) -> OAuthClientSettings:
    return settings.providers.get(provider_id) or OAuthClientSettings()


def check_provider_sections(settings: Settings) -> None:
    """Raises SettingsError for a `[providers.X]` section whose X is no installed provider."""
    for name in settings.providers:
        if name not in provider_ids():
            raise SettingsError(
                f"Unknown settings section {quoted(f'providers.{name}')}. "
                f"The providers are: {', '.join(provider_ids())}."
            )
