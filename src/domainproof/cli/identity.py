"""Makes `sudo domainproof ...` act as the service's user, so that both can write one database."""

import contextlib
import encodings
import importlib
import os
import pkgutil
import pwd
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import domainproof
import domainproof_providers

# Loaded by name, so no import of ours brings them in.
_LATE_MODULES = ("alembic.command", "alembic.config", "psycopg", "sqlite3")


def become_owner_of(folder: Path, *, for_good: bool = True) -> None:
    """Does nothing unless we are root and the folder is someone else's."""
    if os.geteuid() != 0 or not folder.is_dir():
        return
    owner = folder.stat()
    if owner.st_uid == 0:
        return
    if not _can_read_installation(owner.st_uid):
        _import_everything()
    try:
        account = pwd.getpwuid(owner.st_uid)
        os.initgroups(account.pw_name, owner.st_gid)
        # Libraries look for files such as ~/.postgresql, and fail on root's home.
        os.environ.update(HOME=account.pw_dir, USER=account.pw_name, LOGNAME=account.pw_name)
    except KeyError:
        os.setgroups([])
    os.setgid(owner.st_gid)
    if for_good:
        os.setuid(owner.st_uid)
    else:
        os.seteuid(owner.st_uid)


@contextlib.contextmanager
def as_owner_of(folder: Path) -> Iterator[None]:
    """For a command that must finish a file of root's afterwards."""
    caller = os.geteuid()
    become_owner_of(folder, for_good=False)
    try:
        yield
    finally:
        os.seteuid(caller)


def _can_read_installation(uid: int) -> bool:
    os.seteuid(uid)
    try:
        folders = (sysconfig.get_path("stdlib"), *domainproof.__path__)
        return all(os.access(folder, os.R_OK | os.X_OK, effective_ids=True) for folder in folders)
    finally:
        os.seteuid(0)


def _import_everything() -> None:
    """A Python under /root is out of reach once we are someone else."""
    packages = (domainproof, domainproof_providers, encodings)
    found = [module.name for p in packages for module in pkgutil.walk_packages(p.__path__, f"{p.__name__}.")]
    for name in (*found, *_LATE_MODULES):
        if name != "domainproof.__main__":
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
