"""Shifts, as Python's integers have them."""

from typing import TYPE_CHECKING, Any

from selftrust.errors import BoundError, UsageError
from selftrust.protocols.integers import binary, bounds
from selftrust.protocols.integers.bounds import MAX_BITS, Bounds
from selftrust.protocols.integers.operands import (
    as_integers,
    as_secret,
    bounds_of,
    check_width,
    constant,
    each,
    product,
)
from selftrust.protocols.integers.truncation import truncated
from selftrust.runtime import if_else, shapes
from selftrust.runtime.public import Public

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


def left(x: "SecureInt", by: Any) -> "SecureInt":
    """x·2^by. It is local; a secret amount takes its bits, and a round and a triple for each."""
    amount = as_integers(x, by, "be a shift")
    least, most = _range_of(amount)
    if most > MAX_BITS:
        raise BoundError(
            f"this shift could be by {most} bits, and a SecureInt holds {MAX_BITS}; "
            "shift by less, or narrow a secret amount with clip(low, high)"
        )
    if isinstance(amount, Public):
        return x * each(amount, lambda m: 1 << m)
    interval = bounds.fitting(bounds.of_product(x.bounds, Bounds(1 << least, 1 << most)))
    bits = binary.decompose(amount)
    # 2^amount is the product, over the bits j that are set, of 2^(2^j).
    for j in range(bits.shape[-1]):
        factor = bits[..., j] * (2**2**j - 1) + 1
        x = product(x, factor, bounds.covering([*interval, *x.bounds]))
    return x._of(x._tensor, interval)


def right(x: "SecureInt", by: Any) -> "SecureInt":
    """⌊x / 2^by⌋. By a public m, it has the rounds and triples of a comparison of m bits.

    Amounts that are secret, or differ, take a shift by each power of two up to the greatest.
    """
    amount = as_integers(x, by, "be a shift")
    least, most = _range_of(amount)
    shape = shapes.common_shape(x.shape, amount.shape)
    interval = bounds.covering(end >> m for end in x.bounds for m in (least, most))
    enough = bounds.width(x.bounds)  # Any longer shift gives the same.
    least, most = min(least, enough), min(most, enough)
    if least == most:
        x = _right_by(x, least)
        return x if x.shape == shape else x._like(x._tensor.broadcast_to(shape))

    # A stage for each bit of the amount.
    x, count = _right_by(x, least), (most - least).bit_length()
    stages: list[SecureInt | Public]
    if isinstance(amount, Public):
        further = [min(m, most) - least for m in amount.values]
        stages = [Public([m >> j & 1 for m in further], amount.shape) for j in range(count)]
    else:
        bits = binary.decompose(amount.clip(high=most) - least if least else amount.clip(high=most))
        stages = [bits[..., j] for j in range(count)]
    for j, chosen in enumerate(stages):
        x = if_else(chosen, _right_by(x, 1 << j), x)
    return x._of(x._tensor, interval)


def left_of(amount: "SecureInt", x: Any) -> "SecureInt":
    return left(as_secret(amount, x, "be shifted"), amount)


def right_of(amount: "SecureInt", x: Any) -> "SecureInt":
    return right(as_secret(amount, x, "be shifted"), amount)


def _right_by(x: "SecureInt", m: int) -> "SecureInt":
    interval = Bounds(x.bounds.low >> m, x.bounds.high >> m)
    if not m:
        return x
    if interval.low == interval.high:
        return constant(x, Public.of(interval.low), x.shape)
    if x._bits is not None:
        return binary.with_bits(x._bits[..., min(m, x._bits.shape[-1] - 1) :], interval)
    check_width(x, "the number to be shifted")
    if interval.low + 1 == interval.high:  # One comparison, which may need fewer than m bits.
        return (x >= interval.high << m) + interval.low
    return truncated(x, m, m)


def _range_of(amount: "SecureInt | Public") -> Bounds:
    interval = bounds_of(amount)
    if interval.low >= 0:
        return interval
    if isinstance(amount, Public):
        raise UsageError(f"a shift is by 0 bits or more, not {interval.low}")
    raise BoundError(
        f"a shift is by 0 bits or more, and this one could be by {interval.low}; "
        "take clip(0) of the amount first"
    )
