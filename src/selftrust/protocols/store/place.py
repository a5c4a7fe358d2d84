"""Where a party's store is. Finding out that there is none takes one look at the disk."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from selftrust.disk import StrPath
from selftrust.errors import UsageError
from selftrust.net import Identity

DATABASE = "material.sqlite"
JOURNAL = f"{DATABASE}-journal"


@dataclass(frozen=True)
class StorePlace:
    folder: Path
    party: Path | None = None
    """The folder of the party's key."""
    chosen: bool = False
    """Whether the user has named it."""
    flag: str = "--store"
    making: bool = False
    """Whether the session adds to the store, which it creates if need be."""

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.folder / DATABASE)


def discard_command(folder: Path, flag: str = "--discard") -> str:
    """For a message. It names the folder, as it would otherwise erase the default store."""
    store = shlex.quote(str(folder))
    return f"`selftrust preprocess --party DIR --roster FILE {flag} --store {store}`"


def find_store(
    identity: Identity,
    party: StrPath,
    store: StrPath | None = None,
    no_store: bool = False,
    flag: str = "--store",
) -> StorePlace | None:
    """The place that the options choose; none with `no_store`, or for a user without a home."""
    if no_store:
        if store is not None:
            raise UsageError(f"give {flag} or --no-store, not both")
        return None
    if store is not None:
        if re.match(r"(postgres|sqlite)[\w+]*:/", os.fspath(store)):
            raise UsageError(f"{flag} takes a folder: a database server's files get backed up")
        if os.path.exists(store) and not os.path.isdir(store):
            raise UsageError(f"{store} is a file; {flag} takes a folder")
        # A program may change the working folder.
        return StorePlace(Path(store).absolute(), Path(party).absolute(), True, flag)
    bases = (os.environ.get("XDG_STATE_HOME", ""), os.path.expanduser("~/.local/state"))
    for base in filter(os.path.isabs, bases):
        folder = Path(base, "selftrust", "stores", identity.fingerprint.hex())
        return StorePlace(folder, Path(party).absolute(), False, flag)
    return None
