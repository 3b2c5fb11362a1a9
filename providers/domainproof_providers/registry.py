"""Finding providers: the modules of `vendors`, and other packages' entry points.

A provider's module is imported only when it is asked for, and one that fails to load harms no other.
"""

import pkgutil
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from domainproof_providers import vendors
from domainproof_providers.errors import UnknownProviderError, quotable

if TYPE_CHECKING:
    from domainproof_providers.descriptor import Provider

ENTRY_POINT_GROUP = "domainproof.providers"


@cache
def _loaders() -> dict[str, Callable[[], object]]:
    from importlib.metadata import entry_points  # slow to import, and detection seldom needs it

    plugins = {entry.name: entry.load for entry in entry_points(group=ENTRY_POINT_GROUP)}
    built_in = {
        module.name: partial(pkgutil.resolve_name, f"{vendors.__name__}.{module.name}:PROVIDER")
        for module in pkgutil.iter_modules(vendors.__path__)
    }
    # Ours win, so that installing a package never diverts stored credentials.
    return {**plugins, **built_in}


def provider_ids() -> list[str]:
    """The id of every installed provider, sorted. None of them is imported."""
    return sorted(_loaders())


def get_provider(provider_id: str) -> "Provider":
    """Raises UnknownProviderError, which lists the choices or says why a plug-in failed to load."""
    from domainproof_providers.descriptor import Provider

    if provider_id not in _loaders():
        choices = ", ".join(provider_ids())
        raise UnknownProviderError(
            f'There is no DNS provider "{quotable(provider_id, limit=40)}". Use one of: {choices}.'
        )
    try:
        provider = _loaders()[provider_id]()
    except (Exception, SystemExit) as error:  # a plug-in's import can raise anything
        cause = quotable(f"{type(error).__name__}: {error}")
        raise UnknownProviderError(f"The provider {provider_id} failed to load: {cause}") from error
    if not isinstance(provider, Provider) or provider.id != provider_id:
        raise UnknownProviderError(
            f"The provider {provider_id} failed to load: it is not a Provider with that id."
        )
    return provider


def all_providers() -> list["Provider"]:
    """Every provider that loads, sorted by id."""
    return _load_all()[0]


def broken_providers() -> dict[str, str]:
    """Why each of the others does not, by id."""
    return _load_all()[1]


def _load_all() -> tuple[list["Provider"], dict[str, str]]:
    loaded, broken = [], {}
    for provider_id in provider_ids():
        try:
            loaded.append(get_provider(provider_id))
        except UnknownProviderError as error:
            broken[provider_id] = error.message
    return loaded, broken
