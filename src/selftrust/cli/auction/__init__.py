"""`selftrust auction`. Each subcommand is the `command` of the module that has its name."""

from selftrust.cli.group import LazyGroup

SUBCOMMANDS: dict[str, str] = {}

command = LazyGroup(
    "auction",
    package=__name__,
    summaries=SUBCOMMANDS,
    help="Hold sealed-bid auctions in which no server sees a bid.",
    epilog="""\b
Example:
  selftrust auction run bids.csv --local 3""",
)
