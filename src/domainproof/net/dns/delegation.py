"""A zone and the name servers that serve it."""

from typing import NamedTuple


class NameServer(NamedTuple):
    name: str
    addresses: tuple[str, ...]


class Delegation(NamedTuple):
    """Names are lowercase, without the final dot. Addresses still have to pass the guard."""

    zone: str
    servers: tuple[NameServer, ...]
    ttl: int  # seconds for which this may be remembered
    is_remembered: bool = False  # from an earlier check, so it is too old to support a hit
