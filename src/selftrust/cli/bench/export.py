"""`selftrust bench export`."""

from pathlib import Path

import click

from selftrust.cli.bench.database import database_option
from selftrust.errors import UsageError
from selftrust.wording import counted

_FORMATS = ("csv", "json")


@click.command(
    "export",
    epilog="""\b
Example:
  selftrust bench export --out results.csv
  selftrust bench export --campaign 3 --format json --out -""",
)
@click.option(
    "--out", required=True, metavar="FILE", help="The file to write, or - for standard output."
)
@click.option(
    "--format",
    "kind",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="[default: the file's extension, or csv for standard output]",
)
@click.option(
    "--campaign",
    "campaigns",
    multiple=True,
    metavar="NUMBER|NAME",
    help="Export only this campaign. It can be repeated.",
)
@click.option("--include-failed", is_flag=True, help="Add a row for each failed run.")
@database_option
def command(
    out: str, kind: str | None, campaigns: tuple[str, ...], include_failed: bool, db: str
) -> None:
    """Write every sample as CSV or JSON: one row for each party of each run, as it was measured."""
    from selftrust.bench.export import WRITERS, Rows
    from selftrust.bench.output import replacing
    from selftrust.bench.selection import select_campaigns
    from selftrust.bench.store import open_database

    kind = kind or ("csv" if out == "-" else Path(out).suffix.lower().removeprefix("."))
    if kind not in _FORMATS:
        raise UsageError("--out must end in .csv or .json, unless --format is given")
    with open_database(db, create=False) as database:
        records = database.cases(select_campaigns(database, campaigns))
    with replacing(out, kind) as file:
        WRITERS[kind](Rows(records, failed=include_failed), file)
    outcomes = [run.outcome for record in records for run in record.runs]
    failed = sum(outcome.error is not None for outcome in outcomes)
    runs = counted(failed, "failed run")
    if out != "-":
        samples = sum(len(outcome.samples) for outcome in outcomes)
        also = f" and {runs}" if failed and include_failed else ""
        click.echo(f"Wrote {counted(samples, 'sample')}{also} to {out}.", err=True)
    if failed and not include_failed:
        click.echo(f"Left out {runs}; --include-failed adds a row for each.", err=True)
