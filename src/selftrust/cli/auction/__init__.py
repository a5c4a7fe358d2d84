"""`selftrust auction`. Each subcommand is the `command` of the module that has its name."""

from selftrust.cli.group import LazyGroup

SUBCOMMANDS: dict[str, str] = {
    "run": "Hold the auctions of a file among servers on this machine.",
    "keygen": "Make a bidder's signing key.",
    "create": "Write an auction's definition, for its servers and bidders.",
    "show": "Print a definition's terms and fingerprint.",
    "serve": "Be one server: take bids until the deadline, then decide.",
    "bid": "Send a sealed bid to the servers, and keep their receipts.",
    "result": "Fetch the outcome, and check that a bid was counted.",
}

command = LazyGroup(
    "auction",
    package=__name__,
    summaries=SUBCOMMANDS,
    help="Hold sealed-bid auctions in which no server sees a bid.",
    epilog="""\b
Example:
  selftrust auction run bids.csv --local 3
  selftrust auction bid watch.toml 1600.50 --key ann""",
)
