"""Decides which slow work goes behind its group's backlog, so that quick work is not kept waiting."""

from collections.abc import Callable, Iterable
from functools import partial
from time import monotonic

_LATEST_SECONDS = 1  # after its start: work that has waited longer would lose too much by starting again


class GivingWay:
    """A row gives way once, and is then done whatever it takes. Each process keeps its own count."""

    def __init__(self) -> None:
        self.has_backlog = False  # the worker's last step left rows waiting
        self._put_back: set[str] = set()  # ids of rows

    def note_put_back(self, row_ids: Iterable[str]) -> None:
        self._put_back.update(row_ids)

    def note_start(self, row_id: str) -> Callable[[], bool] | None:
        """Return the test of whether this row's work should give way, unless it already has."""
        if row_id in self._put_back:
            self._put_back.remove(row_id)
            return None
        return partial(self._should, monotonic() + _LATEST_SECONDS)

    def note_empty_queue(self) -> None:
        """Other workers have taken whatever we put back."""
        self._put_back.clear()

    def _should(self, until: float) -> bool:
        return self.has_backlog and monotonic() < until
