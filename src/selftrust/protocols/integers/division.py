"""Exact floor division and remainder, by the method that takes the fewest triples for the bounds.

| The divisor        | The quotient      | Method                                        |
|--------------------|-------------------|-----------------------------------------------|
| A power of two     |                   | A shift                                       |
| Any                | Has few bits      | Long division: a comparison for each bit      |
| Public             | Fits a cheap mask | A product with the reciprocal, and a cut      |
| Any other          |                   | Estimates of wide digits, each then corrected |
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from selftrust.errors import UsageError
from selftrust.protocols.integers import bounds, newton
from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.integers.masking import widest, widest_with_slack
from selftrust.protocols.integers.newton import Real
from selftrust.protocols.integers.operands import bounds_of, check_width, constant, product
from selftrust.protocols.integers.truncation import truncated
from selftrust.runtime import shapes
from selftrust.runtime.public import Public
from selftrust.runtime.secret import raw

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt

    Pair = tuple[SecureInt, SecureInt]

_FEW_BITS = 3
"""Up to this length of the quotient, long division is cheaper than a secret reciprocal."""
_DIGIT_BITS = 44
"""The widest digit whose estimate needs no mask made of bits."""
_ROOM = 10
"""What a divisor leaves free of a mask's width, for the digits."""


class DivisionByZero(UsageError, ZeroDivisionError):
    """A public divisor is zero."""


def divide(x: "SecureInt", d: "SecureInt | Public") -> "Pair":
    """Python's divmod, but (0, 0) where a secret divisor is zero."""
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
        sign = _each(d, lambda value: 1 if value > 0 else -1)
        quotient, rest = _by_public(x if low > 0 else x * sign, _each(d, abs))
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


def _each(public: Public, function: Callable[[int], int]) -> Public:
    return Public([function(value) for value in public.values], public.shape)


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
        factor = _each(d, lambda value: -(-(1 << s) // value))
        bias = _each(d, lambda value: -(low * (-(1 << s) % value) // value))
        return _with_rest(x, d, truncated(x * factor + bias, s, (most - 1).bit_length() + 1))

    check_width(constant(x, d, d.shape), "this divisor", spare=_ROOM)
    length = most.bit_length()
    digit = _digit_bits(x, quotients, length)
    point = digit + 3
    w = _each(d, lambda value: (1 << value.bit_length() + point) // value)
    scale = _each(d, lambda value: 1 << length - value.bit_length())
    divisor = _Divisor(d, scale, length, digit, lambda real: real.times(w, point))
    return divisor.divide(x, bounds.width(quotients))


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

    length, scale = high.bit_length(), newton.scale(reached)
    digit = _digit_bits(x, quotients, length)
    factor = Public.of(scale) if isinstance(scale, int) else scale
    u = Real(product(d, factor, Bounds(1 << length - 1, (1 << length) - 1)), length)
    w = newton.reciprocal(u, digit + 3)
    divisor = _Divisor(d, factor, length, digit, lambda real: real * w)
    return divisor.divide(x, bounds.width(quotients))


def _with_rest(x: "SecureInt", d: Public, quotient: "SecureInt") -> "Pair":
    rest = x._tensor - quotient._tensor * d
    return quotient, x._of(rest, bounds.of_remainder(x.bounds, bounds_of(d)))


def _long_division(x: "SecureInt", d: "SecureInt | Public", quotients: Bounds) -> "Pair":
    most, least = bounds_of(d).high, quotients.low
    quotient = constant(x, Public.of(least), x.shape)
    rest = x - (_each(d, least.__mul__) if isinstance(d, Public) else d * least)
    for j in reversed(range((quotients.high - least).bit_length())):
        step = _each(d, (1 << j).__mul__) if isinstance(d, Public) else d << j
        fits = (rest - step)._within(-most << j, (most << j) - 1) >= 0
        quotient, rest = quotient + (fits << j), (rest - fits * step)._within(0, (most << j) - 1)
    return quotient, rest


def _digit_bits(x: "SecureInt", quotients: Bounds, length: int) -> int:
    """The length of the fewest equal digits that make up the quotient."""
    bits = max(1, bounds.width(quotients))
    count = -(-bits // min(_DIGIT_BITS, widest(x._scheduler.group) - 2 - length))
    return -(-bits // count)


@dataclass(frozen=True)
class _Divisor:
    """A divisor d > 0 for which u = d·scale / 2^length is in [1/2, 1)."""

    d: "SecureInt | Public"
    scale: "SecureInt | Public"
    length: int
    digit: int
    over_u: Callable[[Real], Real]
    """Multiplies by an estimate of 1/u that is good to `digit` + 3 bits."""

    def divide(self, x: "SecureInt", bits: int) -> "Pair":
        """For |x / d| ≤ 2^bits: the high digits first, and then the lowest with what they leave."""
        if bits <= self.digit:
            return self._one_digit(x)
        top = x >> self.digit
        high, rest = self.divide(top, bits - self.digit)
        unit = Public.of(1 << self.digit)
        carried = x._tensor + (rest._tensor - top._tensor) * unit
        low, rest = self._one_digit(
            x._of(carried, Bounds(0, (bounds_of(self.d).high << self.digit) - 1))
        )
        return (high << self.digit) + low, rest

    def _one_digit(self, x: "SecureInt") -> "Pair":
        """For |x / d| ≤ 2^digit."""
        most, limit = bounds_of(self.d).high, 1 << self.digit + self.length
        scaled = Real(product(x, self.scale, Bounds(-limit, limit - 1)), self.length)
        # The first cut and the reciprocal each miss x/d by 1/8 at most. With 1/4 added, the last
        # cut lands above x/d − 1 and below x/d + 1: on the quotient, or one more.
        guess = (self.over_u(scaled.cut(5)) + 1 / 4).cut(0).scaled
        rest = x._of(x._tensor - guess._tensor * raw(self.d), Bounds(-most, most - 1))
        over = rest < 0
        return guess - over, (rest + over * self.d)._within(0, most - 1)
