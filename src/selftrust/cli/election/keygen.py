"""`selftrust election keygen`."""

from pathlib import Path

import click

from selftrust.cli.deployment import make_client_key
from selftrust.cli.party import PATH, passphrase_file_option


@click.command(
    "keygen",
    epilog="""\b
Example:
  selftrust election keygen dee --out dee""",
)
@click.argument("name")
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The voter's new folder.")
@passphrase_file_option("Seal the key with the passphrase in this file.")
def command(name: str, out: Path, passphrase_file: Path | None) -> None:
    """Make the signing key of the voter NAME, on the voter's own machine.

    Whoever has DIR/client-key.toml can vote as NAME. DIR/client.toml is public, and goes on the
    roll of any number of elections. The trustees make their joint key with `mix keygen`.
    """
    make_client_key(name, out, passphrase_file)
