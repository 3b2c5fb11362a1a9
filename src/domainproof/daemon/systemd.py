"""sd_notify: tells systemd that we are ready, alive or stopping. Does nothing outside systemd."""

import contextlib
import os
import socket


def notify(*states: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET", "")
    if not address.startswith(("/", "@")):
        return
    if address.startswith("@"):
        address = f"\0{address[1:]}"
    # A notification that cannot be sent at once must not stall the loop; the next one follows soon.
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, contextlib.suppress(OSError):
        channel.sendto("\n".join(states).encode(), socket.MSG_DONTWAIT, address)


def wants_watchdog() -> bool:
    own_pid = str(os.getpid())
    return "WATCHDOG_USEC" in os.environ and os.environ.get("WATCHDOG_PID", own_pid) == own_pid
