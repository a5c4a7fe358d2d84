"""Alembic runs this, inside the transaction that `versioning` has begun."""

from alembic import context

from selftrust.bench.store.schema import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
