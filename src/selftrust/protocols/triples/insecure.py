"""Material from a seed that every party knows, so nothing is secret. For tests and benchmarks.

The commitments are real, so the online phase does all its usual work and catches a cheater.
"""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from operator import add

from selftrust.commit import Opening
from selftrust.groups import Elements, Scalars, tuple_hash
from selftrust.protocols.triples.batching import even_parts
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Needs, Triple
from selftrust.runtime.party import Party

_Draw = Callable[[], Scalars]
"""Gives the same values at every call."""
_RECENT = 16
"""Blame goes through a few blocks side by side, and may come back to each many times."""


class InsecureSource:
    async def replenish(self, party: Party, needs: Needs, *, foreseen: bool) -> None:
        dealer = _Dealer(party, party.rounds.context("insecure"))
        short = party.stock.shortfall(needs)
        # Bits use up spare triples, as real ones do, so that the statistics are a real run's.
        spare = min(short.bits, max(0, party.stock.triple_count - needs.triples))
        if spare:
            party.stock.take_triples(spare)
        await party.compute(lambda: dealer.supply(short))
        party.stats.preprocessing.triples += short.triples + short.bits - spare


class _Dealt(Committed):
    __slots__ = ()
    seeded = True


class _Dealer:
    """Every party plays the same dealer, and keeps only its own shares and the seed."""

    def __init__(self, party: Party, seed: bytes) -> None:
        self._stock, self._scheme, self._group = party.stock, party.scheme, party.group
        self._me, self._members = party.me, party.members
        self._seed, self._draws = seed, 0
        self._commit = lru_cache(_RECENT)(self._commitments_of)

    def supply(self, short: Needs) -> None:
        stock = self._stock
        for count in even_parts(short.triples):
            a, b = self._uniform(count), self._uniform(count)
            stock.add_triples(Triple[_Draw](a, b, partial(_product, a, b)).map(self._deal))
        for count in even_parts(short.bits):
            stock.bits.add(self._deal(self._below(count, 1)))
        for count in even_parts(short.randoms):
            stock.randoms.add(self._deal(self._uniform(count)))
        for bits, total in sorted(short.masks.items()):
            for count in even_parts(total):
                stock.masks[bits].add(self._deal(self._below(count, bits)))

    def _next_seed(self) -> bytes:
        self._draws += 1
        return tuple_hash("draw", self._seed, self._draws)

    def _uniform(self, count: int) -> _Draw:
        return partial(self._group.derive_scalars, self._next_seed(), count)

    def _below(self, count: int, bits: int) -> _Draw:
        group, uniform = self._group, self._uniform(count)
        return lambda: group.powers_of_two(bits).matmul(uniform().bits(bits), bits)

    def _deal(self, draw: _Draw) -> Committed:
        values, seed = draw(), self._next_seed()
        opening = self._opening(values, seed, self._me)
        return _Dealt(opening, self._group.g**values, partial(self._commit, draw, seed))

    def _commitments_of(self, draw: _Draw, seed: bytes, party: int) -> Elements:
        return self._scheme.commit(self._opening(draw(), seed, party))

    def _opening(self, values: Scalars, seed: bytes, party: int) -> Opening:
        """The parties' blindings add up to zero, which makes the joint commitment cheap."""
        group, count = self._group, len(values)
        leader, *others = self._members
        if party != leader:
            return Opening(
                *(group.derive_scalars(seed + bytes([party, k]), count) for k in range(3))
            )
        zeros, rest = group.zeros(count), (self._opening(values, seed, i) for i in others)
        return Opening(values, zeros, zeros) + reduce(add, rest) * -1


def _product(a: _Draw, b: _Draw) -> Scalars:
    return a() * b()
