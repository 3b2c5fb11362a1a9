"""Bounds a whole series of queries, which slow name servers could otherwise stretch over many minutes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from domainproof.net.errors import NetworkError
from domainproof.settings.model import NetworkSettings

_MAX_TIMEOUTS = 15  # in units of network.dns_timeout


@asynccontextmanager
async def time_limit(settings: NetworkSettings, name: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(settings.dns_timeout.total_seconds() * _MAX_TIMEOUTS):
            yield
    except TimeoutError:
        raise NetworkError(
            "nameservers_unreachable",
            f"The name servers on the way to {name} were too slow for the check to finish. If this lasts, "
            "tell the DNS provider.",
        ) from None
