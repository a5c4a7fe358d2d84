"""What differs between SQLite and PostgreSQL."""

from typing import Protocol

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError


class Backend(Protocol):
    """A coordinator holds a lock on the campaign that it runs. The lock ends with its process."""

    name: str
    """For messages. It has no password."""
    engine: Engine
    shared: bool
    """Whether other applications may have tables in the same database."""

    def begin(self, connection: Connection, *, write: bool) -> None:
        """Start a transaction. Writers take turns, and a reader sees one moment's state."""

    def passes(self, error: DBAPIError, *, was_open: bool) -> bool:
        """Whether trying again may help."""

    def lock(self, connection: Connection, campaign: int) -> bool:
        """Take the campaign, unless somebody holds it. That may be this very connection."""

    def unlock(self, connection: Connection | None, campaign: int) -> None:
        """Give it up if it is held. There is no connection if that has dropped."""

    def is_locked(self, connection: Connection, campaign: int) -> bool: ...
