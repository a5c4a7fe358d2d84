"""`selftrust bench`. Each subcommand is the `command` of the module that has its name."""

import itertools
import re

import click

from selftrust.cli.group import LazyGroup
from selftrust.errors import UsageError

SUBCOMMANDS = {
    "run": "Run a campaign, or resume it.",
    "list": "Show the campaigns in a database, or one campaign's cases.",
    "compare": "Compare two campaigns, revisions or settings.",
    "report": "Write the results as one HTML file, with tables and plots.",
    "export": "Write every sample as CSV or JSON.",
    "shipped": "Show the built-in benchmarks and the shipped campaigns.",
    "clean": "Remove the environments that were built for revisions.",
}


class _Subcommands(LazyGroup):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Any other complaint about a misplaced URL would quote it, with its password.
        for before, word in itertools.pairwise(["", *args]):
            if before != "--db" and re.match(r"(?i)(?!--db=).*postgres(ql)?(\+\w+)?://", word):
                raise UsageError("a database's URL goes right after --db")
        return super().parse_args(ctx, args)


command = _Subcommands(
    "bench",
    package=__name__,
    summaries=SUBCOMMANDS,
    help="Run benchmark campaigns, and read their results.",
    epilog="""\b
Example:
  selftrust bench run campaign.toml
  selftrust bench compare v1 HEAD
  selftrust bench report --out report.html""",
)
