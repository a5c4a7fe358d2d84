"""Packed triples: MASCOT's combination and sacrifice, over packed Paillier products.

The parts are published, and their combination has no published proof; see docs/triples.md.
"""

from collections.abc import Callable
from functools import partial, reduce
from operator import add, mul

from selftrust.broadcast import flip_coin
from selftrust.commit import Opening
from selftrust.errors import CheatingDetected
from selftrust.groups import Group, Scalars
from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.contribute import contribute
from selftrust.protocols.triples.generate import FAILED_TEST, flip_challenge
from selftrust.protocols.triples.meter import Meter
from selftrust.protocols.triples.packing import SLOTS
from selftrust.protocols.triples.range_proof import MOST_CIPHERTEXTS
from selftrust.protocols.triples.raw_products import RawProducts, raw_cost, raw_products
from selftrust.protocols.triples.source import RealSource
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Triple
from selftrust.runtime.party import Party

SMALLEST_BATCH = 64
"""About as dear as a batch's keys, tables and proof."""
MODEST_BATCH = 1024
"""A triple then costs at most a tenth more than in the largest batch."""
COMMITMENTS = 5
"""For each triple: to a, b, c, â and ĉ."""


def batching(peers: int) -> Batching:
    return Batching(SMALLEST_BATCH, MOST_CIPHERTEXTS, MOST_CIPHERTEXTS, MODEST_BATCH)


class PackedSource(RealSource):
    def _batching(self, peers: int) -> Batching:
        return batching(peers)

    def _cost(self, party: Party, count: int) -> float:
        return raw_cost(party, count)

    async def _batch(
        self, party: Party, make_way: Callable[[], None], count: int, meter: Meter
    ) -> Triple[Committed]:
        # Steps 1 to 4.
        raw = await raw_products(party, count, meter, make_way)

        # 5. Only now that every reply is in may anyone know how the products are combined.
        coin = await flip_coin(party.rounds)
        shares = await party.compute(partial(combine, party.group, raw, coin))

        # 6. Commit.
        opening = await party.compute(partial(party.scheme.blind, shares))
        committed = await contribute(party, opening)
        a, b, c, a_hat, c_hat = await party.compute(lambda: _columns(party, committed, count))

        # 7. Sacrifice.
        await sacrifice(party, Triple(a, b, c), a_hat, c_hat)
        party.stats.preprocessing.triples += count
        return Triple(a, b, c)


def combine(group: Group, raw: RawProducts, coin: bytes) -> Scalars:
    """This party's shares of a, b, c, â and ĉ, one vector after the other.

    Two random combinations of three raw values are uniform even if a little of those has leaked.
    """
    count = len(raw.b)
    weights = group.derive_scalars(coin, 2 * SLOTS * count)
    rows = [weights[row * count : (row + 1) * count] for row in range(2 * SLOTS)]
    a, c, a_hat, c_hat = (
        reduce(add, map(mul, u, slots))
        for u in (rows[:SLOTS], rows[SLOTS:])
        for slots in (raw.a, raw.c)
    )
    return group.concatenate_scalars([a, raw.b, c, a_hat, c_hat])


def _columns(party: Party, committed: Committed, count: int) -> list[Committed]:
    """Vectors of `count` values, none of which keeps the others in memory."""
    by_party = {i: committed.by_party(i) for i in party.members}
    return [
        Committed.from_parties(committed.opening[k], {i: by_party[i][k] for i in party.members})
        for k in (slice(start, start + count) for start in range(0, len(committed), count))
    ]


async def sacrifice(
    party: Party, triples: Triple[Committed], a_hat: Committed, c_hat: Committed
) -> None:
    """Check that c = a·b, by using up â and ĉ = â·b. Six rounds."""
    a, b, c = triples
    # The challenge comes after every commitment, or errors could be made to cancel.
    t = await flip_challenge(party)
    masked = await party.compute(lambda: party.share(a) * t - party.share(a_hat))
    o = await party.opener.open_material(masked)
    await _check_zero(party, [(c, t), (c_hat, -1), (b, -o)])


async def _check_zero(party: Party, terms: list[tuple[Committed, Scalars | int]]) -> None:
    """Check that the terms, each times its public factors, add up to zeros. One round.

    The parties open only the blindings of one random combination, and no share of a value.
    """
    rounds, group = party.rounds, party.group
    context = rounds.context("zero")

    def weigh() -> tuple[list[Scalars], Opening]:
        chi = group.derive_weights(context, len(terms[0][0]))
        weights = [chi * factors for _, factors in terms]
        parts = (base.opening.dot(w) for (base, _), w in zip(terms, weights, strict=True))
        return weights, reduce(add, parts)

    weights, mine = await party.compute(weigh)
    message = mine.blind1.to_bytes() + mine.blind2.to_bytes()
    received = await rounds.whisper("sacrifice", dict.fromkeys(party.members, message))
    blinds = group.zeros(2)
    for sender, data in received.items():
        with rounds.blaming(sender):
            blinds += group.decode_scalars(data)

    def holds() -> bool:
        weighted = [(base.commitments, w) for (base, _), w in zip(terms, weights, strict=True)]
        return party.scheme.vartime_holds(weighted, Opening(group.zeros(1), blinds[0], blinds[1]))

    if not await party.compute(holds):
        raise CheatingDetected(FAILED_TEST)
