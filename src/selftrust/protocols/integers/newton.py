"""Estimates of 1/u and 1/√u by Newton's method, and the scaling that brings u close to 1.

An estimate's last bit depends on the masks, so none is ever a result. Division and the square
root end with a comparison that makes theirs exact.

Below, an estimate is "good to g bits" if its relative error is at most 2^−g.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from selftrust.protocols.integers import binary, bounds
from selftrust.protocols.integers.truncation import truncated
from selftrust.runtime.public import Public

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


@dataclass(frozen=True)
class Real:
    """The number `scaled` / 2^point. Arithmetic is exact, and only `cut` rounds."""

    scaled: "SecureInt"
    point: int

    def __add__(self, other: "Real | float") -> "Real":
        if isinstance(other, Real):
            term: SecureInt | int = other.scaled
            point = other.point
        else:
            term, denominator = other.as_integer_ratio()
            point = denominator.bit_length() - 1
        most = max(self.point, point)
        return Real((self.scaled << most - self.point) + (term << most - point), most)

    def __rsub__(self, other: float) -> "Real":
        return Real(-self.scaled, self.point) + other

    def __mul__(self, other: "Real") -> "Real":
        return Real(self.scaled * other.scaled, self.point + other.point)

    def times(self, numerator: int | Public, point: int) -> "Real":
        """The product with the public number `numerator` / 2^point."""
        return Real(self.scaled * numerator, self.point + point)

    def cut(self, point: int, compared: int = 1) -> "Real":
        """To at most so many places. It moves by more than −1 and under 2^−compared of the last."""
        if self.point <= point:
            return self
        return Real(truncated(self.scaled, self.point - point, compared), point)

    def within(self, low: float, high: float) -> "Real":
        """As `SecureInt._within`."""
        least, most = (Fraction(end) * 2**self.point for end in (low, high))
        return Real(self.scaled._within(math.ceil(least), math.floor(most)), self.point)


def thresholds(x: "SecureInt") -> "list[SecureInt | int]":
    """Whether x ≥ 2^j, for each place j that x ≥ 0 can have. Its bits, and a product a place."""
    certain, length = x.bounds.low.bit_length(), bounds.length(x.bounds)
    reached: list[SecureInt | int] = []
    for j in reversed(range(certain, length)):
        bit = binary.decompose(x)[..., j]
        reached.append(bit | reached[-1] if reached else bit)
    return [1] * certain + reached[::-1]


def scale(reached: "list[SecureInt | int]") -> "SecureInt | int":
    """2 to the number of thresholds that are not reached, the first one aside."""
    return sum(((1 - bit) << j for j, bit in enumerate(reached[:0:-1])), 1)


def reciprocal(u: Real, good: int) -> Real:
    """1/u for u in [1/2, 1), good to so many bits."""
    (g, rough), *steps = _steps(u, good, first=3, before=lambda g: g // 2 + 1)
    w = 373 / 128 - rough.times(2, 0)  # The best line is off by 8.6 %.
    for after, near in steps:
        # The error is at most ε² + 2.6·|near − u| + the cut: 1/2 + 1/12 + 1/4 of what is allowed.
        error = (1 - near * w).within(-(2.0 ** (1 - g)), 2.0 ** (1 - g))
        w, g = ((w + w * error).within(0, 2.25).cut(after + 2), after)
    return w


def inverse_root(u: Real, good: int) -> tuple[Real, Real]:
    """1/√u for u in [1/4, 1), good to so many bits; and u to within 2^−(good + 5)."""
    (g, near), *steps = _steps(u, good, first=5, before=lambda g: (g + 3) // 2)
    w = (near * (near.times(419, 8) + -841 / 256) + 684 / 256).cut(8)  # The best parabola: 2.4 %.
    for after, near in steps:
        # The error is at most 1.6·ε² + 2.2·|near − u| + the cut: 0.4 + 0.07 + 0.25 of the allowed.
        error = (1 - near * (w * w)).within(-(2.0 ** (2 - g)), 2.0 ** (2 - g))
        w, g = (w + (w * error).times(1, 1)).within(0, 2.25).cut(after + 2), after
    return w, near


def _steps(u: Real, good: int, first: int, before: Callable[[int], int]) -> list[tuple[int, Real]]:
    """For each step, the g good bits that it ends with, and u to within 2^−(g + 5).

    Each u is cut from the next, so no bit is paid for twice. The errors add up to under two of
    the last place.
    """
    steps = []
    while good > first:
        steps.append((good, u := u.cut(good + 6)))
        good = before(good)
    return [(first, u.cut(first + 6)), *reversed(steps)]
