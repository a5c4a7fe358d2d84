"""Secrets with chosen bounds, and results compared with Python's."""

import itertools

from selftrust import SecureInt
from selftrust.protocols.integers.bounds import Bounds
from tests.parties import agreed


def secret(rt, values, low=None, high=None):
    """The values with these bounds, or the tightest. No time goes into a proof of the range."""
    share = rt.input(1, values, shape=len(values))
    ends = Bounds(min(values) if low is None else low, max(values) if high is None else high)
    return SecureInt._of(share._tensor, ends)


def edges(bits, signed=False):
    low = -(2 ** (bits - 1)) * signed
    high = low + 2**bits - 1
    return sorted({low, low + 1, low // 3, 0, 1, high // 3, high // 2 + 1, high - 1, high})


def check(function, *ranges, reference=None, **options):
    """For every combination of the values, it gives what Python does. Returns its bounds."""
    cases = list(itertools.product(*ranges))

    async def main(rt):
        result = function(*[secret(rt, column) for column in zip(*cases, strict=True)])
        results = result if isinstance(result, tuple | list) else [result]
        return [await opened for opened in [rt.open(x) for x in results]], [
            x.bounds for x in results
        ]

    columns, bounds = agreed(2, main, **options)
    for case, row in zip(cases, zip(*columns, strict=True), strict=True):
        expected = (reference or function)(*case)
        assert list(row) == (list(expected) if len(row) > 1 else [expected]), case
    return bounds if len(bounds) > 1 else bounds[0]
