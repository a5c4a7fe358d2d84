"""Fixed point: inputs, mixing, wide numbers and errors. tests/properties has random programs."""

import math
import statistics
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from selftrust import (
    BoundError,
    InputError,
    SecureFixed,
    SecureInt,
    UsageError,
    concatenate,
    if_else,
    stack,
)
from tests.parties import agreed


def fixed(rt, value, bits=16, point=8, signed=True):
    shape = np.shape(value)
    return SecureFixed.input(
        rt, 1, value, bits=bits, fraction_bits=point, signed=signed, shape=shape
    )


def opened(function):
    async def main(rt):
        return await rt.open(function(rt))

    return agreed(2, main)


def near(value, point=8):
    return Fraction(math.floor(Fraction(value) * 2**point + Fraction(1, 2)), 2**point)


def test_every_kind_of_number_is_an_input():
    given = [3, True, -0.1, Decimal("2.50"), Fraction(1, 3), np.float32(1.5), np.uint64(7)]
    given += [np.longdouble(0.25), Decimal("1e-999999999"), Decimal("0e999999999"), 5e-324]
    expected = [768, 256, -26, 640, 85, 384, 1792, 64, 0, 0, 0]
    assert opened(lambda rt: fixed(rt, given).scaled) == expected
    assert opened(lambda rt: fixed(rt, np.array([[0.5], [-128]]))) == [[0.5], [-128]]


def test_a_half_goes_up():
    assert opened(lambda rt: fixed(rt, [-1.5, -0.5, 0.5, 1.5], point=0)) == [-1, 0, 1, 2]


def test_each_party_inputs_its_own_and_other_values_are_ignored():
    async def main(rt):
        mine = SecureFixed.input(rt, rt.players, rt.id / 4, bits=8, fraction_bits=4)
        value = 1.5 if rt.id == 2 else math.nan
        return await rt.open([*mine, SecureFixed.input(rt, 2, value, bits=8, fraction_bits=4)])

    assert agreed(3, main) == [0.25, 0.5, 0.75, 1.5]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (math.nan, "no NaN or infinity"),
        (-math.inf, "no NaN or infinity"),
        (Decimal("sNaN"), "no NaN or infinity"),
        (np.array([1.0, np.nan]), "no NaN or infinity"),
        (np.ma.array([1.0, 77.0], mask=[0, 1]), "not a NoneType"),
        (77777.0, "range from -128 to below 128"),
        (127.999, "once rounded"),
        (Decimal("1e999999999"), "outside the declared range"),
        ("77.5", r"not a str; convert it with Decimal\(\)"),
        (77j, "not a complex"),
        (None, "must pass a value"),
    ],
)
def test_a_bad_input_is_refused_at_its_owner_without_being_quoted(value, message):
    with pytest.raises(InputError, match=message) as caught:
        opened(lambda rt: fixed(rt, value))
    assert "77" not in str(caught.value)


def test_a_negative_input_needs_signed():
    with pytest.raises(InputError, match=r"from 0 to below 256.*signed=True"):
        opened(lambda rt: SecureFixed.input(rt, 1, -1, bits=16, fraction_bits=8))


def test_a_constant_equals_the_same_number_as_an_input():
    def compare(rt):
        x = fixed(rt, 0.1)
        return [x == 0.1, x <= Decimal("0.1"), x >= Fraction(1, 10), x - 0.1]

    assert opened(compare) == [1, 1, 1, 0]


def test_a_public_factor_keeps_its_precision():
    def scale(rt):
        x = fixed(rt, 10**6, bits=32)
        return [x * 0.001, x / 1e5, x * 1e-300, x / 1e300, 0.001 / fixed(rt, 2**-8)]

    assert opened(scale) == [1000, 10, 0, 0, near(0.256)]


def test_a_public_matrix_of_very_different_floats():
    weights = np.array([[1e-30, 1 / 3], [12345.678, -1e-5], [math.pi, 1e-300]])
    values = [100.5, -3.25]
    exact = [
        sum(Fraction(w) * Fraction(v) for w, v in zip(row, values, strict=True)) for row in weights
    ]
    assert opened(lambda rt: weights @ fixed(rt, values)) == [near(x) for x in exact]


def test_fractions_without_a_small_common_denominator():
    divisors = [2**31 - 1, 2**61 - 1, 1009, 3]
    values = [2**30, 2**30, 1009, 1]
    factors = [Fraction(1, d) for d in divisors]
    each = [v * factor for v, factor in zip(values, factors, strict=True)]
    assert opened(lambda rt: fixed(rt, values, bits=40) / divisors) == list(map(near, each))
    assert opened(lambda rt: fixed(rt, values, bits=40) @ factors) == near(sum(each))


