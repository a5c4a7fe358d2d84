"""`selftrust election`. Each subcommand is the `command` of the module that has its name."""

from selftrust.cli.group import LazyGroup

SUBCOMMANDS: dict[str, str] = {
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
