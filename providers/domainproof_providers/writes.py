"""What the adapters for single records and for whole sets share."""

from collections.abc import Iterator
from contextlib import contextmanager

from domainproof_providers.errors import ProviderError, RefusedError, TemporaryError
from domainproof_providers.names import relative

MAX_ATTEMPTS = 5


@contextmanager
def following_up(*, has_written: bool) -> Iterator[None]:
    """After a write every failure is temporary: any other would tell the caller that nothing was written."""
    try:
        yield
    except ProviderError as error:
        if not has_written:
            raise
        raise TemporaryError(error.message, status=error.status) from None


def kept_changing(name: str, vendor: str) -> TemporaryError:
    return TemporaryError(f"Another program keeps changing the TXT records of {name} at {vendor}.")


def beside_cname(name: str) -> RefusedError:
    return RefusedError(f"{name} is a CNAME, so it cannot hold a TXT record as well.")


def strictly_relative(name: str, zone: str, *, apex: str = "") -> str:
    """For vendors that also take full names, and so would write to another name than the one meant."""
    short = relative(name, zone, apex=apex)
    if f".{short}".endswith(f".{zone}"):
        raise RefusedError(f"{name} repeats its zone's name, and the provider would take it for {short}.")
    return short
