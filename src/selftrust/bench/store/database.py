"""An open result database."""

import sys
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import Connection

from selftrust.bench.model import Case
from selftrust.bench.records import CampaignRecord, CaseRecord
from selftrust.bench.store.backend import Backend
from selftrust.bench.store.execution import Execution
from selftrust.bench.store.location import locate
from selftrust.bench.store.postgresql import PostgreSQL
from selftrust.bench.store.reading import Damaged, read_campaigns, read_cases
from selftrust.bench.store.schema import VERSION, VERSION_TABLE
from selftrust.bench.store.sqlite import SQLite
from selftrust.database.link import Link
from selftrust.database.versioning import Schema, make_current
from selftrust.errors import InputError

_Records = TypeVar("_Records")
_SCHEMA = Schema(
    VERSION,
    VERSION_TABLE,
    "selftrust.bench.store",
    "the result tables",
    "give another file to --db",
)
_EMPTY = "holds no benchmark results; run a campaign first"


class Database:
    """A context manager, for one thread. As text it is its path or its URL, without a password."""

    def __init__(self, link: Link[Backend]) -> None:
        self._link = link

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def __str__(self) -> str:
        return self._link.backend.name

    def begin(
        self,
        name: str,
        note: str,
        fingerprint: str,
        cases: Sequence[Case],
        planned_runs: int,
        fresh: bool = False,
    ) -> Execution:
        """Resume the latest unfinished execution of `fingerprint` that no coordinator holds.

        If there is none, or with `fresh`, start a new one.
        """
        row = {"name": name, "note": note, "fingerprint": fingerprint, "planned_runs": planned_runs}
        return Execution(self._link, row, cases, fresh=fresh)

    def campaigns(self) -> list[CampaignRecord]:
        """The oldest first."""
        return self._read(read_campaigns)

    def cases(self, campaign_ids: Collection[int] | None = None) -> list[CaseRecord]:
        """Those of some campaigns or of all, in order, including cases that have no run yet."""
        return self._read(partial(read_cases, campaign_ids=campaign_ids))

    def _read(self, read: Callable[[Connection, Backend], _Records]) -> _Records:
        try:
            return self._link.transact(lambda connection: read(connection, self._link.backend))
        except Damaged as damage:
            raise InputError(
                f"database {self}: a row of {damage} is damaged or has been edited; "
                "mend or delete it, or restore a copy"
            ) from None


def _warn(line: str) -> None:
    print(line, file=sys.stderr)


def open_database(url: str, *, create: bool, say: Callable[[str], None] = _warn) -> Database:
    """`url` is what `--db` takes. `say` is told when the database keeps its caller waiting."""
    place = locate(url)
    backend: Backend = (
        SQLite(place, create=create) if isinstance(place, Path) else PostgreSQL(place)
    )
    link = Link(backend, say)
    try:
        make_current(
            link, _SCHEMA, if_empty=None if create else _EMPTY, usable=() if create else ("1",)
        )
    except BaseException:
        link.close()
        raise
    return Database(link)
