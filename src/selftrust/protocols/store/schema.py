"""The tables. A change here, or in what a piece holds, needs a migration and a new version."""

import enum

from sqlalchemy import Column, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

from selftrust.database.versioning import Schema

SCHEMA = Schema(
    "1",
    "selftrust_store_version",
    "selftrust.protocols.store",
    "the store's tables",
    "choose another folder for the store",
)


class State(enum.StrEnum):
    """Of a lot."""

    NEW = "new"
    """Stored here. Whether the peers have stored it too is not yet known."""
    READY = "ready"
    UNMATCHED = "unmatched"
    """At the last set-up, some party knew nothing of it."""
    DISCARDED = "discarded"
    DESTROYED = "destroyed"
    """After a failed check."""


ENDED = (State.DISCARDED, State.DESTROYED)
"""Such a lot's pieces count for nothing, and are erased at the next chance."""

metadata = MetaData()

label = Table(
    "label",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("roster", Text, nullable=False),
    Column("names", Text, nullable=False),
    Column("settings", Text, nullable=False),
)

# A lot's row outlives its pieces. It tells what was spent from what was never here.
lots = Table(
    "lots",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", LargeBinary, nullable=False, unique=True),
    Column("kind", Integer, nullable=False),
    Column("members", Text, nullable=False),
    Column("state", Text, nullable=False),
)

# An item is unspent exactly as long as a row here covers it.
pieces = Table(
    "pieces",
    metadata,
    Column("lot", LargeBinary, ForeignKey("lots.id"), primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("stop", Integer, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
)
