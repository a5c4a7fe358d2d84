"""`selftrust bench run`."""

import contextlib
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from selftrust.bench.terminal import plain
from selftrust.cli.bench.database import database_option
from selftrust.cli.bench.terminal import Terminal, host_option, say
from selftrust.errors import PROGRAM_FAILED, PeerLost
from selftrust.launch.signals import Signalled, raising_on
from selftrust.options import Options
from selftrust.wording import counted

if TYPE_CHECKING:
    from selftrust.bench.campaign import Campaign
    from selftrust.bench.store import Database


@click.command(
    "run",
    epilog="""\b
Example:
  selftrust bench run campaign.toml --dry-run
  selftrust bench run campaign.toml --revision v1 --revision HEAD""",
)
@click.argument("file", metavar="CAMPAIGN.toml")
@click.option("--dry-run", is_flag=True, help="Check the file and list the runs. Run nothing.")
@database_option
@click.option("--repeats", type=int, metavar="N", help="Run every case so often.")
@click.option(
    "--repository",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The git repository of the revisions.",
)
@click.option(
    "--revision",
    "revisions",
    multiple=True,
    metavar="REVISION",
    help="Run every case on this revision. Repeat it for several.",
)
@host_option
@click.option("--fresh", is_flag=True, help="Start anew, even if there is a campaign to resume.")
def command(
    file: str,
    dry_run: bool,
    db: str,
    repeats: int | None,
    repository: Path | None,
    revisions: tuple[str, ...],
    hosts: tuple[str, ...],
    fresh: bool,
) -> None:
    """Run a campaign and store its samples. If it was interrupted, resume it.

    In place of a file, give the name of a shipped campaign. The exit status is 5 if a run has
    failed, and 4 if too few hosts are left.
    """
    from selftrust.bench.campaign import Overrides, read_campaign
    from selftrust.bench.plan import plan

    campaign = read_campaign(file, Overrides(repeats, repository, revisions, hosts))
    if dry_run:
        for run in plan(campaign):
            click.echo(plain(str(run)))
        return

    from selftrust.bench.listing import case_table
    from selftrust.bench.store import open_database

    with open_database(db, create=True, say=say) as database:
        number = _execute(campaign, database, fresh)
        records = database.cases([number])
        click.echo(f"Campaign {number}: {plain(campaign.name)}")
        click.echo(case_table(records))
    outcomes = [run.outcome for record in records for run in record.runs]
    if failed := sum(outcome.error is not None for outcome in outcomes):
        source = click.get_current_context().get_parameter_source("db")
        same = " with the same --db" if source is ParameterSource.COMMANDLINE else ""
        click.echo(
            f"Error: {failed} of {counted(len(outcomes), 'run')} failed; "
            f"`selftrust bench list {number} --errors`{same} shows why",
            err=True,
        )
        sys.exit(PROGRAM_FAILED)


def _execute(campaign: "Campaign", database: "Database", fresh: bool) -> int:
    """Make the runs that are missing, and give the campaign's number."""
    from selftrust.bench.plan import WARM_UP, fingerprint, plan, remaining
    from selftrust.bench.runner import make_runs

    runs = plan(campaign)
    planned = sum(run.repeat != WARM_UP for run in runs)
    mark, cases = fingerprint(campaign), campaign.cases
    with database.begin(
        campaign.name, campaign.note, mark, cases, planned, fresh=fresh
    ) as execution:
        runs = remaining(runs, execution.done)
        left = sum(run.repeat != WARM_UP for run in runs)
        name = f"campaign {execution.id}"
        way_on = f"The same command{' without --fresh' if fresh else ''} resumes {name}."
        try:
            with (
                raising_on(signal.SIGTERM, signal.SIGHUP),
                contextlib.closing(Terminal(name.capitalize())) as terminal,
            ):
                verb = "Resuming" if execution.resumed else "Starting"
                terminal.say(
                    f"{verb} {name} in {database}: {left} of {counted(planned, 'run')} to make."
                )
                for weakness in _weaknesses(campaign):
                    terminal.say(f"Warning: {weakness}")
                if runs:
                    make_runs(campaign, runs, execution, terminal)
                execution.finish()
        except PeerLost as error:
            raise PeerLost(f"{error}\n{way_on}") from None
        except KeyboardInterrupt as stop:
            with contextlib.suppress(OSError):
                click.echo(f"Interrupted. {way_on}", err=True)
            sys.exit(128 + (stop.number if isinstance(stop, Signalled) else signal.SIGINT))
        return execution.id


def _weaknesses(campaign: "Campaign") -> list[str]:
    options = (Options.from_keywords(entry.cases[0].options) for entry in campaign.entries)
    return list(dict.fromkeys(weakness for each in options for weakness in each.weaknesses()))
