"""Means and variances of scaled integers, exact up to one rounding at the end."""

import math

from selftrust.errors import UsageError
from selftrust.protocols.fixed import rounding
from selftrust.protocols.integers import SecureInt
from selftrust.runtime.public import Public, as_integer
from selftrust.runtime.shapes import Axes, as_axes


def mean(x: SecureInt, axis: Axes, keepdims: bool) -> SecureInt:
    total = x.sum(axis, keepdims=keepdims)
    return rounding.by_public(total, Public.of(_count(x, axis)))


def variance(x: SecureInt, axis: Axes, ddof: int, keepdims: bool) -> tuple[SecureInt, int]:
    """The variance as a ratio: n·Σx² − (Σx)² over n·(n − ddof)."""
    low, high = x.bounds
    x -= (low + high) // 2  # The variance stays the same, and the squares get narrower.
    total = x.sum(axis, keepdims=keepdims)
    n, ddof = _count(x, axis), as_integer(ddof)
    if n <= ddof:
        raise UsageError(f"a variance with ddof={ddof} needs more than {n} values")
    spread = n * (x * x).sum(axis, keepdims=keepdims) - total * total
    # Popoviciu's inequality: the worst case has half of the values at each end.
    return spread._within(0, (n * (high - low)) ** 2 // 4), n * (n - ddof)


def _count(x: SecureInt, axis: Axes) -> int:
    if not (count := math.prod(x.shape[k] for k in as_axes(x.shape, axis))):
        raise UsageError("an empty array has no mean or variance")
    return count
