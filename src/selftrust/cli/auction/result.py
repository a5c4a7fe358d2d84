"""`selftrust auction result`."""

from pathlib import Path

import click

from selftrust.apps.auction.bidder import Bidder, SealedBid
from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.server_result import CERTIFICATE, RESULT, decode_result
from selftrust.apps.deployment.words import ASK_AGAIN
from selftrust.cli.auction import deployment
from selftrust.cli.decorators import json_option
from selftrust.cli.deployment import note, seconds_option
from selftrust.cli.party import PATH
from selftrust.clients import Answers, check_certificate, fetch
from selftrust.clients.https.sending import describe_server, holdup, is_passing
from selftrust.errors import PeerLost, UsageError, VerificationError
from selftrust.net.documents import located
from selftrust.wording import counted


@click.command(
    "result",
    epilog="""\b
Example:
  selftrust auction result watch.toml --key ann --wait 600""",
)
@deployment.definition_argument()
@click.option("--key", type=PATH, metavar="DIR", help="Check that this bidder's bid was counted.")
@seconds_option("--wait", 5, "How long to wait for the servers to have the result.")
@json_option()
def command(auction: Path, key: Path | None, wait: float, as_json: bool) -> None:
    """Fetch an auction's outcome, and print it if every server gives the same.

    It also checks the list of bids that all servers have signed. With --key, the exit status is 1
    if that bidder's bid is not on it.
    """
    definition = Definition.load(auction)
    event, addresses = definition.event, definition.addresses
    bidder = None if key is None else Bidder(definition, key)
    sealed = None if bidder is None else bidder.sealed()
    if bidder is not None and sealed is None:
        raise UsageError(f"{key} holds no bid in this auction; leave out --key")
    results = fetch(event, RESULT, addresses, wait=wait)
    certificates = fetch(event, CERTIFICATE, addresses, wait=0)
    if not certificates.received:  # A server that has a result has the list too.
        raise _failure(definition, results if results.failures else certificates)
    certificate = _certificate(definition, certificates)
    bids = counted(len(check_certificate(event, certificate).names), "bid")
    if bidder is None or sealed is None:
        note(f"All servers have signed a list of {bids}.")
    else:
        bidder.keep_certificate(certificate)
        _check_bid(definition, certificate, sealed, [*bidder.receipts(sealed).values()])
        note(f"The bid of {sealed.name} is on the list of {bids} that all servers signed.")
    if results.failures:
        raise _failure(definition, results)
    with located("the servers' result"):
        outcome = decode_result(definition, results.agreed())
    deployment.print_outcome(definition, outcome, as_json)


def _certificate(definition: Definition, answers: Answers) -> bytes:
    """All servers have signed it, so one good copy is enough."""
    faults = []
    for server, certificate in answers.received.items():
        try:
            check_certificate(definition.event, certificate)
            return certificate
        except VerificationError as error:
            faults.append(f"{describe_server(definition.event, server)}: {error}")
    raise VerificationError(faults[-1])


def _check_bid(
    definition: Definition, certificate: bytes, sealed: SealedBid, receipts: list[bytes]
) -> None:
    try:
        check_certificate(definition.event, certificate, sealed.submission, receipts)
    except VerificationError as error:
        cause = "" if receipts else "No receipt for it has arrived. "
        raise VerificationError(f"{error}\n{cause}Leave out --key to see the outcome.") from None


def _failure(definition: Definition, answers: Answers) -> Exception:
    worst = answers.worst()
    if not is_passing(worst):
        return worst
    if definition.seconds_left() > 0:
        return PeerLost(f"there is no result yet: bidding is open until {definition.closing_time}")
    advice = f"A result needs every server's word. {ASK_AGAIN}"
    return PeerLost(f"{holdup(answers)}\n{advice}", answers.failures)
