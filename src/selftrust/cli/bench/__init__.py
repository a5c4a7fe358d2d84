"""`selftrust bench`. Each subcommand is the `command` of the module that has its name."""

from selftrust.cli.group import LazyGroup

SUBCOMMANDS = {
    "run": "Run a campaign, or resume it.",
    "list": "Show the campaigns in a database, or one campaign's cases.",
    "compare": "Compare two campaigns, revisions or settings.",
    "report": "Write the results as one HTML file, with tables and plots.",
    "export": "Write every sample as CSV or JSON.",
    "shipped": "Show the built-in benchmarks and the shipped campaigns.",
    "clean": "Remove the environments that were built for revisions.",
}

command = LazyGroup(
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
