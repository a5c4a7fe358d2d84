"""The default source of material, by the Orlandi protocol."""

from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.bits import random_bits
from selftrust.protocols.triples.contribute import bounded_masks, rand
from selftrust.protocols.triples.distill import distill
from selftrust.protocols.triples.plan import plan_batch
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party

SMALLEST_BATCH = 8
LARGEST_GUESS = 1000


def batching(peers: int) -> Batching:
    # A batch holds all its ciphertexts, to and from every peer, in memory.
    return Batching(SMALLEST_BATCH, LARGEST_GUESS, 20_000 // max(2, peers))


class DistilledSource:
    def __init__(self) -> None:
        self._batching: Batching | None = None

    async def replenish(self, party: Party, needs: Needs, *, foreseen: bool) -> None:
        stock = party.stock
        while short := stock.shortfall(needs):
            if (missing := needs.triples + short.bits - stock.triple_count) > 0:
                await self._make_triples(party, missing, foreseen)
            elif short.bits:
                stock.bits.add(await random_bits(party, stock.take_triples(short.bits)))
            elif short.randoms:
                stock.randoms.add(await rand(party, short.randoms))
            else:
                for bits, count in sorted(short.masks.items()):
                    stock.masks[bits].add(await bounded_masks(party, count, bits))

    async def _make_triples(self, party: Party, missing: int, foreseen: bool) -> None:
        self._batching = self._batching or batching(len(party.peers))
        batches, count = self._batching.split(missing, foreseen)
        plan = await party.compute(lambda: plan_batch(count, party.options.security))
        for _ in range(batches):
            party.stock.add_triples(await distill(party, plan))
