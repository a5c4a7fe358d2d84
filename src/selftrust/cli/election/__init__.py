"""`selftrust election`. Each subcommand is the `command` of the module that has its name."""

from selftrust.cli.group import LazyGroup

SUBCOMMANDS: dict[str, str] = {
    "run": "Hold the election of a ballot file among trustees on this machine.",
    "keygen": "Make a voter's signing key.",
    "create": "Write an election's definition, for its trustees and voters.",
    "show": "Print a definition's contests and fingerprint.",
    "serve": "Be one trustee: take ballots until the close, then count.",
    "vote": "Send a ballot to the trustees, and keep their receipts.",
    "result": "Fetch the result, and check that a ballot was cast.",
}

command = LazyGroup(
    "election",
    package=__name__,
    summaries=SUBCOMMANDS,
    help="Hold elections with encrypted ballots, and a record that anyone can verify.",
    epilog="""\b
Example:
  selftrust election run ballots.blt --local 3 --method irv --out record
  selftrust verify record""",
)