def test_kinds_and_precisions_join_in_the_finest_unit():
    def join(rt):
        coarse, fine = fixed(rt, 1.5, point=1), fixed(rt, -0.125)
        whole = SecureInt.input(rt, 2, 3, bits=4)
        return [
            stack([[whole, 0.25], [coarse, fine]]),
            concatenate([[0.75], stack([whole]), [fine, 2]]),
            if_else(whole > 2, [coarse, 0.125], [whole, fine]),
            if_else([0, 1], coarse, whole),
            coarse + [whole, fine],  # noqa: RUF005
        ]

    expected = [[[3, 0.25], [1.5, -0.125]], [0.75, 3, -0.125, 2], [1.5, 0.125], [3, 1.5]]
    assert opened(join) == [*expected, [4.5, 1.375]]


def test_conversions():
    def convert(rt):
        n = SecureInt.input(rt, 1, 7, bits=4)
        return [SecureFixed(n, fraction_bits=4) / 2, SecureFixed.from_scaled(n, fraction_bits=2)]

    assert opened(convert) == [3.5, 1.75]


def test_a_table_of_floats_is_looked_up_as_a_constant():
    def look_up(rt):
        table = SecureFixed.constant(rt, np.log([1, 2, 3, 4]), fraction_bits=8)
        return table[SecureInt.input(rt, 1, 2, bits=2)]

    assert opened(look_up) == near(math.log(3))


def test_a_list_of_integer_secrets_and_floats_is_a_factor():
    def scale(rt):
        x, factors = fixed(rt, 3, bits=5, point=2), [SecureInt.input(rt, 1, 2, bits=2), 0.5]
        return [x * factors, x / factors, factors / x]

    assert opened(scale) == [[6, 1.5], [1.5, 6], [0.75, 0.25]]


def test_empty_arrays():
    def compute(rt):
        x = fixed(rt, np.zeros((0, 2)))
        return [x * 0.5, x @ [0.5, 0.25], x.mean(1), x.var(1), x.sqrt(), (x.T @ x)[0]]

    assert opened(compute) == [[], [], [], [], [], [0, 0]]


def test_powers_below_zero_and_halves():
    exponents = [-2, -1, -0.5, 0.5, 1.5, 2.0, np.int8(3)]
    powers = opened(lambda rt: [fixed(rt, 4, bits=8, point=4) ** e for e in exponents])
    assert powers == [4.0**e for e in exponents]


def test_a_secret_zero_divisor_gives_zero_and_a_negative_number_has_the_root_zero():
    def compute(rt):
        x, zero = fixed(rt, [-3.5, 0, 3.5], bits=8, point=4), fixed(rt, 0, bits=8, point=4)
        return [x / zero, 1 / zero, x[0].sqrt()]

    assert opened(compute) == [[0, 0, 0], 0, 0]


def test_a_product_too_wide_to_round_at_once():
    values = [-(2**31), 2**31 - Fraction(1, 2**32), Fraction(12345678901, 2**32), -1.75, 3.0625]

    def multiply(rt):
        a, b, c, d, e = fixed(rt, values, bits=64, point=32)
        cube = a * b * c
        return [cube * d * e, cube * cube, cube * 0.1, stack([cube, d]) @ stack([e, cube])]

    a, b, c, d, e = map(Fraction, values)
    cube = near(near(a * b, 32) * c, 32)
    exact = [near(cube * d, 32) * e, cube * cube, cube * Fraction(0.1), cube * e + d * cube]
    assert opened(multiply) == [near(x, 32) for x in exact]


@pytest.mark.services
@pytest.mark.parametrize(("divisor", "bits"), [(0, 36), (Fraction(7, 2**32), 36), (-3, 160)])
def test_a_quotient_too_wide_to_take_at_once(divisor, bits):
    value = -(2**125) + Fraction(12345, 2**32)
    quotient = opened(lambda rt: fixed(rt, value, 183, 32) / fixed(rt, divisor, bits, 32))
    assert quotient == (near(value / divisor, 32) if divisor else 0)


@pytest.mark.services
def test_a_root_too_wide_to_take_at_once():
    values = [Fraction(1, 2**33), 9, 2**137 - Fraction(1, 2**33)]
    roots = opened(lambda rt: fixed(rt, values, 170, 33, signed=False).sqrt())
    half = Fraction(1, 2**34)
    for value, root in zip(values, roots, strict=True):
        assert max(root - half, 0) ** 2 <= value < (root + half) ** 2


