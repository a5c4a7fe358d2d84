"""Division, remainder and square root, against Python's integers."""

import itertools
import math
import random

import numpy as np
import pytest

from selftrust import SecureInt
from tests.parties import SMALL, agreed
from tests.protocols.integers.model import ROUNDINGS
from tests.protocols.integers.ranges import check, check_model, edges

slow = pytest.mark.services
each_rounding = pytest.mark.parametrize("rounding", ROUNDINGS)


def divided(x, d):
    return divmod(x, d) if d else (0, 0)


def near_multiples(dividends, divisors):
    """The pairs on either side of a step of the quotient, where an estimate goes wrong first."""
    low, high = min(dividends), max(dividends)
    pairs = {(x, d) for x in (low, high) for d in divisors}
    for x, d in itertools.product((low, high // 3, high), filter(None, divisors)):
        pairs |= {(y, d) for y in (x // d * d - 1, x // d * d) if low <= y <= high}
    return sorted(pairs)


@pytest.mark.parametrize("values", [range(64), range(-32, 32), range(-50, -29)], ids=str)
@each_rounding
def test_every_small_number_by_public_divisors(values, rounding):
    divisors = (1, -1, 3, -3, 4, -8, 7, 10, 31, 33, -63, 64, 1000, -(2**70))
    bounds = check_model(
        lambda x: [y for d in divisors for y in divmod(x, d)], values, rounding=rounding
    )
    assert bounds[::2] == [
        (min(x // d for x in values), max(x // d for x in values)) for d in divisors
    ]


@each_rounding
def test_an_array_of_public_divisors(rounding):
    cases = list(itertools.product(range(-20, 21), [-9, -2, 1, 4, 5, 30]))
    check_model(
        lambda x, _: divmod(x, [d for _, d in cases]),
        cases=cases,
        reference=divmod,
        rounding=rounding,
    )


@pytest.mark.parametrize(
    ("dividends", "divisors"),
    [
        (range(8), range(8)),
        (range(-3, 4), range(-4, 4)),
        (range(32), range(8)),
        (range(-16, 16), range(-4, 4)),
        (range(-40, -10), range(-5, 1)),
        (range(-9, 30), range(2)),
        (range(70), range(4, 8)),
        (range(10, 13), range(7, 10)),
        (range(-9, 9), range(-3, -2)),
        (range(4), range(1)),
    ],
    ids=str,
)
def test_every_pair_of_small_secrets(dividends, divisors):
    quotients = [divided(x, d)[0] for x in dividends for d in divisors]
    bounds = check_model(divmod, dividends, divisors, reference=divided)
    assert bounds[0] == (min(quotients), max(quotients))


@slow
@each_rounding
def test_every_pair_of_eight_bits(rounding):
    check_model(divmod, range(-128, 128), range(128), reference=divided, rounding=rounding)


def test_the_bounds_of_remainders():
    bounds = check_model(
        lambda x, d: [x % 10, x % -10, x % 300, x % d, x % (d + 90)], [0, 200], [1, 20]
    )
    assert bounds == [(0, 9), (-9, 0), (0, 200), (0, 19), (0, 109)]


def test_a_public_dividend():
    check_model(
        lambda d: [100 // d, -100 % d, *divmod(7, d)],
        range(-5, 6),
        reference=lambda d: [divided(100, d)[0], divided(-100, d)[1], *divided(7, d)],
    )


@pytest.mark.parametrize("bits", [32, 49, 50, 100])
@each_rounding
def test_wide_numbers_by_public_divisors(bits, rounding):
    for d in (10, -(2**20) - 1):
        values = [x for x, _ in near_multiples(edges(bits, signed=True), [d])]
        check_model(lambda x, d=d: divmod(x, d), values, rounding=rounding)


@pytest.mark.parametrize(("k", "length"), [(17, 12), (45, 32), (90, 7), (128, 100)])
@each_rounding
def test_wide_secrets(k, length, rounding):
    cases = near_multiples(edges(k, signed=True), edges(length))
    check_model(divmod, cases=cases, reference=divided, rounding=rounding)


@pytest.mark.parametrize("values", [range(2), range(256), range(17, 25), range(90, 150)], ids=str)
def test_the_root_of_every_small_number(values):
    bounds = check_model(SecureInt.isqrt, values, reference=math.isqrt)
    assert bounds == (math.isqrt(values[0]), math.isqrt(values[-1]))


@pytest.mark.parametrize(
    ("low", "high"),
    [(0, 2**15 - 1), (5, 2**32), (2**40, 2**41), (0, 2**64 - 1), (0, 2**185 - 1)],
)
@each_rounding
def test_roots_on_either_side_of_squares(low, high, rounding):
    choose, top = random.Random(high), math.isqrt(high)
    roots = [1, 2, 3, top, *(choose.randint(top // 2, top) >> j for j in range(0, 12, 2))]
    values = {low, high, *(r * r - k for r in roots for k in (0, 1))}
    check_model(
        SecureInt.isqrt, [x for x in values if low <= x], reference=math.isqrt, rounding=rounding
    )


@slow
@pytest.mark.parametrize("rounding", ["down", "up"])
def test_the_root_of_every_number_of_15_bits(rounding):
    check_model(SecureInt.isqrt, range(2**15), reference=math.isqrt, rounding=rounding)


def test_every_small_number_between_two_parties():
    check(lambda x: [*divmod(x, 3), x // -7], range(-16, 16))
    check(divmod, range(-8, 8), range(-2, 2), reference=divided)
    check(SecureInt.isqrt, range(32), reference=math.isqrt)


def test_wide_numbers_between_two_parties():
    top = 2**32 - 1
    check(divmod, cases=[(top, 1), (top - 1, top), (-top, 3), (7, 0)], reference=divided)
    check(SecureInt.isqrt, [0, 65535**2 - 1, top], reference=math.isqrt)
    check(lambda x: divmod(x, 1000), [0, 2**64 // 1000 * 1000 - 1, 2**64 - 1])


def test_shapes_broadcast_and_numpy_stands_on_either_side():
    column, row = np.array([[-7], [20]]), np.array([1, 3, 6])

    def results(x, y):
        mixed = [x // row, column % y, x // y, np.int64(9) // y, divmod(column, y)[0], x >> row]
        return [*mixed, x % [4, 4, 4], x >> [9, 9, 9], column << y, x & y, column ^ y, x[:0] // y]

    async def main(rt):
        x = SecureInt.input(rt, 1, column, bits=6, signed=True, shape=(2, 1))
        y = SecureInt.input(rt, 2, row, bits=3, shape=3)
        return await rt.gather(*map(rt.open, results(x, y)))

    assert agreed(3, main) == [result.tolist() for result in results(column, row)]


def test_a_constant():
    async def main(rt):
        c = SecureInt.constant(rt, [17, -4])
        return c.bounds, await rt.open(c // 3)

    assert agreed(3, main) == ((-4, 17), [5, -2])


@slow
def test_with_real_material_and_eager_checks():
    async def main(rt):
        x = SecureInt.input(rt, 1, -27, bits=6, signed=True)
        return await rt.open([x // 5, x >> 2, x & 6])

    assert agreed(2, main, checks="eager", **SMALL) == [-6, -7, 4]
