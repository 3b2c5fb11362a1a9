"""Ends a command and all that it started.

Run as a script, it is the command's keeper: a process apart from ours, which ends the command when we
fall silent, as we do when killed or suspended. It must import only the standard library.
"""

import contextlib
import os
import select
import signal
import sys
import time
from pathlib import Path

# Short: the command has lost its permission, and a stopping daemon has little time to give.
GRACE_SECONDS = 2.0


def end_session(leader: int) -> None:
    """Send TERM to the session that `leader` began, and KILL to what is left after the grace. Blocks."""
    _send(leader, signal.SIGTERM)
    _send(leader, signal.SIGCONT)
    deadline = time.monotonic() + GRACE_SECONDS
    while _groups(leader) and time.monotonic() < deadline:
        time.sleep(0.02)
    _send(leader, signal.SIGKILL)


def _send(leader: int, number: int) -> None:
    for group in _groups(leader) | {leader}:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


def _groups(leader: int) -> set[int]:
    """The session's live process groups. Shells and `timeout` make new ones, which only /proc can tell."""
    if not Path("/proc/self/stat").exists():
        try:
            os.killpg(leader, 0)
        except OSError:
            return set()
        return {leader}
    groups = set()
    for process in Path("/proc").iterdir():
        with contextlib.suppress(OSError, ValueError):
            if process.name.isdigit() and os.getsid(int(process.name)) == leader:
                state, _, group = (process / "stat").read_bytes().rpartition(b")")[2].split()[:3]
                if state != b"Z":
                    groups.add(int(group))
    return groups


def _keep(patience: float) -> None:
    """Standard input brings the leader's id on a line, and then a byte now and again."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    if first := os.read(0, 64):
        while select.select([0], [], [], patience)[0] and os.read(0, 64):
            pass
        end_session(int(first.split()[0]))


if __name__ == "__main__":
    _keep(float(sys.argv[1]))
