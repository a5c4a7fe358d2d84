"""`selftrust bench report`."""

import gc
from pathlib import Path

import click

from .database import database_option


@click.command(
    "report",
    epilog="""\b
Example:
  selftrust bench report --out report.html
  selftrust bench report --campaign 7 --campaign multiplication --out two.html""",
)
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    show_default=True,
    help="The file to write.",
)
@click.option(
    "--campaign",
    "campaigns",
    metavar="CAMPAIGN",
    multiple=True,
    help="Only this campaign, by its number or name. May be repeated.",
)
@database_option
def command(out: Path, campaigns: tuple[str, ...], db: str) -> None:
    """Write the results as one HTML file, with tables and plots.

    The file needs no other file, no network and no script, so it can be sent as it is.
    """
    # Results are a million objects and no garbage. Searching them for some would take seconds.
    gc.disable()
    try:
        _write(out, campaigns, db)
    finally:
        gc.freeze()  # Or the search would only be put off until the exit.
        gc.enable()
    click.echo(f"Wrote {click.format_filename(out)}.", err=True)


def _write(out: Path, campaigns: tuple[str, ...], db: str) -> None:
    from selftrust.bench.output import replacing
    from selftrust.bench.selection import select_campaigns
    from selftrust.bench.store import open_database

    with open_database(db, create=False) as database:
        records = database.cases(select_campaigns(database, campaigns))
    with replacing(out, "html") as file:
        from selftrust.bench.report import render

        file.write(render(records))
