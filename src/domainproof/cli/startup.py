"""Start-up is much of what a cron run costs. Tuning imports and garbage collection saves a third of it."""

import gc
import importlib
import sys
from types import ModuleType

# At the default of 700 new objects, the collector would keep rescanning thousands of checks in flight.
_COLLECTION_THRESHOLDS = (100_000, 10, 10)


def prepare_process() -> None:
    """Call before anything large is imported."""
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    # httpx does without its own command line if that fails to load. It would bring click, rich and pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


def import_command(name: str) -> ModuleType:
    gc.disable()
    try:
        _import_structlog_without_rich()
        return importlib.import_module(f"domainproof.cli.commands.{name}")
    finally:
        gc.freeze()  # modules live to the end, so the collector need never look at them
        gc.enable()


def _import_structlog_without_rich() -> None:
    """It would load rich only to offer tracebacks with local variables, which we never print."""
    if "rich" not in sys.modules:
        sys.modules["rich"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("structlog")
        finally:
            del sys.modules["rich"]
