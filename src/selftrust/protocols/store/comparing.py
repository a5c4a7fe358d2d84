"""At set-up, the parties find the material that all of them hold unspent.

What any party has spent is erased everywhere. What some party has never had is kept, since that
party may only have been started with the wrong store. Either is reported.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING

from selftrust.errors import InputError
from selftrust.protocols.store.inventory import (
    MAX_OFFER,
    Inventory,
    Lot,
    decode_spans,
    encode_spans,
)
from selftrust.protocols.store.kinds import in_words
from selftrust.protocols.store.place import discard_command
from selftrust.runtime.party import Party

if TYPE_CHECKING:
    from selftrust.protocols.store.store import Store

_UNKNOWN, _KNOWN, _DESTROYED = range(3)


@dataclass(frozen=True)
class _Position:
    """What one party says of its store."""

    unspent: Inventory
    known: set[Lot]
    """Of all that any party offers, the lots that this one has or has had."""
    destroyed: set[Lot]


async def compare_stores(
    party: Party, store: "Store | None", say: Callable[[str], None]
) -> Inventory:
    """The items that the session may use, in three rounds."""
    rounds = party.rounds
    mine = Inventory() if store is None else store.holding.items
    limits = dict.fromkeys(party.peers, MAX_OFFER)
    offers = {}
    received = await rounds.announce("stored", encode_spans(mine), limits, exact=False)
    for sender, data in received.items():
        with rounds.blaming(sender):
            offers[sender] = Inventory(decode_spans(data))

    lots = sorted({lot for offer in offers.values() for lot in offer.lots})
    answer = await party.compute(lambda: _answer(store, lots))
    positions = {}
    for sender, data in (await rounds.announce("known", answer)).items():
        with rounds.blaming(sender):
            positions[sender] = _read_position(offers[sender], dict(zip(lots, data, strict=True)))
    await rounds.sync()

    own = positions.pop(party.me)
    peers = {rounds.describe(peer): position for peer, position in positions.items()}
    await party.compute(lambda: _settle(store, own, peers, say))
    return reduce(and_, offers.values(), mine)


def _answer(store: "Store | None", lots: list[Lot]) -> bytes:
    if store is None:
        return bytes([_UNKNOWN] * len(lots))
    from selftrust.protocols.store.schema import State

    states = store.records.states(lots)
    codes = {lot: _DESTROYED if states[lot] == State.DESTROYED else _KNOWN for lot in states}
    return bytes(codes.get(lot, _UNKNOWN) for lot in lots)


def _read_position(offer: Inventory, codes: Mapping[Lot, int]) -> _Position:
    if max(codes.values(), default=0) > _DESTROYED or any(codes[x] != _KNOWN for x in offer.lots):
        raise InputError("what it says of its store makes no sense")
    known = {lot for lot, code in codes.items() if code != _UNKNOWN}
    return _Position(offer, known, {lot for lot in known if codes[lot] == _DESTROYED})


def _settle(
    store: "Store | None",
    own: _Position,
    peers: Mapping[str, _Position],
    say: Callable[[str], None],
) -> None:
    # The report comes first, so that a kill cannot leave a loss unreported.
    for line in _peers_surplus(own, peers):
        say(line)
    if store is not None:
        _catch_up(store, peers, say)


def _peers_surplus(own: _Position, peers: Mapping[str, _Position]) -> Iterator[str]:
    lacked = Inventory()
    for name, peer in peers.items():
        if behind := peer.unspent.of(own.known) - own.unspent:
            yield (
                f"the store of {name} is behind this one by {in_words(behind.amounts())}, which "
                "it must skip. This party has discarded them, a run was cut short, or that store "
                "was restored from a backup"
            )
        for span in peer.unspent - peer.unspent.of(own.known):
            lacked.add(span)
    if lacked:
        yield (
            f"other parties have stored {in_words(lacked.amounts())} that this party lacks, so "
            "none of it is used. If this party has it in another folder, name that"
        )


def _catch_up(store: "Store", peers: Mapping[str, _Position], say: Callable[[str], None]) -> None:
    from selftrust.protocols.store.schema import State

    left, new = store.holding.items, store.holding.in_state(State.NEW)
    states = dict.fromkeys(left.lots, State.READY)

    def set_aside(items: Inventory, state: State | None, report: str) -> None:
        nonlocal left
        if items:
            say(report.replace("{}", in_words(items.amounts()), 1))
            states.update(dict.fromkeys(items.lots, state) if state else {})
            left -= items

    for name, peer in peers.items():
        report = f"destroying {{}}, as {name} reports a failed check"
        set_aside(left.of(peer.destroyed), State.DESTROYED, report)
    before = left
    for name, peer in peers.items():
        report = (
            f"skipping {{}} that {name} has spent or discarded. A run was cut short, this store "
            "was restored from a backup, or that party is wasting material"
        )
        set_aside(left.of(peer.known) - peer.unspent, None, report)
    skipped = before - left
    for name, peer in peers.items():
        report = f"dropping {{}} of an interrupted batch, which {name} has not stored"
        set_aside((left & new) - new.of(peer.known), State.DISCARDED, report)
    for name, peer in peers.items():
        report = (
            f"keeping {{}} unused, which {name} lacks. It may have been started with another "
            "store or none. If its store is lost, run "
            + discard_command(store.place.folder, "--discard-unmatched")
        )
        set_aside(left - left.of(peer.known), State.UNMATCHED, report)

    store.records.mark({lot: to for lot, to in states.items() if to != store.holding.states[lot]})
    store.records.erase_ended()
    store.skip(skipped)
