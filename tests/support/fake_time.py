"""A wall clock for other processes, which a test can set while they run."""

from pathlib import Path

import pytest


class FakeTime:
    """Processes that get `env` see the real time plus `offset`. Their monotonic clock stays true."""

    def __init__(self, file):
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if library is None:
            pytest.skip("faketime is not installed")
        self._file = file
        self.env = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",  # with it, Python's threads starve one another
            "NO_FAKE_STAT": "1",
        }
        self.set(0)

    def set(self, seconds):
        self.offset = seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{seconds:+.0f}\n")
        draft.chmod(0o644)  # PostgreSQL runs as another user
        draft.replace(self._file)


def clean_up_after(pid):
    """libfaketime leaves these behind when its process is killed, and fails if the id comes up again."""
    for name in (f"faketime_shm_{pid}", f"sem.faketime_sem_{pid}"):
        Path("/dev/shm", name).unlink(missing_ok=True)
