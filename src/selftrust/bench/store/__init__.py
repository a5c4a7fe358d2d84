"""The result database: a SQLite file, or PostgreSQL."""

from selftrust.bench.store.database import Database, open_database
from selftrust.bench.store.execution import Execution

__all__ = ["Database", "Execution", "open_database"]
