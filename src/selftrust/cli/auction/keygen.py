"""`selftrust auction keygen`."""

from pathlib import Path

import click

from selftrust.cli.deployment import make_client_key
from selftrust.cli.party import PATH, passphrase_file_option


@click.command(
    "keygen",
    epilog="""\b
Example:
  selftrust auction keygen ann --out ann""",
)
@click.argument("name")
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The bidder's new folder.")
@passphrase_file_option("Seal the key with the passphrase in this file.")
def command(name: str, out: Path, passphrase_file: Path | None) -> None:
    """Make the signing key of the bidder NAME. It serves for any number of auctions.

    DIR/client-key.toml is secret. DIR/client.toml is public: send it to whoever creates the
    auction. An existing key is never overwritten.
    """
    make_client_key(name, out, passphrase_file)
