"""Secrets with chosen bounds, and results compared with Python's."""

import itertools
from unittest import mock

from selftrust import SecureInt
from selftrust.protocols.integers.bounds import Bounds
from selftrust.runtime import Share
from selftrust.runtime.tensor import Tensor
from tests.parties import agreed


def secret(rt, values, low=None, high=None):
    """The values with these bounds, or the tightest. No time goes into a proof of the range."""
    share = rt.input(1, values, shape=len(values))
    ends = Bounds(min(values) if low is None else low, max(values) if high is None else high)
    return SecureInt._of(share._tensor, ends)


def edges(bits, signed=False):
    low = -(2 ** (bits - 1)) * signed
    high = low + 2**bits - 1
    return sorted({low, low // 3, -signed, 0, 1, high // 3, high // 2 + 1, high - 1, high})


def check(function, *ranges, reference=None, cases=None, **options):
    """For every combination of the values, it gives what Python does. Returns the bounds.

    Every integer on the way is opened too, and must be within its bounds: masks are sized by them.
    """
    cases = cases or list(itertools.product(*ranges))

    async def main(rt):
        operands, made, make = [secret(rt, c) for c in zip(*cases, strict=True)], [], SecureInt._of

        def noted(tensor, interval):
            made.append(make(tensor, interval))
            return made[-1]

        with mock.patch.object(SecureInt, "_of", staticmethod(noted)):
            result = function(*operands)
        results = result if isinstance(result, tuple | list) else [result]
        everything = Share(Tensor.end_to_end(rt._scheduler, [x._tensor for x in operands + made]))
        values, *columns = await rt.gather(*map(rt.open, [everything, *results]))
        values = iter(values)
        for x in operands + made:
            low, high = x.bounds
            for value in itertools.islice(values, x.size):
                assert (value - low) % rt.group.order <= high - low, x
        return columns, [x.bounds for x in results]

    columns, bounds = agreed(2, main, **options)
    for case, row in zip(cases, zip(*columns, strict=True), strict=True):
        expected = (reference or function)(*case)
        assert list(row) == (list(expected) if len(row) > 1 else [expected]), case
    return bounds if len(bounds) > 1 else bounds[0]
