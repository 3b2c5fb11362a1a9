"""Lets slow bulk work go behind the rest while rows are waiting, but only once for each time it falls due."""

from collections.abc import Callable, Iterable


class Backlog:
    def __init__(self) -> None:
        self.exists = False
        self._put_back: set[str] = set()  # ids of rows

    def note_put_back(self, row_ids: Iterable[str]) -> None:
        self._put_back.update(row_ids)

    def note_start(self, row_id: str) -> Callable[[], bool]:
        """Return the test of whether this row's work should give way."""
        if row_id in self._put_back:
            self._put_back.remove(row_id)
            return _never
        return self._exists

    def note_empty(self) -> None:
        """Other workers have taken whatever we put back."""
        self._put_back.clear()

    def _exists(self) -> bool:
        return self.exists


def _never() -> bool:
    return False
