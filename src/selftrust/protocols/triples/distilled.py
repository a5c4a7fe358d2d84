"""The default source of material, by the Orlandi protocol."""

from collections.abc import Callable

from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.distill import distill, distillation_cost
from selftrust.protocols.triples.meter import Meter
from selftrust.protocols.triples.plan import plan_batch
from selftrust.protocols.triples.source import RealSource
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Triple
from selftrust.runtime.party import Party

SMALLEST_BATCH = 8
LARGEST_GUESS = 1000


def batching(peers: int) -> Batching:
    # A batch holds every party's commitments to all its calls in memory.
    return Batching(SMALLEST_BATCH, LARGEST_GUESS, 10_000 // peers)


class DistilledSource(RealSource):
    _advice = "--preprocessing packed is far faster"

    def _batching(self, peers: int) -> Batching:
        return batching(peers)

    def _cost(self, party: Party, count: int) -> float:
        return distillation_cost(party, plan_batch(count, party.options.security))

    async def _batch(
        self, party: Party, make_way: Callable[[], None], count: int, meter: Meter
    ) -> Triple[Committed]:
        plan = await party.compute(lambda: plan_batch(count, party.options.security))
        return await distill(party, plan, meter, make_way)
