"""The option that names the result database."""

import click

database_option = click.option(
    "--db",
    metavar="URL",
    envvar="SELFTRUST_BENCH_DB",
    default="selftrust-bench.sqlite",
    show_default=False,  # The help has it, also where a command shows all its defaults.
    help="A SQLite file, or a URL such as postgresql://user@host/name.  "
    "[default: $SELFTRUST_BENCH_DB, or selftrust-bench.sqlite]",
)
