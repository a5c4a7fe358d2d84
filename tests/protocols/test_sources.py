"""One suite for every source of material."""

from collections import Counter

from selftrust.protocols.triples import distilled
from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.source import RealSource
from selftrust.runtime.material import Needs
from tests.parties import SMALL, P, agreed


def test_a_stream_hands_on_exactly_what_was_asked_and_keeps_nothing(monkeypatch):
    monkeypatch.setattr(distilled, "batching", lambda peers: Batching(1, 1, largest=2))
    replenish, seen = RealSource.replenish, {1: [], 2: []}

    async def stream_first(source, party, needs, *, foreseen):
        async def sink(stock):
            columns = [*stock.take_triples(stock.triple_count)]
            pools = stock.bits, stock.randoms, stock.masks[8]
            columns += [pool.take(len(pool)) for pool in pools]
            opened = [await party.opener.open_verified(party.share(part)) for part in columns]
            seen[party.me].append([values.to_ints() for values in opened])

        await source.stream(party, Needs(3, 2, 2, Counter({8: 1})), sink)
        assert party.stock.shortfall(needs) == needs
        await replenish(source, party, needs, foreseen=foreseen)

    monkeypatch.setattr(RealSource, "replenish", stream_first)
    agreed(2, lambda rt: rt.preprocess(triples=1), **SMALL)
    assert seen[1] == seen[2]
    amounts = [[len(values) for values in batch[2:]] for batch in seen[1]]
    assert amounts == [[1, 0, 0, 0], [2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]]
    for a, b, c, bits, _, _ in seen[1]:
        assert c == [x * y % P for x, y in zip(a, b, strict=True)]
        assert set(bits) <= {0, 1}
