"""Brings a database to this release's schema."""

import time
from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from domainproof.errors import SettingsError, UnavailableError
from domainproof.store.database import Database
from domainproof.store.engines import LOCK_WAIT_SECONDS
from domainproof.text import quoted

MIGRATIONS = Path(__file__).with_name("migrations")
_ADVISORY_LOCK = 0x646F6D70726F6F66  # any number that is ours alone


def known_revisions() -> list[str]:
    """Oldest first. Read from file names, because importing Alembic would slow every command."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(tx: Connection) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    revision: str | None = tx.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def migrate(db: Database) -> None:
    """Safe to call from many processes at once. Raises SettingsError for a newer schema."""
    if db.is_sqlite:
        _use_write_ahead_log(db)
    with db.transaction(write=False) as tx:
        if is_current(tx):
            return
    with db.transaction() as tx:
        lock_installation(tx)
        if not is_current(tx):
            upgrade(tx, "head")


def upgrade(tx: Connection, revision: str) -> None:
    from alembic import command, config

    alembic = config.Config(attributes={"connection": tx})
    alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(alembic, revision)


def lock_installation(tx: Connection) -> None:
    """Keep other processes out of set-up until `tx` ends. On SQLite, writing already does."""
    if tx.dialect.name == "postgresql":
        tx.execute(text("SET LOCAL lock_timeout = '10min'"))
        tx.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))


def is_current(tx: Connection) -> bool:
    """Raises SettingsError for a newer schema."""
    revision, known = stored_revision(tx), known_revisions()
    if revision and revision not in known:
        raise SettingsError(
            f"The database was made by a newer release of domainproof (schema {quoted(revision)}; "
            f"this release knows up to {known[-1]}). Upgrade domainproof, or restore an older backup."
        )
    return revision == known[-1]


def _use_write_ahead_log(db: Database) -> None:
    """When two processes switch a new database at once, SQLite fails one without waiting."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            with db.connection() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except UnavailableError as error:
            if "locked" not in error.message or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
