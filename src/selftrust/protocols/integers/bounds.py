"""The public interval in which every element of a secret integer array lies."""

from collections.abc import Iterable
from typing import NamedTuple

from selftrust.errors import BoundError

MAX_BITS = 250
"""Magnitudes below 2^250 decode unambiguously in every group that shares can use."""


class Bounds(NamedTuple):
    """From `low` to `high`, both included."""

    low: int
    high: int


BIT = Bounds(0, 1)


def is_bit(x: Bounds) -> bool:
    return x.low >= 0 and x.high <= 1


def fitting(x: Bounds) -> Bounds:
    """The same interval, if a SecureInt can hold it."""
    if (needed := width(x)) > MAX_BITS:
        raise BoundError(
            f"this result could need {needed} bits, and a SecureInt holds {MAX_BITS}; "
            "declare fewer bits, or narrow an operand with clip(low, high)"
        )
    return x


def covering(numbers: Iterable[int]) -> Bounds:
    numbers = list(numbers) or [0]
    return Bounds(min(numbers), max(numbers))


def common(x: Bounds, y: Bounds) -> Bounds:
    return Bounds(max(x.low, y.low), min(x.high, y.high))


def of_sum(x: Bounds, y: Bounds) -> Bounds:
    return Bounds(x.low + y.low, x.high + y.high)


def of_difference(x: Bounds, y: Bounds) -> Bounds:
    return Bounds(x.low - y.high, x.high - y.low)


def of_product(x: Bounds, y: Bounds) -> Bounds:
    return covering(a * b for a in x for b in y)


def of_quotient(x: Bounds, divisors: Iterable[int]) -> Bounds:
    """`divisors` has the extremes of each sign, and 0 if that is possible."""
    return covering(end // d if d else 0 for d in divisors for end in x)


def of_remainder(x: Bounds, divisors: Iterable[int]) -> Bounds:
    """For `divisors` as in `of_quotient`."""
    divisors = set(divisors)
    least, most = covering(divisors)
    quotient = of_quotient(x, divisors)
    low, high = min(least + 1, 0), max(most - 1, 0)
    if 0 not in divisors and quotient.low == quotient.high:
        return common(Bounds(low, high), of_difference(x, of_product(quotient, covering(divisors))))
    # A remainder with the dividend's sign is no larger than the dividend.
    return Bounds(
        max(low, x.low) if x.high <= 0 else low, min(high, x.high) if x.low >= 0 else high
    )


def of_and(x: Bounds, y: Bounds) -> Bounds:
    if ceilings := [z.high for z in (x, y) if z.low >= 0]:
        return Bounds(0, min(ceilings))
    highs = x.high, y.high
    return Bounds(-1 << max(width(x), width(y)), min(highs) if max(highs) < 0 else max(highs))


def of_or(x: Bounds, y: Bounds) -> Bounds:
    return _inverted(of_and(_inverted(x), _inverted(y)))


def of_xor(x: Bounds, y: Bounds) -> Bounds:
    top = 1 << max(width(x), width(y))
    negative = {(a < 0) != (b < 0) for a in x for b in y}
    return Bounds(-top if True in negative else 0, top - 1 if False in negative else -1)


def _inverted(x: Bounds) -> Bounds:
    return Bounds(~x.high, ~x.low)


def of_magnitude(x: Bounds) -> Bounds:
    return Bounds(max(x.low, -x.high, 0), max(-x.low, x.high))


def width(x: Bounds) -> int:
    """The least m for which the interval lies in [−2^m, 2^m)."""
    return max(x.high, -1 - x.low, 0).bit_length()


def length(x: Bounds) -> int:
    """How many bits it takes to write any of the interval, with a sign bit if it needs one."""
    return max(1, width(x) + (x.low < 0))
