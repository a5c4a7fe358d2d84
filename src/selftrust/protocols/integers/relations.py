"""The sign and zero tests on a SecureInt, sized by its bounds, and what is made of them."""

from typing import TYPE_CHECKING

from selftrust.errors import BoundError, UsageError
from selftrust.protocols.integers import bounds
from selftrust.protocols.integers.bounds import BIT, Bounds
from selftrust.protocols.integers.comparison import IsNonNegative, IsZero
from selftrust.protocols.integers.masking import widest
from selftrust.runtime.public import Public, as_integer
from selftrust.runtime.tensor import Tensor

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


def is_non_negative(x: "SecureInt") -> "SecureInt":
    low, high = x.bounds
    if low >= 0 or high < 0:
        return _known(x, low >= 0)
    return x._of(x._tensor.apply(IsNonNegative(_comparable(x, x.bounds))), BIT)


def is_zero(x: "SecureInt") -> "SecureInt":
    low, high = x.bounds
    if low > 0 or high < 0 or low == high:
        return _known(x, low == high == 0)
    return x._of(x._tensor.apply(IsZero(_comparable(x, bounds.of_magnitude(x.bounds)))), BIT)


def clip(x: "SecureInt", low: int | None = None, high: int | None = None) -> "SecureInt":
    """Each element moved into the range, which becomes the bounds. Up to two comparisons."""
    least = x.bounds.low if low is None else as_integer(low)
    most = x.bounds.high if high is None else as_integer(high)
    if low is not None and high is not None and least > most:
        raise UsageError(f"clip needs low <= high, not {low} and {high}")
    clipped, ends = x, list(x.bounds)
    if least > x.bounds.low:
        clipped += (x < least) * (least - x)
        ends = [max(end, least) for end in ends]
    if most < x.bounds.high:
        clipped += (x > most) * (most - x)
        ends = [min(end, most) for end in ends]
    return x if clipped is x else x._of(clipped._tensor, Bounds(*ends))


def _known(x: "SecureInt", bit: bool) -> "SecureInt":
    return x._of(Tensor.constant(x._scheduler, Public([bit] * x.size, x.shape)), BIT)


def _comparable(x: "SecureInt", interval: Bounds) -> int:
    m, limit = max(1, bounds.width(interval)), widest(x._scheduler.group) - 1
    if m > limit:
        raise BoundError(
            f"this comparison is of numbers that could differ by {m} bits, and the most is "
            f"{limit}; declare fewer bits, or clip(low, high) before multiplying"
        )
    return m
