"""What differs between SQLite and PostgreSQL."""

from typing import Protocol

from sqlalchemy import Connection

from selftrust.database.link import Driver


class Backend(Driver, Protocol):
    """A coordinator holds a lock on the campaign that it runs. The lock ends with its process."""

    def lock(self, connection: Connection, campaign: int) -> bool:
        """Take the campaign, unless somebody holds it. That may be this very connection."""

    def unlock(self, connection: Connection | None, campaign: int) -> None:
        """Give it up if it is held. There is no connection if that has dropped."""

    def is_locked(self, connection: Connection, campaign: int) -> bool: ...
