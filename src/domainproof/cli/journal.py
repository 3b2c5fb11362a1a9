"""Keeps printed secrets out of the systemd journal, which many people can read for a long time."""

import sys

from domainproof.errors import InvalidInputError
from domainproof.logs import is_journal


def refuse_journal(what: str) -> None:
    """Call before making the secret. `what` starts the error message: "A token"."""
    if is_journal(sys.stdout):
        raise InvalidInputError(
            f"{what} would be printed into the systemd journal. Run this in a terminal, or send it to a file."
        )
