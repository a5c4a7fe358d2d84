"""Products, quotients and roots of secret integers, rounded to the nearest integer.

A half goes up, which makes each a floor. Where the exact intermediate value would be too wide to
be opened under a mask, the work is done in parts, with the same result.
"""

import operator
from collections.abc import Callable
from typing import Any

from selftrust.protocols.integers import SecureInt, bounds
from selftrust.protocols.integers.masking import widest, widest_with_slack
from selftrust.protocols.integers.operands import bounds_of, constant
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
    if multiply is operator.matmul:
        return _in_parts(multiply, x, y, divisor)
    wider, other = sorted([x, y], key=width, reverse=True)
    # The parts of a factor depend on each other, which their own bounds do not show.
    factors = [bounds.of_magnitude(bounds_of(x))] * 2 if x is y else map(bounds_of, (x, y))
    ends = [(end + d // 2) // d for end in bounds.of_product(*factors) for d in bounds_of(divisor)]
    return _in_parts(multiply, wider, other, divisor)._within(min(ends), max(ends))


def _in_parts(multiply: Product, x: Operand, y: Operand, divisor: Public) -> SecureInt:
    """With a factor as whole·divisor + rest, only the product of the rest needs rounding."""
    if isinstance(x, SecureInt) and _should_split(multiply, x, y, divisor):
        whole, rest = divmod(x, divisor)
        return product(multiply, rest, y, divisor) + multiply(whole, y)
    if isinstance(y, SecureInt) and _should_split(multiply, y, x, divisor):
        whole, rest = divmod(y, divisor)
        return product(multiply, x, rest, divisor) + multiply(x, whole)
    return by_public(multiply(x, y), divisor)


def _should_split(multiply: Product, x: SecureInt, other: Operand, divisor: Public) -> bool:
    dropped = (bounds_of(divisor).high - 1).bit_length()
    if not 0 < dropped < width(x) - 1:
        return False
    total = width(x) + width(other)
    if multiply is operator.matmul:
        return total + max(x.shape, default=1).bit_length() > _room(x)
    # A mask for more bits than this is made of random bits, and costs more than a second rounding.
    cheap = widest_with_slack(x._scheduler.group) - 1
    return total > _room(x) or max(width(x), dropped + width(other)) <= cheap < total - 1


def quotient(x: Operand, y: SecureInt, shift: int) -> SecureInt:
    """x·2^shift / y, or 0 where y is 0."""
    finer = shift + 1  # One more bit tells which way to round.
    if isinstance(x, Public):
        return _halved(Public([value << finer for value in x.values], x.shape) // y)
    if width(x) + finer <= _room(y):
        return _halved((x << finer) // y)
    # Long division, whose digits are as wide as a remainder leaves room for.
    first = max(0, _room(y) - width(x))
    whole, rest = divmod(x << first, y)
    left, below = finer - first, constant(y, Public.of(0), ())
    whole <<= left - 1
    while left:
        step = min(left, max(_room(y) - width(y), 1))
        digit, rest = divmod(rest << step, y)
        # A remainder is smaller than y, and has its sign.
        below, left = (below << step) + digit._within(0, (1 << step) - 1), left - step
    return whole + _halved(below)


def root(x: SecureInt, shift: int) -> SecureInt:
    """√(x·2^shift), for x ≥ 0."""
    shift += 2  # One more bit of the root tells which way to round.
    later = min(shift // 2, max(0, (width(x) + shift - _room(x) + 1) // 2))
    x <<= shift - 2 * later
    twice = x.isqrt()
    if later:
        # The bits that did not fit follow one by one, from what the root so far leaves of x.
        rest = (x - twice * twice)._within(0, 2 * twice.bounds.high)
        for _ in range(later):
            bit = rest > twice
            rest, twice = 4 * rest - bit * (4 * twice + 1), 2 * twice + bit
            rest = rest._within(0, 2 * twice.bounds.high)
    return _halved(twice)


def root_of_ratio(x: SecureInt, divisor: int) -> SecureInt:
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
