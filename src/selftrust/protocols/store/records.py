"""The store's database. Every change is on the disk when its call returns, or is not made."""

import contextlib
import dataclasses
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from selftrust.database.link import Link
from selftrust.database.sqlite import SQLiteFile
from selftrust.database.versioning import make_current
from selftrust.disk import sync_to_disk
from selftrust.errors import InputError
from selftrust.protocols.store.inventory import Inventory, Lot, Span
from selftrust.protocols.store.label import Label
from selftrust.protocols.store.place import DATABASE, JOURNAL, discard_command
from selftrust.protocols.store.schema import ENDED, SCHEMA, State, label, lots, pieces

T = TypeVar("T")
Members = tuple[int, ...]

_PRAGMAS = (
    # Any tool can switch the file to a write-ahead log for good, and spent pieces would linger.
    "journal_mode = DELETE",
    # Removing the journal is the commit, and only this level syncs that too.
    "synchronous = EXTRA",
    "fullfsync = ON",
    "secure_delete = ON",
)
_LOTS_AT_ONCE = 8
"""Erasing needs a journal as large as what it erases."""
_SIGNS_OF_DAMAGE = (
    "database disk image",
    "file is not a",
    "malformed",
    "no such",
    "Could not decode",
)
_SIGNS_OF_NO_ROOM = ("database or disk is full", "disk I/O error")
_SIGNS_OF_NO_ACCESS = ("attempt to write a readonly", "unable to open database file")

_IN_CELL = (
    pieces.c.lot == bindparam("id"),
    pieces.c.start >= bindparam("low"),
    pieces.c.start < bindparam("high"),
)
_READ_CELL = select(pieces.c.start, pieces.c.stop, pieces.c.sealed).where(*_IN_CELL)
_ERASE_CELL = delete(pieces).where(*_IN_CELL)
_LIVE = (
    select(lots.c.members, lots.c.state, lots.c.id, lots.c.kind, pieces.c.start, pieces.c.stop)
    .join_from(pieces, lots)
    .where(lots.c.state.not_in(ENDED))
    .order_by(lots.c.number, pieces.c.start)
)


class Damaged(InputError):
    def __init__(self, folder: Path, how: object, cure: str | None = None) -> None:
        cure = cure or f"{discard_command(folder)} empties it"
        super().__init__(f"the store {folder} is damaged: {how}; {cure}")


class Unwritable(InputError):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"cannot write to the store {folder}: {cause}\n"
            "What it holds is kept. Make room on its disk, and start again."
        )


@dataclasses.dataclass
class Holding:
    """What a store has for one set of parties."""

    items: Inventory = dataclasses.field(default_factory=Inventory)
    states: dict[Lot, str] = dataclasses.field(default_factory=dict)

    def in_state(self, state: State) -> Inventory:
        return self.items.of({lot for lot in self.states if self.states[lot] == state})


