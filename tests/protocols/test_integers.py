"""SecureInt against Python's integers."""

import itertools
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selftrust import (
    BoundError,
    InputError,
    SecureInt,
    Share,
    UsageError,
    if_else,
    open_is_zero,
    stack,
)
from tests.parties import SMALL, agreed, run

COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def compare_all(pairs, bits, signed, comparisons=COMPARISONS, **options):
    async def main(rt):
        x, y = SecureInt.input(
            rt,
            [1, 2],
            [pair[rt.id - 1] for pair in pairs],
            bits=bits,
            signed=signed,
            shape=len(pairs),
        )
        return await rt.open([compare(x, y) for compare in comparisons])

    expected = [[int(compare(a, b)) for a, b in pairs] for compare in comparisons]
    assert agreed(2, main, **options) == expected


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("bits", [1, 2, 3])
def test_every_pair_of_small_numbers(bits, signed):
    low = -(2 ** (bits - 1)) * signed
    compare_all(list(itertools.product(range(low, low + 2**bits), repeat=2)), bits, signed)


@pytest.mark.parametrize("bits", [5, 20, 32, 101, 102, 185])
def test_the_edges_of_wider_ranges(bits):
    top = 2**bits - 1
    pairs = [(0, top), (top, 0), (top, top), (top - 1, top), (top // 2 + 1, top // 2)]
    compare_all(pairs, bits, signed=False, comparisons=[operator.gt, operator.eq])


@pytest.mark.parametrize("checks", ["lazy", "eager"])
def test_comparison_with_real_material(checks):
    pairs = [(1, 2), (3, 3)]
    compare_all(pairs, 2, signed=False, comparisons=[operator.lt], checks=checks, **SMALL)


@pytest.mark.parametrize("many", [20, pytest.param(1000, marks=pytest.mark.services)])
@pytest.mark.parametrize(("compare", "triples"), [(operator.lt, 74), (operator.eq, 43)])
def test_the_cost_of_comparing_32_bits(compare, triples, many):
    def cost(count):
        async def main(rt):
            x, y = SecureInt.input(rt, rt.players, rt.id, bits=32)
            await rt.synchronize()
            before = rt.stats.online.rounds
            await rt.open([compare(x, y) for _ in range(count)])
            return rt.stats.online.rounds - before - 3, rt.stats.online.triples

        return agreed(2, main)

    # The barrier before the masked opening is free here, since nothing is pending.
    assert cost(1) == (1 + 5, triples)
    assert cost(many) == (1 + 5, many * triples)


@settings(max_examples=15)
@given(st.lists(st.sampled_from([-8, 0, 7]) | st.integers(-8, 7), min_size=1, max_size=7))
def test_reductions_take_the_first_on_a_tie(values):
    async def main(rt):
        x = SecureInt.input(rt, 1, values, bits=4, signed=True, shape=len(values))
        return await rt.open([x.max(), x.min(), x.argmax(), x.argmin(), abs(x), x.clip(-3, 2)])

    top, bottom = max(values), min(values)
    clipped = [min(max(value, -3), 2) for value in values]
    expected = [top, bottom, values.index(top), values.index(bottom), [*map(abs, values)], clipped]
    assert agreed(2, main) == expected


@pytest.mark.parametrize(
    ("expression", "bounds"),
    [
        (lambda x, y: x + y, (-8, 262)),
        (lambda x, y: x - y, (-7, 263)),
        (lambda x, y: 3 - y, (-4, 11)),
        (lambda x, y: x * y * -2, (-3570, 4080)),
        (lambda x, y: y**2, (0, 64)),
        (lambda x, y: abs(y), (0, 8)),
        (lambda x, y: x > y, (0, 1)),
        (lambda x, y: 200 <= x, (0, 1)),  # noqa: SIM300
        (lambda x, y: x >= -1, (0, 1)),
        (lambda x, y: x == 256, (0, 1)),
    ],
)
def test_bounds_follow_the_arithmetic(expression, bounds):
    async def main(rt):
        x = SecureInt.input(rt, 1, 255, bits=8)
        y = SecureInt.input(rt, 2, -8, bits=4, signed=True)
        result = expression(x, y)
        return result.bounds, await rt.open(result)

    assert agreed(2, main) == (bounds, expression(255, -8))


def test_bounds_of_arrays_choices_and_clipping():
    async def main(rt):
        x = SecureInt.input(rt, 1, [1, 15, 3], bits=4, shape=3)
        results = [
            x.sum(),
            x @ [1, -2, 3],
            stack([x[0], 100]),
            if_else(x[0] < x[1], -5, x[2]),
            x.clip(high=9),
            x.clip(20, 30),
            x.clip(low=20),
        ]
        return [result.bounds for result in results], await rt.open(results)

    assert agreed(2, main) == (
        [(0, 45), (-30, 60), (0, 100), (-5, 15), (0, 9), (20, 20), (20, 20)],
        [19, -20, [1, 100], -5, [1, 9, 3], [20] * 3, [20] * 3],
    )


def test_logic_on_bits():
    async def main(rt):
        x, y = SecureInt.input(rt, [1, 2], [[0, 0, 1, 1], [0, 1, 0, 1]][rt.id - 1], bits=1, shape=4)
        results = [x & y, x | y, x ^ y, ~x, 1 ^ x, if_else(x | y, 1, 0)]
        assert {result.bounds for result in results} == {(0, 1)}
        return await rt.open(results), rt.stats.online.triples

    table = [[0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0], [0, 1, 1, 1]]
    assert agreed(2, main) == (table, 4 * 4)


@pytest.mark.parametrize("options", [{}, SMALL], ids=["insecure", "distilled"])
def test_preprocessed_triples_serve_for_bits_too(options):
    async def main(rt):
        await rt.preprocess(triples=7)
        x, y = SecureInt.input(rt, rt.players, rt.id, bits=4)
        return await rt.open(x < y), rt.stats.preprocessing.triples, rt.stats.online.triples

    assert agreed(2, main, **options) == (1, 7, 7)


def test_the_widest_integers_open_correctly():
    async def main(rt):
        x = SecureInt.input(rt, 1, 2**250 - 1, bits=250)
        return await rt.open(stack([x, -x]))

    assert agreed(2, main) == [2**250 - 1, 1 - 2**250]


def test_with_a_share_the_result_is_a_share():
    async def main(rt):
        x, s = SecureInt.input(rt, 1, 5, bits=4), rt.input(2, 7)
        results = [x + s, s - x, x * s, stack([x, s]), if_else(x > 1, s, x), x.as_share()]
        assert {type(result) for result in results} == {Share}
        return await rt.open(results)

    assert agreed(2, main) == [12, 2, 35, [5, 7], 7, 5]


def test_the_public_zero_test_takes_one_triple():
    async def main(rt):
        x = rt.input(1, [0, 1, -1], shape=3)
        return await open_is_zero(x), await open_is_zero([x.sum()]), rt.stats.online.triples

    assert agreed(3, main) == ([True, False, False], [True], 4)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda rt, x: x**3, BoundError, "300 bits"),
        (lambda rt, x: x * x < 5, BoundError, "200 bits"),
        (lambda rt, x: if_else(x, 1, 2), BoundError, "0 or 1"),
        (lambda rt, x: x & x.as_share(), TypeError, "no range"),
        (lambda rt, x: ~x, BoundError, "0 or 1"),
        (lambda rt, x: x.clip(x), TypeError, "not a secret"),
        (lambda rt, x: SecureInt.input(1, 5, bits=4), UsageError, "runtime comes first"),
        (lambda rt, x: x < 0.5, TypeError, "float"),
        (lambda rt, x: x**0.5, TypeError, "isqrt"),
        (lambda rt, x: max(x, x + 1), TypeError, "if_else"),
        (lambda rt, x: SecureInt.input(rt, 1, 1, bits=251), BoundError, "1 to 250"),
        (lambda rt, x: SecureInt.input(rt, 1, 256, bits=8), InputError, "0 to 255"),
        (lambda rt, x: SecureInt.input(rt, 1, -1, bits=8), InputError, "signed=True"),
        (lambda rt, x: SecureInt.input(rt, 1, 128, bits=8, signed=True), InputError, "-128 to 127"),
    ],
)
def test_misuse_is_refused_when_it_is_written(misuse, error, message):
    async def main(rt):
        misuse(rt, SecureInt.input(rt, 1, 1, bits=100))

    with pytest.raises(error, match=message):
        run(2, main)
