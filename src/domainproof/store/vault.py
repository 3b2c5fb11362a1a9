"""Encrypts secrets with AES-GCM, each bound to its table, column and row."""

import base64
import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Column, Connection, insert, select, update

from domainproof.errors import SettingsError
from domainproof.store.database import Database
from domainproof.store.migrate import lock_installation
from domainproof.store.tables.columns import metadata
from domainproof.store.tables.installation import installation

_KEY_BYTES, _KEY_ID_BYTES, _NONCE_BYTES = 32, 8, 12
_IS_KEY_ID = installation.c.name == "key_id"


class Vault:
    """The key file holds one key a line: the current one, then retired ones, which old backups need."""

    def __init__(self, key_file: Path) -> None:
        self.key_file = key_file

    def seal(self, column: Column[Any], row_id: str, secret: str) -> bytes:
        key_id, key = next(iter(self._keys().items()))
        nonce = os.urandom(_NONCE_BYTES)
        return key_id + nonce + AESGCM(key).encrypt(nonce, secret.encode(), _binding(column, row_id))

    def unseal(self, column: Column[Any], row_id: str, sealed: bytes) -> str:
        """Raises SettingsError if the key is wrong, or the value was altered or copied from another row."""
        key_id, rest = sealed[:_KEY_ID_BYTES], sealed[_KEY_ID_BYTES:]
        try:
            cipher = AESGCM(self._keys()[key_id])
            return cipher.decrypt(rest[:_NONCE_BYTES], rest[_NONCE_BYTES:], _binding(column, row_id)).decode()
        except (KeyError, ValueError, InvalidTag):
            raise SettingsError(f"The key in {self.key_file} does not open {column} of {row_id}.") from None

    def attach(self, db: Database) -> None:
        """Make the key for a new database; insist on the right one for any other."""
        with db.transaction(write=False) as tx:
            key_id = stored_key_id(tx)
        if key_id is None:
            with db.transaction() as tx:
                lock_installation(tx)
                key_id = stored_key_id(tx) or self._adopt(tx)
        self.require_key(key_id)

    def require_key(self, key_id: str) -> None:
        if bytes.fromhex(key_id) not in self._keys():
            raise SettingsError(
                f"The key in {self.key_file} does not match the database. "
                "Put back the key file that the database was made with, or point key_file at it."
            )

    def rotate(self, tx: Connection) -> int:
        """Re-encrypt every secret under a new key and count them. A crash at any point loses nothing."""
        lock_installation(tx)
        key_id = self._add_key(list(self._keys().values()))
        tx.execute(update(installation).where(_IS_KEY_ID).values(value=key_id))
        sealed = [c for table in metadata.tables.values() for c in table.columns if c.info.get("sealed")]
        return sum(self._reseal(tx, column) for column in sealed)

    def _reseal(self, tx: Connection, column: Column[Any]) -> int:
        table = column.table
        rows = tx.execute(select(table.c.id, column).where(column.is_not(None)).with_for_update()).all()
        for row_id, value in rows:
            resealed = self.seal(column, row_id, self.unseal(column, row_id, value))
            tx.execute(update(table).where(table.c.id == row_id).values({column: resealed}))
        return len(rows)

    def _adopt(self, tx: Connection) -> str:
        key_id = next(iter(self._keys())).hex() if self.key_file.exists() else self._add_key([])
        tx.execute(insert(installation).values(name="key_id", value=key_id))
        return key_id

    def _keys(self) -> dict[bytes, bytes]:
        """Read each time, so that a running daemon follows a rotation."""
        try:
            keys = [base64.b64decode(line, validate=True) for line in self.key_file.read_bytes().split()]
        except OSError as error:
            raise SettingsError(
                f"Cannot read the key file {self.key_file}: {error.strerror}. "
                "Stored secrets depend on it: put it back, or point key_file at it."
            ) from None
        except ValueError:
            keys = []
        if not keys or any(len(key) != _KEY_BYTES for key in keys):
            raise SettingsError(f"The key file {self.key_file} is damaged: expected 32 bytes in base64.")
        return {_identify(key): key for key in keys}

    def _add_key(self, retired: list[bytes]) -> str:
        key = os.urandom(_KEY_BYTES)
        try:
            _replace_durably(self.key_file, b"".join(base64.b64encode(k) + b"\n" for k in [key, *retired]))
        except OSError as error:
            raise SettingsError(f"Cannot write the key file {self.key_file}: {error.strerror}.") from None
        return _identify(key).hex()


def stored_key_id(tx: Connection) -> str | None:
    key_id: str | None = tx.scalar(select(installation.c.value).where(_IS_KEY_ID))
    return key_id


def _identify(key: bytes) -> bytes:
    return hashlib.sha256(b"domainproof key id" + key).digest()[:_KEY_ID_BYTES]


def _binding(column: Column[Any], row_id: str) -> bytes:
    return f"{column.table.name}.{column.name}/{row_id}".encode()


def _replace_durably(path: Path, content: bytes) -> None:
    """The key must be on disk before the database commits to it."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
