"""Lets the servers exit with status 0 when they are stopped during start-up. Keep the imports few."""

import os
import signal


def runs_until_stopped(arguments: list[str]) -> bool:
    """Find the command without Typer, which is slow to import. Only `--config` takes a value before it."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--config":
            next(remaining, None)
        elif not argument.startswith("-"):
            return argument in ("serve", "vantage", "demo")
    return False


def exit_on_stop_signal() -> None:
    """Exit at once, because a migration's thread cannot be interrupted and may wait minutes for a lock.

    That is safe: no work has been leased yet, a migration is one transaction, and the key file is
    renamed into place. The running daemon replaces these handlers by its orderly shutdown.
    """
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
