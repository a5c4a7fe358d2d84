"""`selftrust auction bid`."""

from pathlib import Path

import click

from selftrust.apps.auction.bidder import Bidder, SealedBid
from selftrust.apps.auction.definition import Definition, price_of
from selftrust.apps.auction.terms import SIDES, Bid, Side
from selftrust.apps.tables import parse_amount
from selftrust.cli.auction import deployment
from selftrust.cli.deployment import note, read_input, refuse_weak, seconds_option
from selftrust.cli.party import PATH, can_ask, load_client_key, passphrase_file_option
from selftrust.clients import Refused
from selftrust.clients.https.sending import describe_server, is_passing
from selftrust.errors import SelftrustError, UsageError
from selftrust.net.documents import located

_LONGEST_INPUT = 1000


@click.command(
    "bid",
    epilog="""\b
Examples:
  selftrust auction bid watch.toml 1600.50 --key ann
  selftrust auction bid beets.toml 12.40 --quantity 300 --side sell --key bob""",
)
@deployment.definition_argument()
@click.argument("amount", required=False)
@click.option("--key", type=PATH, required=True, metavar="DIR", help="The bidder's folder.")
@click.option("--quantity", type=int, metavar="N", help="The units to trade.  [default: 1]")
@click.option(
    "--side", type=click.Choice(SIDES), help="Needed in a double auction, and only there."
)
@click.option(
    "--allow-insecure", is_flag=True, help="Bid although the definition has weakened security."
)
@seconds_option("--wait", 5, "How long to keep trying an absent or busy server.")
@passphrase_file_option()
def command(
    auction: Path,
    amount: str | None,
    key: Path,
    quantity: int | None,
    side: Side | None,
    allow_insecure: bool,
    wait: float,
    passphrase_file: Path | None,
) -> None:
    """Seal a bid of AMOUNT a unit, send it to every server, and keep their receipts.

    An AMOUNT of - is read from standard input, where other users of the machine cannot see it.
    A bid is final. Run again, with the same AMOUNT or none, this sends the same bytes.
    """
    definition = Definition.load(auction)
    weaknesses = definition.options.weaknesses()
    refuse_weak(weaknesses, allow_insecure, "this auction is not safe to bid in")
    bidder = Bidder(definition, key)
    if amount is not None:
        if side is None and definition.terms.has_sides:
            raise UsageError("this is a double auction; give --side buy or --side sell")
        bid = Bid(_price(definition, amount), 1 if quantity is None else quantity, side or "buy")
        sealed = bidder.seal(load_client_key(key, passphrase_file), bid)
        if bid.side == "buy" and bid.price < definition.terms.reserve:
            note("Warning: this bid is below the reserve, so it cannot win")
    elif (earlier := bidder.sealed()) is None or quantity is not None or side is not None:
        raise UsageError("give the amount of the bid, or - to read it from standard input")
    else:
        sealed = earlier
    _deliver(definition, bidder, sealed, wait)


def _price(definition: Definition, text: str) -> int:
    if text == "-" and can_ask():
        text = click.prompt("Amount", err=True)
    elif text == "-":
        text = read_input(_LONGEST_INPUT, "an amount").strip()
    with located("the amount"):
        value = parse_amount(text)
    return price_of(value, definition.decimals, definition.terms.bits, "a bid")


def _deliver(definition: Definition, bidder: Bidder, sealed: SealedBid, wait: float) -> None:
    answers = bidder.send(sealed, wait)
    servers, holders = definition.event.servers, bidder.receipts(sealed)
    failures = [error for server, error in answers.failures.items() if server not in holders]
    if holders:
        click.echo(
            f"The bid of {sealed.name} has receipts from {len(holders)} of {len(servers)} "
            f"servers, in {bidder.folder}"
        )
    for error in filter(_is_duplicate, failures):
        raise UsageError(
            f"{error}\nIf this key has signed two bids, and each has reached a server, "
            "neither counts."
        )
    if definition.seconds_left() > 0:
        advice = f"Run this again before {definition.closing_time}."
    else:
        advice = f"Bidding closed at {definition.closing_time}."
    if not holders:
        worst = answers.worst()
        if is_passing(worst) or definition.seconds_left() <= 0:
            worst.args = (f"{worst}\nNo server has confirmed the bid. {advice}",)
        raise worst
    for error in failures:
        note(f"Warning: no receipt from {error}")
    if failures:
        names = " or ".join(describe_server(definition.event, server) for server in holders)
        note(f"The bid is sure to count if {names} is honest and keeps its store. {advice}")


def _is_duplicate(error: SelftrustError) -> bool:
    return isinstance(error, Refused) and error.reason == "duplicate"
