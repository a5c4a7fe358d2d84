"""What the real sources share: triples in batches, and from them and beside them all the rest."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from selftrust.protocols.triples.batching import Batching, even_parts
from selftrust.protocols.triples.bits import random_bits
from selftrust.protocols.triples.contribute import bounded_masks, rand
from selftrust.protocols.triples.meter import Meter, making
from selftrust.protocols.triples.pipeline import overlap
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Needs, Pool, Stock, Triple
from selftrust.runtime.party import Party

Sink = Callable[[Stock], Awaitable[None]]


class RealSource(ABC):
    """A source whose material is secret. A subclass makes one batch of triples."""

    _advice = ""
    """For the progress line, if a request takes long."""

    def __init__(self) -> None:
        self._on_demand: Batching | None = None

    @abstractmethod
    def _batching(self, peers: int) -> Batching: ...

    @abstractmethod
    def _cost(self, party: Party, count: int) -> float:
        """All that a batch of `count` triples books on its meter."""

    @abstractmethod
    async def _batch(
        self, party: Party, make_way: Callable[[], None], count: int, meter: Meter
    ) -> Triple[Committed]:
        """`count` triples, verified."""

    async def replenish(self, party: Party, needs: Needs, *, foreseen: bool) -> None:
        stock = party.stock
        self._on_demand = self._on_demand or self._batching(len(party.peers))

        async def keep(triples: Triple[Committed]) -> None:
            await party.compute(partial(stock.add_triples, triples), len(triples.a))

        while short := stock.shortfall(needs):
            used = needs.triples + short.bits
            if (missing := used - stock.triple_count) > 0:
                sizes = self._on_demand.split(missing, foreseen, used)
                await self._make_triples(party, sizes, keep)
                if not foreseen:
                    await party.tidy_after_batch()
            for count in even_parts(short.bits):
                await _add(party, stock.bits, await random_bits(party, stock.take_triples(count)))
            for add_block in _mask_blocks(party, short):
                await add_block(stock)

    async def stream(self, party: Party, needs: Needs, sink: Sink) -> None:
        """Make exactly `needs`, whatever `party.stock` holds, and keep none of it.

        `sink` gets each batch once it is verified, as a stock of its own, in the same order at
        every party. It may use the party's rounds. Memory does not grow with the amount.
        """
        triples_left, bits_left = needs.triples, needs.bits

        async def hand_on(triples: Triple[Committed]) -> None:
            nonlocal triples_left, bits_left
            stock, kept = Stock(party.scheme), min(triples_left, len(triples.a))
            stock.add_triples(triples.map(lambda column: column[:kept]))
            if kept < len(triples.a):
                stock.bits.add(await random_bits(party, triples.map(lambda column: column[kept:])))
            triples_left, bits_left = triples_left - kept, bits_left - len(stock.bits)
            await sink(stock)

        while missing := triples_left + bits_left:
            sizes = self._batching(len(party.peers)).split(missing, foreseen=True)
            await self._make_triples(party, sizes, hand_on)
        for add_block in _mask_blocks(party, needs):
            await add_block(block := Stock(party.scheme))
            # Only the next round shows that all parties got the same commitments.
            await party.rounds.sync()
            await sink(block)

    async def _make_triples(
        self,
        party: Party,
        sizes: list[int],
        deliver: Callable[[Triple[Committed]], Awaitable[None]],
    ) -> None:
        cost = await party.compute(lambda: sum(self._cost(party, count) for count in sizes))
        meter = Meter(party, f"{making(sum(sizes))}\n{self._advice}".strip(), cost)
        jobs = [partial(self._batch, count=count, meter=meter) for count in sizes]
        await overlap(party, jobs, deliver)
        meter.finish()


async def _add(party: Party, pool: Pool, batch: Committed) -> None:
    await party.compute(partial(pool.add, batch), len(batch))


def _mask_blocks(party: Party, needs: Needs) -> Iterator[Callable[[Stock], Awaitable[None]]]:
    """For each block of uniform values or bounded masks, what makes it and adds it to a stock."""

    async def add_randoms(count: int, stock: Stock) -> None:
        await _add(party, stock.randoms, await rand(party, count))

    async def add_masks(count: int, bits: int, stock: Stock) -> None:
        await _add(party, stock.masks[bits], await bounded_masks(party, count, bits))

    for count in even_parts(needs.randoms):
        yield partial(add_randoms, count)
    for bits, total in sorted(needs.masks.items()):
        for count in even_parts(total):
            yield partial(add_masks, count, bits)
