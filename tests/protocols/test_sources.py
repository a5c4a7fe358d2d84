"""One suite for every source of material."""

import itertools
from collections import Counter

import pytest

from selftrust import SecureInt, UsageError
from selftrust.options import CHOICES, Options
from selftrust.protocols.triples import distilled, packed
from selftrust.protocols.triples.batching import Batching, even_parts
from selftrust.protocols.triples.raw_products import RawProducts
from selftrust.protocols.triples.source import RealSource
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party
from tests.parties import GROUP, PACKED, SOURCES, P, agreed, shorten_range_proofs

every_source = pytest.mark.parametrize("source", SOURCES)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.services)


def cut_into_batches_of(monkeypatch, largest):
    shorten_range_proofs(monkeypatch)
    for module in (distilled, packed):
        monkeypatch.setattr(module, "batching", lambda peers: Batching(1, 1, largest))


def test_the_suite_has_every_source():
    assert set(SOURCES) == set(CHOICES["preprocessing"])


@every_source
@pytest.mark.parametrize(
    ("n", "options"),
    [
        (2, {}),
        slow(3, {"group": "P-256", "checks": "eager"}),
        slow(3, {"group": "secp256k1", "without": [1]}),
    ],
    ids=str,
)
def test_a_program_gets_triples_bits_and_masks(source, n, options):
    async def main(rt):
        await rt.preprocess(triples=20)
        x, y = SecureInt.input(rt, rt.players[:2], 3 + rt.players.index(rt.id), bits=4)
        return await rt.open([x * y, x < y, y < x])

    assert agreed(n, main, **SOURCES[source] | options) == [12, 1, 0]


@pytest.mark.services
@pytest.mark.parametrize(
    ("n", "options"),
    [(9, {"group": "secp256k1"}), (2, {"paillier_bits": 2051}), (2, {"paillier_bits": 4096})],
    ids=str,
)
def test_packed_triples_at_other_sizes(n, options, monkeypatch):
    shorten_range_proofs(monkeypatch)

    async def main(rt):
        await rt.preprocess(triples=3)
        x = rt.random_share(shape=3)
        return await rt.open([x, x * x]), rt.group.order

    (x, squares), order = agreed(n, main, **PACKED | options)
    assert squares == [value**2 % order for value in x]


@every_source
def test_triples_are_right_and_uniform_across_batches(source, monkeypatch):
    cut_into_batches_of(monkeypatch, 2)
    take, taken = Party.take_triples, {}

    def spy(party, count):
        taken[party.me] = take(party, count)
        return taken[party.me]

    async def main(rt):
        x = rt.random_share(shape=3)
        await rt.open(x * x)
        return rt.stats.preprocessing.triples

    monkeypatch.setattr(Party, "take_triples", spy)
    assert agreed(2, main, **SOURCES[source]) == 3
    a, b, c = ((x.shares + y.shares).to_ints() for x, y in zip(*taken.values(), strict=True))
    assert c == [x * y % P for x, y in zip(a, b, strict=True)]
    assert len({*a, *b}) == 6
    assert min(a + b) > 2**200


@pytest.mark.parametrize("source", ["distilled", slow("packed")])
def test_a_stream_hands_on_exactly_what_was_asked_and_keeps_nothing(source, monkeypatch):
    cut_into_batches_of(monkeypatch, 2)
    replenish, seen = RealSource.replenish, {1: [], 2: []}

    async def stream_first(source, party, needs, *, foreseen):
        async def sink(stock):
            columns = [*stock.take_triples(stock.triple_count)]
            pools = stock.bits, stock.randoms, stock.masks[8]
            columns += [pool.take(len(pool)) for pool in pools]
            opened = [await party.opener.open_verified(party.share(part)) for part in columns]
            seen[party.me].append([values.to_ints() for values in opened])

        await source.stream(party, Needs(2, 3, 2, Counter({8: 1})), sink)
        assert party.stock.shortfall(needs) == needs
        await replenish(source, party, needs, foreseen=foreseen)

    monkeypatch.setattr(RealSource, "replenish", stream_first)
    agreed(2, lambda rt: rt.preprocess(triples=1), **SOURCES[source])
    assert seen[1] == seen[2]
    amounts = [[len(values) for values in batch[2:]] for batch in seen[1]]
    assert amounts == [[1, 0, 0, 0], [1, 1, 0, 0], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]]
    for a, b, c, bits, _, _ in seen[1]:
        assert c == [x * y % P for x, y in zip(a, b, strict=True)]
        assert set(bits) <= {0, 1}


@pytest.mark.parametrize(
    ("total", "largest", "parts"),
    [(0, 4, []), (4, 4, [4]), (5, 4, [2, 3]), (20_000, 4096, [4000] * 5)],
)
def test_an_amount_is_cut_evenly(total, largest, parts):
    assert even_parts(total, largest) == parts


@pytest.mark.parametrize(("used", "level"), [(1, 1024), (8, 2048), (16, 4096)])
def test_packed_batches_on_demand_grow_as_far_as_the_flushes_call_for(used, level):
    batching = packed.batching(1)
    sizes = [batching.split(1, foreseen=False, used=used) for _ in range(9)]
    assert sizes == [[min(64 << k, level)] for k in range(9)]
    assert batching.split(1, foreseen=False, used=100) == [4096]
    assert batching.split(3000, foreseen=True) == [3000]


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"paillier_bits": 2047}, "--paillier-bits of 2048"),
        ({"paillier": "main"}, "--paillier subgroup"),
        ({"random_share": "fpp"}, "--random-share rand"),
    ],
)
def test_options_that_packed_triples_cannot_honour_are_refused(options, cure):
    with pytest.raises(UsageError, match=f"--preprocessing packed needs {cure}"):
        Options(**PACKED | options)


def test_every_weight_of_the_combination_is_fresh_from_the_coin():
    """With û = u, or one u for two triples, the opened t·a − â would tell of a."""
    count, weights = 2, []
    for coin, slot in itertools.product((bytes(32), b"\1" * 32), range(3)):
        unit = [GROUP.scalars([int(k == slot)] * count) for k in range(3)]
        raw = RawProducts(unit, GROUP.scalars([5, 6]), [column * 7 for column in unit])
        shares = packed.combine(GROUP, raw, coin)
        a, b, c, a_hat, c_hat = (shares[k * count : (k + 1) * count] for k in range(5))
        assert (b, c, c_hat) == (raw.b, a * 7, a_hat * 7)
        weights += a.to_ints() + a_hat.to_ints()
    assert len(set(weights)) == 24
    assert min(weights) > 2**200
