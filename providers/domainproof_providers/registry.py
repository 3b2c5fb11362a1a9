"""Loads providers. Each is imported only when it is asked for, and one that fails harms no other."""

from domainproof_providers.descriptor import Provider
from domainproof_providers.errors import UnknownProviderError, quotable
from domainproof_providers.installed import ENTRY_POINT_GROUP, loaders, provider_ids

__all__ = ["ENTRY_POINT_GROUP", "all_providers", "broken_providers", "get_provider", "provider_ids"]


def get_provider(provider_id: str) -> Provider:
    """Raises UnknownProviderError, which lists the choices or says why a plug-in failed to load."""
    if provider_id not in loaders():
        choices = ", ".join(provider_ids())
        raise UnknownProviderError(
            f'There is no DNS provider "{quotable(provider_id, limit=40)}". Use one of: {choices}.'
        )
    try:
        provider = loaders()[provider_id]()
    except (Exception, SystemExit) as error:  # a plug-in's import can raise anything
        cause = quotable(f"{type(error).__name__}: {error}")
        raise UnknownProviderError(f"The provider {provider_id} failed to load: {cause}") from error
    if not isinstance(provider, Provider) or provider.id != provider_id:
        raise UnknownProviderError(
            f"The provider {provider_id} failed to load: it is not a Provider with that id."
        )
    return provider


def all_providers() -> list[Provider]:
    """Every provider that loads, sorted by id."""
    return _load_all()[0]


def broken_providers() -> dict[str, str]:
    """Why each of the others does not, by id."""
    return _load_all()[1]


def _load_all() -> tuple[list[Provider], dict[str, str]]:
    loaded, broken = [], {}
    for provider_id in provider_ids():
        try:
            loaded.append(get_provider(provider_id))
        except UnknownProviderError as error:
            broken[provider_id] = error.message
    return loaded, broken
