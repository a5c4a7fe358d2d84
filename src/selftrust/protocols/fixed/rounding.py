"""Products, quotients and roots of secret integers, rounded to the nearest integer.

A half goes up, which makes each a floor. Where the exact intermediate value would be too wide to
be opened under a mask, the work is done in parts, with the same result.
"""

import operator
from collections.abc import Callable
from typing import Any

from selftrust.protocols.integers import SecureInt, bounds
from selftrust.protocols.integers.masking import widest
from selftrust.protocols.integers.operands import bounds_of
from selftrust.runtime.public import Public

Operand = SecureInt | Public
Product = Callable[[Any, Any], SecureInt]
"""`operator.mul` or `operator.matmul`."""

_HEADROOM = 3
"""Bits that the rounding offset and the division itself may add to a dividend."""


def width(x: Operand) -> int:
    return bounds.of_magnitude(bounds_of(x)).high.bit_length()


def by_public(x: SecureInt, divisor: Public) -> SecureInt:
    """x / divisor, for positive divisors."""
    if divisor.values == [1] and not divisor.shape:
        return x
    return (x + Public([d // 2 for d in divisor.values], divisor.shape)) // divisor


def product(multiply: Product, x: Operand, y: Operand, divisor: Public) -> SecureInt:
    """multiply(x, y) / divisor, for positive divisors."""
    terms = x.shape[-1] if multiply is operator.matmul and x.shape else 1
    secret = x if isinstance(x, SecureInt) else y
    assert isinstance(secret, SecureInt)
    if width(x) + width(y) + terms.bit_length() > _room(secret) and bounds_of(divisor).high > 1:
        # With x = whole·divisor + rest, only the product of the rest needs rounding.
        if isinstance(x, SecureInt) and width(x) > width(divisor):
            whole, rest = divmod(x, divisor)
            result = product(multiply, rest, y, divisor) + multiply(whole, y)
            is_square = x is y and multiply is operator.mul
            return result._within(0, result.bounds.high) if is_square else result
        if isinstance(y, SecureInt) and width(y) > width(divisor):
            whole, rest = divmod(y, divisor)
            return product(multiply, x, rest, divisor) + multiply(x, whole)
    return by_public(multiply(x, y), divisor)


def quotient(x: Operand, y: SecureInt, shift: int) -> SecureInt:
    """x·2^shift / y, or 0 where y is 0."""
    shift += 1  # One more bit tells which way to round.
    if width(x) + shift > _room(y) >= width(y) + shift:
        whole, rest = divmod(x, y)
        # The remainder is smaller than y, and has its sign.
        below = ((rest << shift) // y)._within(0, (1 << shift) - 1)
        return _halved((whole << shift) + below)
    shifted = (
        Public([v << shift for v in x.values], x.shape) if isinstance(x, Public) else x << shift
    )
    return _halved(shifted // y)


def root(x: SecureInt, divisor: int = 1) -> SecureInt:
    """√(x / divisor), for x ≥ 0."""
    return _halved((4 * x // divisor).isqrt())


def to_even(x: SecureInt, unit: int) -> SecureInt:
    """x / unit for a positive unit, where a half goes to the even neighbour instead."""
    if unit % 2:
        return by_public(x, Public.of(unit))
    return (x + (unit // 2 - 1) + x // unit % 2) // unit


def _halved(twice: SecureInt) -> SecureInt:
    """The integer nearest to t, given ⌊2t⌋."""
    return (twice + 1) >> 1


def _room(x: SecureInt) -> int:
    return widest(x._scheduler.group) - _HEADROOM
