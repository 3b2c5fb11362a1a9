"""The ports that hosts are dialled on."""

from typing import NamedTuple


class Ports(NamedTuple):
    """Only tests and the demo change these, so that their servers need no privileges."""

    dns: int = 53
    http: int = 80
    https: int = 443


STANDARD_PORTS = Ports()
