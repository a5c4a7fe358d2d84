"""`selftrust roster`."""

import os
from contextlib import suppress
from pathlib import Path

import click

from selftrust.cli.party import PATH
from selftrust.errors import InputError


@click.command(
    "roster",
    epilog="""\b
Example:
  selftrust roster ann bob.toml cy.toml --out roster.toml""",
)
@click.argument("cards", metavar="CARD...", type=PATH, nargs=-1, required=True)
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The roster to write.")
def command(cards: tuple[Path, ...], out: Path) -> None:
    """Join 2 to 9 cards into a roster, which every party gets a copy of.

    Parties are numbered from 1 in the order given. A party's folder serves for its card.
    """
    from selftrust.net import Card, Roster

    roster = Roster(map(Card.load, cards))
    earlier = None
    if os.path.isfile(out):
        with suppress(InputError):
            earlier = Roster.load(out)
    roster.save(out)
    if earlier is not None and earlier.fingerprints != roster.fingerprints:
        click.echo(
            f"Warning: {out} had other keys or another order: "
            f"{', '.join(card.name for card in earlier.cards)}. Stored triples and mix keys that "
            "were made with that roster do not fit the new one.",
            err=True,
        )
    for party, card in enumerate(roster.cards, 1):
        click.echo(f"{roster.describe(party)} at {card.address}")
        click.echo(f"  fingerprint {card.fingerprint.hex()}")
    click.echo(f"Wrote {out}. Have each party confirm the fingerprints by a channel you trust.")
