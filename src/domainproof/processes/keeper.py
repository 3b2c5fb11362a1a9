"""Ends a command and all that it started.

Run as a script, it is the command's keeper: a process apart from ours, which ends the command when our
heartbeat stops because we were killed or suspended. It must import only the standard library.
"""

import contextlib
import os
import select
import signal
import sys
import time
from pathlib import Path
from typing import NamedTuple

# Short: the command has lost its permission, and a stopping daemon has little time to give.
GRACE_SECONDS = 2.0
_PROC = Path("/proc")


class _Process(NamedTuple):
    parent: int
    group: int
    session: int


def end_session(leader: int) -> None:
    """Send TERM to the session that `leader` began, and KILL to what is left after the grace. Blocks."""
    sessions = {leader}
    _send(_groups(sessions) | {leader}, signal.SIGTERM, signal.SIGCONT)
    deadline = time.monotonic() + GRACE_SECONDS
    while (left := _groups(sessions)) and time.monotonic() < deadline:
        time.sleep(0.02)
    _send(left | {leader}, signal.SIGKILL)


def _send(groups: set[int], *numbers: int) -> None:
    for number in numbers:
        for group in groups:
            with contextlib.suppress(OSError):
                os.killpg(group, number)


def _groups(sessions: set[int]) -> set[int]:
    """The live process groups of these sessions. Shells and `timeout` put their children in new groups.

    Sessions that children have started are added to `sessions`, to be found again once the parent is dead.
    Without /proc, processes cannot be listed, and only each session's first group is known.
    """
    if not (live := _live_processes()):
        return set(filter(_has_members, sessions))
    while True:
        ours = {pid for pid, process in live.items() if process.session in sessions}
        begun = {process.session for process in live.values() if process.parent in ours} - sessions
        if not begun:
            return {live[pid].group for pid in ours}
        sessions |= begun


def _live_processes() -> dict[int, _Process]:
    """Empty if /proc is missing, unreadable, or that of another PID namespace, whose ids are not ours."""
    try:
        is_ours = (_PROC / "self").readlink().name == str(os.getpid())
        folders = list(_PROC.iterdir()) if is_ours else []
    except OSError:
        return {}
    live = {}
    for folder in folders:
        with contextlib.suppress(OSError, ValueError):  # it has just exited, or is no process
            pid = int(folder.name)
            state, parent, group, session = (folder / "stat").read_bytes().rpartition(b")")[2].split()[:4]
            if state != b"Z":
                live[pid] = _Process(int(parent), int(group), int(session))
    return live


def _has_members(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except OSError:
        return False
    return True


def _keep(silence_seconds: float) -> None:
    """Standard input brings the leader's process id on a line, and then a byte for each heartbeat."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    if first := os.read(0, 64):
        while select.select([0], [], [], silence_seconds)[0] and os.read(0, 64):
            pass
        end_session(int(first.split()[0]))


if __name__ == "__main__":
    _keep(float(sys.argv[1]))
