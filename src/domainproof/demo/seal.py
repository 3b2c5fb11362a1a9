"""Keeps the process on loopback. Checks stay there anyway, but a visitor may try a vendor or a webhook."""

import errno
import os
import sys
from ipaddress import ip_address
from typing import Any


def seal_process() -> None:
    """Cannot be undone."""
    os.environ["no_proxy"] = "*"  # a proxy on loopback would carry requests out
    sys.addaudithook(refuse_outside)


def refuse_outside(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook: raising here stops the call before it reaches the system."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if not _is_loopback(os.fsdecode(host or "")):
        raise OSError(errno.ENETUNREACH, "The demo contacts nothing outside this machine")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False
