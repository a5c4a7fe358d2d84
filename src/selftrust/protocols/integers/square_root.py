"""The exact integer square root."""

import math
from typing import TYPE_CHECKING

from selftrust.errors import BoundError
from selftrust.protocols.integers import newton
from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.integers.newton import Real
from selftrust.protocols.integers.operands import check_width, constant, product
from selftrust.runtime.public import Public
from selftrust.runtime.secret import as_operand

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt

_FEW_BITS = 7
"""Up to this length of the root, a comparison for each bit is the cheaper method."""


def isqrt(x: "SecureInt") -> "SecureInt":
    """⌊√x⌋, for bounds that start at 0 or above. For 32 bits: 309 triples in 105 rounds."""
    if x.bounds.low < 0:
        raise BoundError(
            f"a square root needs a number that cannot be negative, and this one could be "
            f"{x.bounds.low}; take clip(0) or abs() of it first"
        )
    least, most = map(math.isqrt, x.bounds)
    if least == most:
        return constant(x, Public.of(least), x.shape)
    check_width(x, "the number under this square root")
    length = most.bit_length()
    root = _bit_by_bit(x, length) if length <= _FEW_BITS else _by_newton(x, length)
    return x._of(root._tensor, Bounds(least, most))


def _bit_by_bit(x: "SecureInt", h: int) -> "SecureInt":
    root, rest = constant(x, Public.of(0), x.shape), x
    for j in reversed(range(h)):
        step = (root << j + 1) + (1 << 2 * j)  # What the square grows by, if bit j is set.
        fits = rest >= step
        root += fits << j
        if j:
            rest = (rest - fits * step)._within(0, min(x.bounds.high, (1 << h + j + 1) - 1))
    return root


def _by_newton(x: "SecureInt", h: int) -> "SecureInt":
    """For y = √x < 2^h and h ≥ 8: half of its bits from 1/√u, and the rest by a step of Heron's."""
    reached = newton.thresholds(x)[::2]
    zero = 1 - reached[0]
    x = (x + zero)._within(1, x.bounds.high)

    # u = x·v² / 4^h is in [1/4, 1). Then y = √u·2^h / v, and 1/y = v / (√u·2^h).
    v, good = newton.scale(reached), (h + 1) // 2 + 3
    u = Real(product(x, as_operand(v * v), Bounds(4 ** (h - 1), 4**h - 1)), 2 * h)
    w, near = newton.inverse_root(u, good)
    size = sum((bit << j for j, bit in enumerate(reached) if j), 2)
    root_u = (near * w).within(0, 1.125).cut(good + 6)
    rough = Real(root_u.scaled * size, root_u.point).cut(0).scaled

    # It misses y by δ, with |δ| < 1 + 1.25·y / 2^good. Adding (x − rough²) / 2y leaves −δ² / 2y,
    # which with all other errors is from −5/8 to 1/8. So the last cut gives ⌊y⌋ or one more.
    limit = 1 << 2 * h - good + 3
    missing = (x - rough * rough)._within(-limit, limit)
    scaled = Real(product(missing, as_operand(v), Bounds(-limit, limit)), h + 1)
    guess = rough + (scaled.cut(6) * w + 5 / 8).cut(0, compared=2).scaled
    guess = guess._within(1, 1 << h)
    over = (x - guess * guess)._within(-(2 << h), (2 << h) - 1) < 0
    return guess - over - zero
