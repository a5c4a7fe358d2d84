"""A SQLite file.

It keeps the rollback journal: with a write-ahead log, reading would need a writable folder, and a
copy of the file alone could lack results.
"""

import contextlib
import fcntl
import os
import sqlite3
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from selftrust.errors import InputError

_BUSY_SECONDS = 2.0
"""SQLite's own wait is deaf to Ctrl-C, so it is short and is repeated."""


class SQLite:
    shared = False

    def __init__(self, path: Path, *, create: bool) -> None:
        self.name = str(path)
        self._path = Path(os.path.realpath(path))
        if os.path.isdir(path):
            raise InputError(f"{path} is a folder; --db takes the database's file")
        if not create and not os.path.exists(path):
            raise InputError(f"there is no database {path}; run a campaign first, or give --db")
        if not os.path.isdir(self._path.parent):
            raise InputError(f"cannot create {path}: there is no folder {path.parent}")
        # With "rw", a file that cannot be written is opened for reading.
        self._uri = f"{self._path.as_uri()}?mode={'rwc' if create else 'rw'}"
        self._locks: dict[int, int] = {}
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._uri, _BUSY_SECONDS, isolation_level=None, uri=True)
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    def begin(self, connection: Connection, *, write: bool) -> None:
        connection.exec_driver_sql("BEGIN EXCLUSIVE" if write else "BEGIN")

    def passes(self, error: DBAPIError, *, was_open: bool) -> bool:
        return getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY

    def lock(self, connection: Connection, campaign: int) -> bool:
        path = self._lock_file(campaign)
        try:
            # The file may be another user's. NFS, though, locks only what is open for writing.
            theirs = path.exists() and not os.access(path, os.W_OK)
            descriptor = os.open(path, os.O_RDONLY if theirs else os.O_RDWR | os.O_CREAT, 0o666)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Its last holder may have removed it since it was opened.
                if not os.path.samestat(os.fstat(descriptor), os.stat(path)):
                    raise FileNotFoundError
            except OSError:
                os.close(descriptor)
                raise
        except (BlockingIOError, FileNotFoundError):
            return False
        except OSError as error:
            raise InputError(f"cannot lock {path}: {error.strerror}") from None
        self._locks[campaign] = descriptor
        return True

    def unlock(self, connection: Connection | None, campaign: int) -> None:
        if campaign in self._locks:
            with contextlib.suppress(OSError):
                self._lock_file(campaign).unlink()
            os.close(self._locks.pop(campaign))

    def is_locked(self, connection: Connection, campaign: int) -> bool:
        try:
            with open(self._lock_file(campaign), "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def _lock_file(self, campaign: int) -> Path:
        return self._path.with_name(f"{self._path.name}-{campaign}.lock")
