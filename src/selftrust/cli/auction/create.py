"""`selftrust auction create`."""

import dataclasses
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from selftrust.apps.auction.terms import RULES, Terms
from selftrust.cli.decorators import Decorator, with_options
from selftrust.cli.deployment import https_option, warn_if_client, warn_of
from selftrust.cli.options import share_options
from selftrust.cli.party import PATH, roster_option
from selftrust.options import Options

_QUANTITY_BITS = 16


def _number(flag: str, default: int, text: str) -> Decorator:
    return click.option(flag, default=default, show_default=True, metavar="N", help=text)


def _agreed_options(function: Any) -> Any:
    return with_options(function, share_options().values())


@click.command(
    "create",
    epilog="""\b
Example:
  selftrust auction create watch ann.toml bob.toml cy.toml --roster roster.toml \\
      --https 8443 --deadline 2030-01-31T12:00Z --reserve 500 --out watch.toml""",
)
@click.argument("name")
@click.argument("bidders", metavar="BIDDER...", type=PATH, nargs=-1, required=True)
@roster_option()
@https_option("bids")
@click.option(
    "--deadline", required=True, metavar="TIME", help="A date and time, or a span such as 2h."
)
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The new definition.")
@click.option(
    "--rule", type=click.Choice(RULES), default="second-price", show_default=True, help="Who wins."
)
@click.option(
    "--reserve", default="0", show_default=True, metavar="AMOUNT", help="The least price."
)
@_number("--units", 1, "The units that a uniform-price auction sells.")
@_number("--decimals", 2, "The decimal places of an amount.")
@_number("--bits", 32, "The bits of a price, counted in its last decimal place.")
@click.option(
    "--quantity-bits",
    type=int,
    metavar="N",
    help=f"The bits of a quantity; with 0, each bid is for one unit.  [default: {_QUANTITY_BITS}]",
)
@_agreed_options
def command(
    name: str,
    bidders: tuple[Path, ...],
    roster: Path,
    https: tuple[str, ...],
    deadline: str,
    out: Path,
    rule: str,
    reserve: str,
    units: int,
    decimals: int,
    bits: int,
    quantity_bits: int | None,
    **keywords: Any,
) -> None:
    """Write the definition of the auction NAME, for its servers and bidders.

    Each BIDDER is a public file from `auction keygen`, its folder, or a roll of many bidders.
    A tie goes to the bidder who is named first.
    """
    from selftrust.apps.auction.definition import Definition, check_decimals, price_of
    from selftrust.apps.auction.definition_text import summary
    from selftrust.apps.deployment.words import parse_addresses, parse_deadline
    from selftrust.apps.tables import parse_amount
    from selftrust.clients import Roll
    from selftrust.net import Roster
    from selftrust.net.documents import located

    options, terms = Options(**keywords), Terms(rule, bits, units=units)
    check_decimals(decimals)
    with located("--reserve"):
        least = parse_amount(reserve)
    if quantity_bits is None:
        quantity_bits = _QUANTITY_BITS if terms.has_quantities else 0
    terms = dataclasses.replace(
        terms, reserve=price_of(least, decimals, bits, "--reserve"), quantity_bits=quantity_bits
    )
    servers, roll = Roster.load(roster), Roll.load(*bidders)
    addresses, end = parse_addresses(https, servers), parse_deadline(deadline, datetime.now(UTC))
    definition = Definition(name, servers, addresses, roll, end, terms, decimals, options)
    text = summary(definition)
    definition.save(out)
    warn_if_client(name, "bidders")
    warn_of(options.weaknesses())
    click.echo(text)
