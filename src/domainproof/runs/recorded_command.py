"""What the audit log keeps of a scanner's command line.

Any argument can be a secret, under any option, so only what is known to be none is kept.
"""

import os.path
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from domainproof.text import printable

HIDDEN = "[hidden]"
_MOST_ARGUMENTS = 100
_LONG_OPTION = re.compile(r"--[a-z][a-z-]{0,39}(?==|\Z)|--\Z")
_SHORT_OPTION = re.compile(r"-[A-Za-z]")  # its value may follow at once, as in -pPASSWORD
_SMALL_NUMBER = re.compile(r"[0-9]{1,3}")
_TAKES_SECRET = re.compile(r"^-p$|pass|pw|pin|secret|token|key|auth|cred|cookie", re.IGNORECASE)


def recorded_command(command: Sequence[str]) -> list[str]:
    """The program, the names of options, small numbers, and files that exist, without their folders."""
    kept = [printable(Path(command[0]).name)]
    for previous, argument in pairwise(command[:_MOST_ARGUMENTS]):
        is_secret = previous.startswith("-") and "=" not in previous and _TAKES_SECRET.search(previous)
        kept.append(HIDDEN if is_secret else _recorded(argument))
    return kept + [HIDDEN] * (len(command) > _MOST_ARGUMENTS)


def _recorded(argument: str) -> str:
    if option := _LONG_OPTION.match(argument) or _SHORT_OPTION.match(argument):
        rest = argument[option.end() :]
        return option[0] + (f"={HIDDEN}" if rest.startswith("=") else HIDDEN if rest else "")
    if os.path.isfile(argument):  # noqa: PTH113 (Path.is_file raises for a long text)
        return printable(Path(argument).name)
    return argument if _SMALL_NUMBER.fullmatch(argument) else HIDDEN
