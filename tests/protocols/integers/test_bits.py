"""Bits, shifts and logic, against Python's integers."""

import itertools

import pytest

from selftrust import SecureInt
from tests.parties import agreed
from tests.protocols.integers.ranges import check, check_model, edges

SMALL_RANGES = [range(2), range(-1, 1), range(-3, -2), range(16), range(-8, 8), range(5, 12)]
SMALL_RANGES += [range(-11, -4), range(-2, 19)]


@pytest.mark.parametrize("values", [*SMALL_RANGES, edges(32, signed=True)], ids=str)
def test_shifts_by_public_amounts(values):
    amounts = (0, 1, 2, 3, 4, 5, 30, 31, 200)
    bounds = check_model(lambda x: [y for m in amounts for y in (x >> m, x << m)], values)
    low, high = min(values), max(values)
    assert bounds == [
        ends for m in amounts for ends in ((low >> m, high >> m), (low << m, high << m))
    ]


@pytest.mark.parametrize("amounts", [range(8), range(2, 5), [0, 4, 5, 6, 200]], ids=str)
@pytest.mark.parametrize("values", [range(-9, 20), range(3, 8)], ids=str)
def test_shifts_by_secret_and_differing_amounts(values, amounts):
    public = [m for _, m in itertools.product(values, amounts)]
    check_model(
        lambda x, m: [x >> m, x << m, -77 >> m, 1 << m, x >> public, x << public],
        values,
        amounts,
        reference=lambda x, m: [x >> m, x << m, -77 >> m, 1 << m, x >> m, x << m],
    )


@pytest.mark.parametrize("values", [*SMALL_RANGES, edges(32, signed=True)], ids=str)
def test_bits(values):
    length = next(k for k in itertools.count(1) if fits(values, k))
    counts = (1, 2, 4, None, 40, 3)
    check_model(
        lambda x: [
            *map(x.to_bits, counts),
            SecureInt.from_bits(x.to_bits(), values[0] < 0),
            x >> 2,
        ],
        values,
        reference=lambda x: [
            *([x >> j & 1 for j in range(n or length)] for n in counts),
            x,
            x >> 2,
        ],
    )


def fits(values, bits):
    low = -(2 ** (bits - 1)) if min(values) < 0 else 0
    return low <= min(values) and max(values) < low + 2**bits


def test_bits_of_arrays_that_run_together():
    async def main(rt):
        x = SecureInt.input(rt, 1, [[1, 2], [5, 6]], bits=3, shape=(2, 2))
        y = SecureInt.input(rt, 2, 3, bits=3)
        listed = SecureInt.from_bits([y > 1, 0, 1], signed=True)
        results = [x.to_bits(), y.to_bits(), x[:0].to_bits(), listed]
        return await rt.gather(*map(rt.open, results)), results[2].shape, listed.bounds

    bits = [[[1, 0, 0], [0, 1, 0]], [[1, 0, 1], [0, 1, 1]]]
    assert agreed(3, main) == ([bits, [1, 1, 0], [], -3], (0, 2, 3), (-4, 3))


@pytest.mark.parametrize(
    ("left", "right"),
    list(
        itertools.combinations_with_replacement(
            [range(2), range(11), range(-4, 4), range(-9, -2)], 2
        )
    ),
    ids=str,
)
def test_logic_on_two_secrets(left, right):
    check_model(lambda x, y: [x & y, y | x, x ^ y, ((x ^ y) | x) >> 1], left, right)


@pytest.mark.parametrize("values", [range(2), range(-1, 1), range(5, 12), range(-8, 8)], ids=str)
def test_logic_with_public_numbers(values):
    masks = (0, 1, -1, -6, 6, 2**200 + 3, -(2**200), -6)
    check_model(lambda x: [y for m in masks for y in (x & m, m | x, x ^ m)], values)


def test_logic_with_an_array_of_either_sign():
    check_model(
        lambda x: [x ^ [5, -3, 0, -8]],
        cases=[(9,), (-2,), (0,), (-7,)],
        reference={9: 12, -2: 3, 0: 0, -7: 1}.get,
    )


def test_the_bounds_of_logic():
    bounds = check_model(lambda x, y: [x & y, x | y, x ^ y, x & -4, -x | 3], [2, 200], [3, 9])
    assert bounds == [(0, 9), (3, 255), (0, 255), (0, 200), (-200, -1)]


@pytest.mark.parametrize("bits", [9, 16])
def test_equality_in_two_stages(bits):
    check(lambda x: x == 0, [0, 1 - 2**bits, 2**bits - 1, *((-2) ** j for j in range(bits))])


def test_every_small_number_between_two_parties():
    check(
        lambda x: [x >> 1, x >> 2, x >> 3, x & 3, x.to_bits()],
        range(-16, 16),
        reference=lambda x: [x >> 1, x >> 2, x >> 3, x & 3, [x >> j & 1 for j in range(5)]],
    )
    check(lambda x, y: [x ^ y, x >> y, x << y], range(-4, 4), range(4))
