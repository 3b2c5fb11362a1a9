"""An installation that every user can read, wherever this checkout and its environment are."""

import contextlib
import shutil
import stat
import sysconfig
import tempfile
from pathlib import Path

import domainproof
import domainproof_providers

PACKAGES = [Path(package.__path__[0]) for package in (domainproof, domainproof_providers)]
_LIBRARIES = Path(sysconfig.get_path("purelib"))
_LARGE_TOOLS = shutil.ignore_patterns("playwright", "moto", "mypy", "pip", "botocore")


@contextlib.contextmanager
def readable_installation():
    """Yields the variables that make the program run from a copy. None is made if none is needed."""
    folders = {above for folder in (*PACKAGES, _LIBRARIES) for above in (folder, *folder.parents)}
    if all(folder.stat().st_mode & stat.S_IXOTH for folder in folders):
        yield {}
        return
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(_LIBRARIES, copy, ignore=_LARGE_TOOLS, dirs_exist_ok=True)
        for package in PACKAGES:
            shutil.copytree(package, Path(copy, package.name), dirs_exist_ok=True)
        for path in (Path(copy), *Path(copy).rglob("*")):
            path.chmod(0o755)
        yield {"PYTHONPATH": copy}
