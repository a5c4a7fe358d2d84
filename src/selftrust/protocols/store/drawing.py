"""How a runtime gets stored material.

Forks reach the store in an order that differs between parties, so the first party allots the
items. The others accept only items that are still free, and no more than the flush asks for. An
allotment changes nothing on the disk: items are spent when a flush uses them.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from selftrust.errors import InputError
from selftrust.protocols.store.inventory import (
    SPAN_SIZE,
    Inventory,
    Span,
    decode_spans,
    encode_spans,
)
from selftrust.protocols.store.kinds import BITS, TRIPLES, amounts_of, needs_of, put
from selftrust.protocols.store.store import Store
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party


class Commons:
    """What all parties hold and no runtime has been allotted. It lives on the engine."""

    def __init__(self, store: Store, items: Inventory) -> None:
        self.store, self.free = store, items
        self.at_first = items.amounts()
        # An honest allotment is the front of the first party's list, which never gains a gap.
        self.longest_allotment = SPAN_SIZE * len(list(items))


class StoredSupply:
    """One runtime's. All that it holds is the same at every party, whatever other forks do."""

    def __init__(self, commons: Commons) -> None:
        self._commons, self._store = commons, commons.store
        self._allotted = Inventory()
        self._on_offer = set(commons.at_first)
        """The kinds that have not yet run out."""
        self._withdrawn: dict[int, Span] = {}
        """By kind, the last cell that every party is known to have taken off its disk. Items are
        spent in order, so no earlier one comes up again."""

    async def draw(self, party: Party, needs: Needs, reserve: Needs) -> Needs:
        if self._on_offer or self._allotted:
            await self._allot(party, needs + reserve)
            await self._spend(party, needs)
        return _less(reserve, self._allotted.amounts()) if reserve else reserve

    async def _allot(self, party: Party, wanted: Needs) -> None:
        """One round, if something is lacking that the store may have."""
        held, free, leader = self._allotted.amounts(), self._commons.free, party.members[0]
        if not any(kind in self._on_offer for kind, _ in _lacking(party, wanted, held)):
            return
        spans: list[Span] = []
        if party.me == leader:
            for kind, count in _lacking(party, wanted, tally := held.copy()):
                taken = free.take(kind, count)
                tally[kind] += _count(taken, kind)
                spans += taken
        limits = {leader: self._commons.longest_allotment}
        received = await party.rounds.announce("allotted", encode_spans(spans), limits, exact=False)
        if party.me != leader:
            with party.rounds.blaming(leader):
                spans = decode_spans(received[leader])
                _claim(free, spans)
        granted = Inventory(spans).amounts()
        for kind, count in _lacking(party, wanted, held):
            if granted[kind] < count:
                self._on_offer.discard(kind)
            held[kind] += (accepted := min(count, granted[kind]))
            granted[kind] -= accepted
        if granted.total():
            raise party.rounds.accuse([leader], "it allotted more stored material than is needed")
        for span in spans:
            self._allotted.add(span)

    async def _spend(self, party: Party, needs: Needs) -> None:
        """One round, if a piece is begun."""
        spans: list[Span] = []
        for kind, count in _lacking(party, needs, tally := Counter[int]()):
            spans += self._allotted.take(kind, count)
            tally[kind] = _count(spans, kind)

        def load() -> None:
            for kind, columns in self._store.spend(spans):
                put(party.stock, kind, columns)

        if self._store.has_in_hand(spans):
            load()
        else:
            await party.compute(load)
        cells = [part.cell() for span in spans for part in span.in_pieces()]
        if any(cell != self._withdrawn.get(cell.lot.kind) for cell in cells):
            # Nothing that depends on an item leaves before every party has spent it. So whoever
            # is up to date knows of all that a party with a restored store may have used.
            await party.rounds.sync()
            self._withdrawn |= {cell.lot.kind: cell for cell in cells}


def _lacking(party: Party, wanted: Needs, held: Counter[int]) -> Iterator[tuple[int, int]]:
    """By kind, what the stock and `held` lack. The caller may add to `held` on the way.

    Bits come first, since a triple has to stand in for each one that is still lacking then.
    """
    short = amounts_of(party.stock.shortfall(wanted))
    for kind in (BITS, TRIPLES, *sorted(short.keys() - {BITS, TRIPLES})):
        count = short[kind]
        if kind == TRIPLES:
            count = wanted.triples + max(0, short[BITS] - held[BITS]) - party.stock.triple_count
        if count > held[kind]:
            yield kind, count - held[kind]


def _claim(free: Inventory, spans: Sequence[Span]) -> None:
    for span in spans:
        if span not in free:
            raise InputError("it allotted stored material that is spent, or that was never there")
        free.remove(span)


def _count(spans: Sequence[Span], kind: int) -> int:
    return sum(stop - start for lot, start, stop in spans if lot.kind == kind)


def _less(reserve: Needs, held: Counter[int]) -> Needs:
    """What `held` does not cover. Its spare triples count as bits."""
    amounts = amounts_of(reserve)
    spare = max(0, held[TRIPLES] - amounts[TRIPLES])
    return needs_of(amounts - held - Counter({BITS: spare}))
