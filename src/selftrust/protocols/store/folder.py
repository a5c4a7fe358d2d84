"""A store's folder: private, marked against backups, and used by one process at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selftrust.errors import UsageError
from selftrust.protocols.store.place import DATABASE, JOURNAL, StorePlace

_TAG = "CACHEDIR.TAG"
_TAG_TEXT = """Signature: 8a477f597d28d172789f06886806bc55
# This folder holds selftrust's stored material. Never back it up, copy it or restore it:
# material that is used twice gives away secrets.
"""
_LOCK = "lock"
# A journal can outlive a removed database. SQLite drops it when it finds the new one empty.
_OWN_FILES = {_TAG, _LOCK, JOURNAL, "lost+found"}


def make_folder(place: StorePlace) -> None:
    """Make what is missing of it. Each step may be the last before a kill."""
    folder = place.folder
    if place.party is not None and folder.resolve().is_relative_to(place.party.resolve()):
        raise UsageError(
            f"the store {folder} would be inside the party's folder, which gets backed up; "
            f"give {place.flag} a folder elsewhere"
        )
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The tag would keep other files out of backups too.
        if not place.exists and not set(os.listdir(folder)) <= _OWN_FILES:
            raise UsageError(f"{folder} holds other files; give {place.flag} a folder of its own")
        folder.chmod(0o700)
        if not (folder / _TAG).exists() or not (folder / _TAG).stat().st_size:
            (folder / _TAG).write_text(_TAG_TEXT)
        if not place.exists:
            (folder / DATABASE).touch(0o600)
    except OSError as error:
        raise UsageError(f"cannot make the store {folder}: {error.strerror}") from None


@contextmanager
def locked(folder: Path, cure: str) -> Iterator[None]:
    """Refuse if another session holds the store. The lock ends with its process."""
    try:
        descriptor = os.open(folder / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(descriptor)
            raise
    except BlockingIOError:
        raise UsageError(f"the store {folder} is in use by another run; {cure}") from None
    except OSError as error:
        raise UsageError(f"cannot lock the store {folder}: {error.strerror}") from None
    process = os.getpid()
    try:
        yield
    finally:
        # A process that the program has forked shares the lock, and must neither keep nor free it.
        if os.getpid() == process:
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