class Records:
    """Any thread may call it."""

    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._closed = False
        # The file shrinks as it is spent. That can be set only while it has no tables.
        is_new = (folder / DATABASE).exists() and not (folder / DATABASE).stat().st_size
        pragmas = ("auto_vacuum = FULL", *_PRAGMAS) if is_new else _PRAGMAS
        self._link = Link(SQLiteFile(folder / DATABASE, create=False, pragmas=pragmas), say)
        try:
            make_current(self._link, SCHEMA)
        except InputError as error:
            self.close()
            raise self._explained(error) from None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._link.close()

    def label(self) -> Label | None:
        row = self._transact(lambda connection: connection.execute(select(label)).first())
        if row is not None and not all(isinstance(v, str) and v.isprintable() for v in row):
            raise Damaged(self.folder, "its label cannot be read")
        return None if row is None else Label(*row)

    def set_label(self, new: Label) -> None:
        def change(connection: Connection) -> None:
            connection.execute(delete(label))
            connection.execute(insert(label), dataclasses.asdict(new))

        self._transact(change, write=True)

    def holdings(self) -> dict[Members, Holding]:
        """All that is unspent, the oldest lots first. No piece is read for this."""
        found: defaultdict[Members, Holding] = defaultdict(Holding)
        for members, state, name, kind, start, stop in self._transact(
            lambda connection: connection.execute(_LIVE).all()
        ):
            span = Span(Lot(name, kind), start, stop)
            if not _is_piece(span) or not str(members).isdecimal():
                raise Damaged(self.folder, "its list of pieces cannot be read")
            holding = found[tuple(map(int, members))]
            holding.items.add(span)
            holding.states[span.lot] = state
        return dict(found)

    def states(self, asked: Iterable[Lot]) -> dict[Lot, str]:
        """Of those lots that this store has ever held."""
        query = select(lots.c.id, lots.c.kind, lots.c.state)
        rows = self._transact(lambda connection: connection.execute(query).all())
        known = {Lot(name, kind): state for name, kind, state in rows}
        return {lot: known[lot] for lot in asked if lot in known}

    def add(self, members: Members, sealed: Mapping[Span, bytes], new: Collection[Lot]) -> None:
        """Insert pieces, and the lots among theirs that are new."""
        common = {"members": "".join(map(str, members)), "state": State.NEW}
        rows = [
            {"lot": lot.id, "start": start, "stop": stop, "sealed": data}
            for (lot, start, stop), data in sealed.items()
        ]

        def change(connection: Connection) -> None:
            for lot in new:
                connection.execute(insert(lots), {"id": lot.id, "kind": lot.kind, **common})
            connection.execute(insert(pieces), rows)

        if rows:
            self._transact(change, write=True)

    def mark(self, states: Mapping[Lot, State]) -> None:
        """A lot that has ended stays so."""
        query = update(lots).where(
            lots.c.id == bindparam("lot"), *(lots.c.state != s for s in ENDED)
        )
        query = query.values(state=bindparam("to"))
        rows = [{"lot": lot.id, "to": state} for lot, state in states.items()]
        if rows:
            self._transact(lambda connection: connection.execute(query, rows), write=True)

    def withdraw(self, cells: Sequence[Span]) -> dict[Span, bytes]:
        """Erase the pieces in these cells, and give them. From here on they count as spent."""
        keys = [{"id": lot.id, "low": start, "high": stop} for lot, start, stop in cells]

        def change(connection: Connection) -> dict[Span, bytes]:
            # No piece is read twice, so SQLite's cache would only fill with spent ones.
            connection.exec_driver_sql("PRAGMA shrink_memory")
            taken = {
                Span(cell.lot, start, stop): sealed
                for cell, key in zip(cells, keys, strict=True)
                for start, stop, sealed in connection.execute(_READ_CELL, key).all()
            }
            connection.execute(_ERASE_CELL, keys)
            return taken

        return self._transact(change, write=True) if keys else {}

    def end(self, items: Inventory, state: State) -> Counter[int]:
        """Put their lots out of use, in one short step however large they are."""
        self.mark(dict.fromkeys(items.lots, state))
        return items.amounts()

    def erase_ended(self) -> None:
        query = select(pieces.c.lot).join(lots).where(lots.c.state.in_(ENDED)).distinct()

        def erase_some(connection: Connection) -> bool:
            names = connection.scalars(query.limit(_LOTS_AT_ONCE)).all()
            return bool(connection.execute(delete(pieces).where(pieces.c.lot.in_(names))).rowcount)

        while self._transact(erase_some, write=True):
            pass

    def _transact(self, work: Callable[[Connection], T], *, write: bool = False) -> T:
        with self._lock:
            if self._closed:  # A worker may outlive its session, and the lock on the folder.
                raise InputError(f"the store {self.folder} is closed")
            try:
                return self._link.transact(work, write=write)
            except InputError as error:
                raise self._explained(error) from None

    def _explained(self, error: InputError) -> InputError:
        cause = str(error).rpartition(f"{self._link.backend.name}: ")[2]
        if cause.endswith("holds no version"):
            return Damaged(self.folder, "it has no version")
        if cause.startswith(_SIGNS_OF_DAMAGE):
            return Damaged(self.folder, cause)
        if cause.startswith(_SIGNS_OF_NO_ACCESS):
            return no_access(self.folder, cause)
        return Unwritable(self.folder, cause) if cause.startswith(_SIGNS_OF_NO_ROOM) else error


def remove_database(folder: Path) -> None:
    """The last resort, for a database that cannot be changed. It needs no room on the disk."""
    for name in (DATABASE, JOURNAL):
        try:
            (folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise no_access(folder, error.strerror) from None
    with contextlib.suppress(OSError):  # The disk is failing already, and nothing else is left.
        sync_to_disk(folder)


def no_access(folder: Path, cause: str | None) -> InputError:
    return InputError(
        f"cannot use the store {folder}: {cause}\n"
        f"This user must be able to read and write both the folder and its {DATABASE}."
    )


def _is_piece(span: Span) -> bool:
    (name, kind), start, stop = span
    return (
        isinstance(name, bytes)
        and len(name) == 16
        and all(type(number) is int for number in (kind, start, stop))
        and 0 < kind < 2**16
        and 0 <= start < stop <= span.cell().stop < 2**32
    )
