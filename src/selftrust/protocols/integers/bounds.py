"""The public interval in which every element of a secret integer array lies."""

from collections.abc import Iterable
from typing import NamedTuple


class Bounds(NamedTuple):
    """From `low` to `high`, both included."""

    low: int
    high: int


def covering(numbers: Iterable[int]) -> Bounds:
    numbers = list(numbers) or [0]
    return Bounds(min(numbers), max(numbers))


def of_sum(x: Bounds, y: Bounds) -> Bounds:
    return Bounds(x.low + y.low, x.high + y.high)


def of_difference(x: Bounds, y: Bounds) -> Bounds:
    return Bounds(x.low - y.high, x.high - y.low)


def of_product(x: Bounds, y: Bounds) -> Bounds:
    return covering(a * b for a in x for b in y)


def of_magnitude(x: Bounds) -> Bounds:
    return Bounds(max(x.low, -x.high, 0), max(-x.low, x.high))


def width(x: Bounds) -> int:
    """The least m for which the interval lies in [−2^m, 2^m)."""
    return max(x.high, -1 - x.low, 0).bit_length()


def length(x: Bounds) -> int:
    """How many bits it takes to write any of the interval, with a sign bit if it needs one."""
    return max(1, width(x) + (x.low < 0))