@pytest.mark.services
@pytest.mark.parametrize(("bits", "point"), [(32, 16), (64, 32)])
def test_a_regression_line_meets_no_bound(bits, point):
    xs, ys = [1.5, 2.25, -4.0, 7.75, 10.5], [3.0, 4.25, -8.5, 16.0, 20.75]

    def fit(rt):
        x, y = fixed(rt, xs, bits, point), fixed(rt, ys, bits, point)
        slope = ((x - x.mean()) * (y - y.mean())).mean() / x.var()
        return [slope, y.mean() - slope * x.mean(), y.std(ddof=1)]

    expected = [*statistics.linear_regression(xs, ys), statistics.stdev(ys)]
    assert list(map(float, opened(fit))) == pytest.approx(expected, abs=2 ** (3 - point))


def test_overflow_is_told_in_the_units_of_the_program():
    def cube(rt):
        x = fixed(rt, 1, bits=117, point=16)
        return x * x * x

    message = r"product of numbers as large as 1.61e\+60 and 1.27e\+30 .* up to 2.76e\+70.*clip"
    with pytest.raises(BoundError, match=message):
        opened(cube)


def test_a_secret_shows_its_range_but_not_its_value():
    async def main(rt):
        return repr(fixed(rt, 77, bits=10, point=2))

    assert agreed(2, main) == "<SecureFixed of shape (), from -128 to 127.75, with 2 fraction bits>"


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda rt, x, n: n / 2, TypeError, "SecureFixed"),
        (lambda rt, x, n: 2 / n, TypeError, "SecureFixed"),
        (lambda rt, x, n: n / n, TypeError, "SecureFixed"),
        (lambda rt, x, n: n * 0.5, TypeError, "SecureFixed"),
        (lambda rt, x, n: x + n.as_share(), TypeError, "Share"),
        (lambda rt, x, n: n.as_share() * x, TypeError, "Share"),
        (lambda rt, x, n: stack([n.as_share()]) @ stack([x]), TypeError, "Share"),
        (lambda rt, x, n: stack([x, n.as_share()]), TypeError, "Share"),
        (lambda rt, x, n: if_else(n.as_share(), x, 1), TypeError, "Share"),
        (lambda rt, x, n: if_else(x, 1, 2), TypeError, "no condition"),
        (lambda rt, x, n: n & x, TypeError, "SecureFixed"),
        (lambda rt, x, n: n >> x, TypeError, "SecureFixed"),
        (lambda rt, x, n: stack([n, n])[x], TypeError, "SecureFixed"),
        (lambda rt, x, n: x / 0.0, ZeroDivisionError, "zero"),
        (lambda rt, x, n: x % 0.001, ZeroDivisionError, "zero"),
        (lambda rt, x, n: x * math.nan, UsageError, "NaN"),
        (lambda rt, x, n: x + "1", TypeError, "not a str"),
        (lambda rt, x, n: x + 1e300, BoundError, r"sum of numbers as large as 128 and 1.00e\+300"),
        (lambda rt, x, n: x >> -1, UsageError, "negative"),
        (lambda rt, x, n: x**0.3, UsageError, "multiple of 0.5"),
        (lambda rt, x, n: x**n, TypeError, "not a secret"),
        (lambda rt, x, n: x.clip(2, 1.5), UsageError, "not 2 and 1.5"),
        (lambda rt, x, n: stack([x])[:0].mean(), UsageError, "empty"),
        (lambda rt, x, n: x.var(ddof=1), UsageError, "ddof=1"),
        (lambda rt, x, n: float(x), TypeError, "opened"),
        (lambda rt, x, n: SecureFixed(0.5, fraction_bits=8), UsageError, "SecureFixed.input"),
        (lambda rt, x, n: SecureFixed(n, fraction_bits=-1), BoundError, "0 to 88"),
        (lambda rt, x, n: fixed(rt, 0, bits=8, point=16), BoundError, "includes the fraction"),
        (lambda rt, x, n: fixed(1, 0), UsageError, "runtime comes first"),
    ],
)
def test_a_mistake_names_its_cure(mistake, error, message):
    with pytest.raises(error, match=message):
        opened(lambda rt: mistake(rt, fixed(rt, 1.5), SecureInt.input(rt, 1, 1, bits=1)))
