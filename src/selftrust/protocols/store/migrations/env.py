"""Alembic runs this."""

from selftrust.database.versioning import run_migrations

run_migrations()
