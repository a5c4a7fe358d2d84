"""`selftrust auction serve`."""

import contextlib
import dataclasses
import os
import signal
import time
from pathlib import Path
from typing import Any

import click

from selftrust._kernel import set_threads
from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.server import Server
from selftrust.cli.auction import deployment
from selftrust.cli.auction.deployment import note
from selftrust.cli.launching import local_display
from selftrust.cli.options import session_options, with_options
from selftrust.cli.party import PATH, no_store_option, party_option, store_option, unlock_party
from selftrust.clients import Limits, check_certificate
from selftrust.errors import PeerLost, UsageError
from selftrust.launch.assemble import warn_of_weak_options
from selftrust.launch.observer import Observer
from selftrust.launch.signals import raising_on
from selftrust.options import Options
from selftrust.protocols.clients.journal import JOURNAL_FILE
from selftrust.protocols.store.place import find_store
from selftrust.wording import counted

_BURST_SECONDS = Limits().burst / Limits().rate
_LONGEST_SLEEP = 3600
_MATERIAL_STORE = "--material-store"


def _session_options(function: Any) -> Any:
    options = session_options()
    del options["without"]  # Every server holds a share of every bid.
    return with_options(function, options.values())


@click.command(
    "serve",
    epilog="""\b
Example:
  selftrust auction serve watch.toml --party north --linger 86400""",
)
@deployment.definition_argument()
@party_option()
@click.option(
    "--store",
    type=PATH,
    metavar="DIR",
    help="Where bids are kept.  [default: auctions/FINGERPRINT in the party's folder]",
)
@click.option(
    "--listen-https",
    metavar="ADDRESS",
    help="Where to take bids, as for --listen.  [default: the definition's port, all interfaces]",
)
@click.option(
    "--rate",
    type=click.IntRange(1, 1_000_000),
    default=Limits().rate,
    show_default=True,
    metavar="N",
    help="The requests a second that one address may make.",
)
@deployment.seconds_option("--linger", 60, "How long bidders can fetch the result.")
@click.option(
    "--again", is_flag=True, help="Compute a stored result again, for a peer that lacks it."
)
@click.option(
    "--new-store",
    is_flag=True,
    help="Begin with no bids after the deadline. Only if this server never ran this auction.",
)
@store_option(_MATERIAL_STORE)
@no_store_option()
@deployment.json_option()
@_session_options
def command(
    auction: Path,
    party: Path,
    store: Path | None,
    listen_https: str | None,
    rate: int,
    linger: float,
    again: bool,
    new_store: bool,
    material_store: Path | None,
    no_store: bool,
    as_json: bool,
    **keywords: Any,
) -> None:
    """Be one server of an auction: take bids until the deadline, then decide it with the others.

    If it is stopped at any point, the same command goes on from there.
    """
    definition = Definition.load(auction)
    options = dataclasses.replace(definition.options, **keywords)
    identity, _ = unlock_party(party, options.passphrase_file)
    if definition.roster.find(identity.fingerprint) is None:
        raise UsageError(f"the key in {party} is not that of a server in {auction}; check --party")
    warn_of_weak_options(options)
    if options.threads is not None:
        set_threads(options.threads)
    store = store or party / "auctions" / definition.fingerprint
    if not new_store:
        _check_store(definition, store)
    material = find_store(identity, party, material_store, no_store, _MATERIAL_STORE)
    limits = Limits(rate=rate, burst=int(rate * _BURST_SECONDS))
    with (
        local_display(options) as display,
        raising_on(signal.SIGTERM),
        Server(definition, identity, store, listen_https, limits, material) as server,
    ):
        note(f"Auction {definition.name}, fingerprint {definition.fingerprint}")
        if server.outcome is None or again:
            _hold(server, definition, options, display)
        assert server.outcome is not None
        deployment.print_outcome(definition, server.outcome, as_json)
        _linger(linger)


def _check_store(definition: Definition, store: Path) -> None:
    """An empty store would agree to any list, and the results for two lists can expose a bid."""
    if definition.seconds_left() <= 0 and not os.path.lexists(store / JOURNAL_FILE):
        raise UsageError(
            f"bidding closed at {definition.closing_time}, and there is no store in {store}\n"
            "Give the --store that this server used or, if it never ran this auction, --new-store."
        )


def _hold(server: Server, definition: Definition, options: Options, observer: Observer) -> None:
    server.check_peer_port(options)
    server.check_material(options)
    if not server.desk.closed:
        note(
            f"Taking bids on port {server.site.port} until {definition.closing_time}, "
            f"with {counted(len(server.desk), 'bid')} in the store."
        )
    server.take_bids()
    note(f"Bidding has closed, with {counted(len(server.desk), 'bid')} at this server.")
    try:
        server.decide(options, observer)
    except PeerLost as error:
        advice = "The bids are kept. Run auction serve --again at every server."
        raise PeerLost(f"{error}\n{advice}", error.parties) from None
    assert server.certificate is not None
    listing = check_certificate(definition.event, server.certificate)
    for name, reason in listing.excluded.items():
        note(f"The bid of {name} is left out ({reason}).")
    note(f"The servers agreed on a list of {counted(len(listing.names), 'bid')}.")


def _linger(seconds: float) -> None:
    """The work is done, so a signal is an ordinary way to end this."""
    end = time.monotonic() + seconds
    with contextlib.suppress(KeyboardInterrupt):
        if seconds:
            note(f"Bidders can fetch the result for {seconds:g} s. Ctrl-C ends that.")
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _LONGEST_SLEEP))
