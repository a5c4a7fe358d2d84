"""`selftrust auction show`."""

from pathlib import Path

import click

from selftrust.cli.auction.deployment import definition_argument
from selftrust.cli.deployment import warn_of


@click.command(
    "show",
    epilog="""\b
Example:
  selftrust auction show watch.toml""",
)
@definition_argument()
def command(auction: Path) -> None:
    """Print an auction's terms, servers and fingerprint.

    Before you bid or serve, compare the fingerprint with one from a source that you trust.
    """
    from selftrust.apps.auction.definition import Definition
    from selftrust.apps.auction.definition_text import summary

    definition = Definition.load(auction)
    warn_of(definition.options.weaknesses())
    click.echo(summary(definition))
