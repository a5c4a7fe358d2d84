"""Results in a SQLite file, with a lock file beside it for each running campaign."""

import contextlib
import fcntl
import os
from pathlib import Path

from sqlalchemy import Connection

from selftrust.database.sqlite import SQLiteFile
from selftrust.errors import InputError


class SQLite(SQLiteFile):
    def __init__(self, path: Path, *, create: bool) -> None:
        super().__init__(path, create=create)
        if os.path.isdir(path):
            raise InputError(f"{path} is a folder; --db takes the database's file")
        if not create and not os.path.exists(path):
            raise InputError(f"there is no database {path}; run a campaign first, or give --db")
        if not os.path.isdir(self.path.parent):
            raise InputError(f"cannot create {path}: there is no folder {path.parent}")
        self._locks: dict[int, int] = {}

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
        return self.path.with_name(f"{self.path.name}-{campaign}.lock")
