"""Whether a small secret number is as great as it can be, by a polynomial in few products.

For y from 0 to d, that is y·(y − 1)···(y − d + 1) over its value at d. With a factor y + 1 if d is
odd, the factors pair up from both ends, and each pair is z plus a constant, for z the product of
the first and the last. Given z to z^s, any s of those pairs multiply for nothing.
"""

import math
from collections.abc import Sequence

from selftrust.runtime import Share, stack


def is_top(y: Share, top: int, order: int) -> Share:
    """1 where y is `top`, and 0 where it is from 0 to `top` − 1. `order` is the field's."""
    if top == 1:
        return y
    pairs, run = _plan(top)
    last = 2 * pairs - 1
    u = y + top % 2
    powers = [u * (u - last)]
    for exponent in range(2, run + 1):
        powers.append(powers[exponent // 2 - 1] * powers[(exponent - 1) // 2])
    constants = [j * (last - j) for j in range(pairs)]
    factors = [_expanded(constants[j : j + run], powers) for j in range(0, pairs, run)]
    product: Share = stack(factors).prod(0)
    return product * pow(math.factorial(2 * pairs), -1, order)


def top_triples(top: int) -> int:
    """What `is_top` takes for each element: about √(2·top)."""
    return 0 if top == 1 else _triples(*_plan(top))


def _plan(top: int) -> tuple[int, int]:
    """The number of pairs, and the best s."""
    pairs = -(-top // 2)
    return pairs, min(range(1, pairs + 1), key=lambda run: _triples(pairs, run))


def _triples(pairs: int, run: int) -> int:
    return run + -(-pairs // run) - 1


def _expanded(constants: Sequence[int], powers: Sequence[Share]) -> Share:
    """The product of z plus each constant, as a sum of the powers of z."""
    coefficients = [1]
    for constant in constants:
        coefficients = [
            constant * same + lower
            for same, lower in zip([*coefficients, 0], [0, *coefficients], strict=True)
        ]
    first, *others = (power * c for power, c in zip(powers, coefficients[1:], strict=False))
    return sum(others, start=first + coefficients[0])
