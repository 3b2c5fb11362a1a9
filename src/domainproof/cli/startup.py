"""Start-up is much of what a cron run costs. Tuning imports and garbage collection saves a third of it."""

import contextlib
import gc
import importlib
import sys
from collections.abc import Iterator

# At the default of 700 new objects, the collector would keep rescanning thousands of checks in flight.
_COLLECTION_THRESHOLDS = (100_000, 10, 10)


@contextlib.contextmanager
def loading_quickly() -> Iterator[None]:
    """Import a command's modules within this."""
    gc.disable()
    try:
        _import_structlog_without_rich()
        yield
    finally:
        gc.freeze()  # modules live to the end, so the collector need never look at them
        gc.set_threshold(*_COLLECTION_THRESHOLDS)
        gc.enable()


def _import_structlog_without_rich() -> None:
    """It would load rich only to offer tracebacks with local variables, which we never print."""
    if "rich" not in sys.modules:
        sys.modules["rich"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("structlog")
        finally:
            del sys.modules["rich"]
