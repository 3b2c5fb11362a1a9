"""Keeps printed secrets out of the systemd journal, which many people can read for a long time."""

import os
import socket
import sys

from domainproof.errors import InvalidInputError


def refuse_journal(what: str) -> None:
    """Call before making the secret. `what` starts the error message: "A token"."""
    if _stdout_is_journal():
        raise InvalidInputError(
            f"{what} would be printed into the systemd journal. Run this in a terminal, or send it to a file."
        )


def _stdout_is_journal() -> bool:
    try:
        descriptor = sys.stdout.fileno()
        status = os.fstat(descriptor)
        if os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}":
            return True
        # That variable names only one of the two streams, and sudo drops it.
        with socket.fromfd(descriptor, socket.AF_UNIX, socket.SOCK_STREAM) as stream:
            return "/systemd/journal" in str(stream.getpeername())
    except (OSError, ValueError):
        return False
