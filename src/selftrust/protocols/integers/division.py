"""Exact floor division and remainder, by the method that takes the fewest triples for the bounds.

| The divisor        | The quotient      | Method                                        |
|--------------------|-------------------|-----------------------------------------------|
| A power of two     |                   | A shift                                       |
| Any                | Has few bits      | Long division: a comparison for each bit      |
| Public             | Fits a cheap mask | A product with the reciprocal, and a cut      |
| Any other          |                   | Estimates of wide digits, each then corrected |
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from selftrust.errors import UsageError
from selftrust.protocols.integers import bounds, digits, newton
from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.integers.masking import widest_with_slack
from selftrust.protocols.integers.operands import (
    as_ranged,
    as_secret,
    bounds_of,
    check_width,
    constant,
    each,
)
from selftrust.protocols.integers.truncation import truncated
from selftrust.runtime import shapes
from selftrust.runtime.public import Public

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt

    Pair = tuple[SecureInt, SecureInt]
    _Operator = Callable[[SecureInt, Any], SecureInt]

_FEW_BITS = 3
"""Up to this length of the quotient, long division is cheaper than a secret reciprocal."""
_ROOM = 10
"""What a divisor leaves free of a mask's width, for the digits."""


class DivisionByZero(UsageError, ZeroDivisionError):
    """A public divisor is zero."""


def divide(x: "SecureInt", other: Any) -> "Pair":
    """Python's `//` and `%`, exact. A secret divisor of 0 gives 0 for both, and shows nothing.

    Either alone costs as much as both. Dividing 32 bits by 10 takes 41 triples in 5 rounds, and
    by a secret of 32 bits 395 in 106.
    """
    d = as_ranged(other, "divide")
    if not isinstance(d, Public | type(x)):
        return NotImplemented  # type: ignore[no-any-return]
    return _signed(x, d)


def divide_into(d: "SecureInt", x: Any) -> "Pair":
    return _signed(as_secret(d, x, "be divided"), d)


def _part(function: "Callable[[SecureInt, Any], Pair]", index: int) -> "_Operator":
    def operator(self: "SecureInt", other: Any) -> "SecureInt":
        """One half of `divmod`, at the cost of both."""
        pair: Any = function(self, other)
        return cast("SecureInt", pair if pair is NotImplemented else pair[index])

    return operator


quotient_by, remainder_by = _part(divide, 0), _part(divide, 1)
quotient_of, remainder_of = _part(divide_into, 0), _part(divide_into, 1)


def _signed(x: "SecureInt", d: "SecureInt | Public") -> "Pair":
    shape, (low, high) = shapes.common_shape(x.shape, d.shape), bounds_of(d)
    if isinstance(d, Public):
        if 0 in d.values:
            raise DivisionByZero("a secret is divided by zero; the divisor is public, so check it")
        divisors = set(d.values)
    else:
        divisors = {end for end in (low, -1, 0, 1, high) if low <= end <= high}
    if divisors <= {0}:
        zeros = constant(x, Public.of(0), shape)
        return zeros, zeros
    if x.shape != shape:
        x = x._like(x._tensor.broadcast_to(shape))

    # x / d = (x·sign) / |d|, and the remainder takes the sign back.
    sign: SecureInt | Public
    if low == high or isinstance(d, Public):
        d = Public.of(low) if low == high else d
        assert isinstance(d, Public)
        sign = each(d, lambda value: 1 if value > 0 else -1)
        quotient, rest = _by_public(x if low > 0 else x * sign, each(d, abs))
    else:
        check_width(x, "this dividend", spare=low < 0)
        check_width(d, "this divisor", spare=_ROOM)
        sign = 1 - 2 * (d < 0) if low < 0 < high else Public.of(1 if low >= 0 else -1)
        magnitude = d if low >= 0 else (d * sign)._within(*bounds.of_magnitude(d.bounds))
        quotient, rest = _by_secret(x if low >= 0 else x * sign, magnitude)
    return (
        x._of(quotient._tensor, bounds.of_quotient(x.bounds, divisors)),
        (rest * sign)._within(*bounds.of_remainder(x.bounds, divisors)),
    )


def _by_public(x: "SecureInt", d: Public) -> "Pair":
    least, most = bounds_of(d)
    quotients = bounds.of_quotient(x.bounds, (least, most))
    if least == most and most.bit_count() == 1:
        return _with_rest(x, d, x >> most.bit_length() - 1)
    if quotients.high - quotients.low <= 1:
        return _long_division(x, d, quotients)
    check_width(x, "this dividend")

    # With M = ⌈2^s / d⌉ and the bias, (x·M + bias) / 2^s is from x/d to x/d + 1/2d. So it has the
    # same floor, and its fraction is at most 1 − 1/2d, which the cut cannot round up.
    low, high = x.bounds
    s = (2 * (high - low + 1) * most - 1).bit_length()
    if bounds.width(x.bounds) + s - least.bit_length() + 3 <= widest_with_slack(x._scheduler.group):
        factor = each(d, lambda value: -(-(1 << s) // value))
        bias = each(d, lambda value: -(low * (-(1 << s) % value) // value))
        return _with_rest(x, d, truncated(x * factor + bias, s, (most - 1).bit_length() + 1))

    check_width(constant(x, d, d.shape), "this divisor", spare=_ROOM)
    return digits.by_public(x, d, bounds.width(quotients))


def _by_secret(x: "SecureInt", d: "SecureInt") -> "Pair":
    """For d ≥ 0. A zero turns the division into 0 / 1."""
    low, high = d.bounds
    quotients = bounds.of_quotient(x.bounds, (low, max(low, 1), high))
    few = (quotients.high - quotients.low).bit_length() <= _FEW_BITS
    reached = [] if few else newton.thresholds(d)
    if not low:
        nonzero = d != 0 if few else reached[0]
        x, d = x * nonzero, (d + 1 - nonzero)._within(1, high)
    if few:
        return _long_division(x, d, quotients)
    return digits.by_secret(x, d, newton.scale(reached), bounds.width(quotients))


def _with_rest(x: "SecureInt", d: Public, quotient: "SecureInt") -> "Pair":
    rest = x._tensor - quotient._tensor * d
    return quotient, x._of(rest, bounds.of_remainder(x.bounds, bounds_of(d)))


def _long_division(x: "SecureInt", d: "SecureInt | Public", quotients: Bounds) -> "Pair":
    most, least = bounds_of(d).high, quotients.low
    quotient = constant(x, Public.of(least), x.shape)
    rest = x - (each(d, least.__mul__) if isinstance(d, Public) else d * least)
    for j in reversed(range((quotients.high - least).bit_length())):
        step = each(d, (1 << j).__mul__) if isinstance(d, Public) else d << j
        fits = (rest - step)._within(-most << j, (most << j) - 1) >= 0
        quotient, rest = quotient + (fits << j), (rest - fits * step)._within(0, (most << j) - 1)
    return quotient, rest
