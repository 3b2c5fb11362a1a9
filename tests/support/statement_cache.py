"""Compiles each SQL statement once in a test process, and not again for the database of each test."""

from sqlalchemy.util import LRUCache


class SharedStatements:
    """For the option `compiled_cache`. SQLAlchemy's keys begin with the engine's own dialect."""

    def __init__(self):
        self._compiled = LRUCache(3000)

    def get(self, key):
        return self._compiled.get(_shared(key))

    def __setitem__(self, key, compiled):
        self._compiled[_shared(key)] = compiled


def _shared(key):
    dialect, *statement = key
    return dialect.name, *statement
