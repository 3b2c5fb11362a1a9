"""Tells a site's queue whose work is waiting, and tells the worker which work only waits or gives way."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass


class GaveWayError(Exception):
    """Ends a check that has stored nothing. Its worker puts it behind its owner's other due work."""


@dataclass(slots=True)
class Turns:
    """Shared by all tasks of one check."""

    owner: str  # sites serve their waiting owners in rotation
    should_give_way: Callable[[], bool] | None = None
    awaited: int = 0
    held: int = 0

    @property
    def is_only_waiting(self) -> bool:
        return self.awaited > 0 and not self.held


TURNS: ContextVar[Turns] = ContextVar("turns")


def current_turns() -> Turns:
    """Work outside any lane has no owner, and nobody counts its turns."""
    return TURNS.get(None) or Turns("")


def give_way() -> None:
    """Call before work that is slow and can wait. Raises GaveWayError if other checks should go first."""
    if (should := current_turns().should_give_way) and should():
        raise GaveWayError
