"""Brings a database's tables to this version, or says why it cannot."""

from sqlalchemy import Connection, inspect, text

from selftrust.bench.store.link import Link
from selftrust.bench.store.schema import VERSION, VERSION_TABLE
from selftrust.errors import InputError


def make_current(link: Link, *, create: bool) -> None:
    name = link.backend.name

    def is_current(connection: Connection) -> bool:
        inspector = inspect(connection)
        if inspector.has_table(VERSION_TABLE):
            version = str(connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")))
            if not version.isdecimal():
                raise InputError(f"{name} is damaged: {VERSION_TABLE} holds no version")
            if int(version) > int(VERSION):
                raise InputError(
                    f"{name} has version {version} of the result tables, and this selftrust reads "
                    f"only up to version {VERSION}; upgrade selftrust"
                )
            return version == VERSION
        if not link.backend.shared and inspector.get_table_names():
            raise InputError(f"{name} is another program's database; give another file to --db")
        if not create:
            raise InputError(f"{name} holds no benchmark results; run a campaign first")
        return False

    if link.transact(is_current):
        return

    from alembic import command
    from alembic.config import Config

    def upgrade(connection: Connection) -> None:
        # Another coordinator may have had its turn first.
        if not is_current(connection):
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "selftrust.bench.store:migrations")
            command.upgrade(config, "head")

    link.transact(upgrade, write=True)
