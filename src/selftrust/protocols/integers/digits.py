"""Long division in wide digits. Each is estimated from the reciprocal, and then corrected."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from selftrust.protocols.integers import newton
from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.integers.masking import widest
from selftrust.protocols.integers.newton import Real
from selftrust.protocols.integers.operands import bounds_of, each, product
from selftrust.runtime.public import Public
from selftrust.runtime.secret import raw

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt

_DIGIT_BITS = 44
"""The widest digit whose estimate needs no mask made of bits."""


def by_public(x: "SecureInt", d: Public, bits: int) -> "tuple[SecureInt, SecureInt]":
    """divmod(x, d), for d > 0 and x / d in [−2^bits, 2^bits)."""
    length = bounds_of(d).high.bit_length()
    digit = _digit_bits(x, bits, length)
    point = digit + 3
    w = each(d, lambda value: (1 << value.bit_length() + point) // value)
    scale = each(d, lambda value: 1 << length - value.bit_length())
    return _Divisor(d, scale, length, digit, lambda real: real.times(w, point)).divide(x, bits)


def by_secret(
    x: "SecureInt", d: "SecureInt", scale: "SecureInt | int", bits: int
) -> "tuple[SecureInt, SecureInt]":
    """The same, given the power of two that makes d as long as its upper bound."""
    length = d.bounds.high.bit_length()
    digit = _digit_bits(x, bits, length)
    factor = Public.of(scale) if isinstance(scale, int) else scale
    u = Real(product(d, factor, Bounds(1 << length - 1, (1 << length) - 1)), length)
    w = newton.reciprocal(u, digit + 3)
    return _Divisor(d, factor, length, digit, lambda real: real * w).divide(x, bits)


def _digit_bits(x: "SecureInt", bits: int, length: int) -> int:
    """The length of the fewest equal digits that make up so many bits."""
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

    def divide(self, x: "SecureInt", bits: int) -> "tuple[SecureInt, SecureInt]":
        """The high digits first, and then the lowest with what they leave."""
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

    def _one_digit(self, x: "SecureInt") -> "tuple[SecureInt, SecureInt]":
        """For x / d in [−2^digit, 2^digit)."""
        most, limit = bounds_of(self.d).high, 1 << self.digit + self.length
        scaled = Real(product(x, self.scale, Bounds(-limit, limit - 1)), self.length)
        # The first cut and the reciprocal each miss x/d by 1/8 at most. With 1/4 added, the last
        # cut lands above x/d − 1 and below x/d + 1: on the quotient, or one more.
        guess = (self.over_u(scaled.cut(5)) + 1 / 4).cut(0).scaled
        rest = x._of(x._tensor - guess._tensor * raw(self.d), Bounds(-most, most - 1))
        over = rest < 0
        return guess - over, (rest + over * self.d)._within(0, most - 1)
