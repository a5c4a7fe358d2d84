"""The option that names the result database."""

import click

database_option = click.option(
    "--db",
    metavar="URL",
    envvar="SELFTRUST_BENCH_DB",
    default="selftrust-bench.sqlite",
    help="A SQLite file, or a URL such as postgresql://user@host/name.  "
    "[default: $SELFTRUST_BENCH_DB, or selftrust-bench.sqlite]",
)
