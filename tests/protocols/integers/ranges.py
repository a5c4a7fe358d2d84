"""Secrets with chosen bounds, and results compared with Python's."""

import itertools
from unittest import mock

from selftrust import SecureInt
from selftrust.protocols.integers.bounds import Bounds
from selftrust.runtime.public import Public
from selftrust.runtime.shapes import nest
from selftrust.runtime.tensor import Tensor
from tests.parties import agreed
from tests.protocols.integers.model import Model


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
    """For every combination of the values, two parties get what Python does. Returns the bounds."""
    cases = cases or list(itertools.product(*ranges))

    async def main(rt):
        results = _listed(function(*[secret(rt, column) for column in zip(*cases, strict=True)]))
        return await rt.gather(*map(rt.open, results)), [x.bounds for x in results]

    return _compare(*agreed(2, main, **options), cases, reference or function)


def check_model(function, *ranges, reference=None, cases=None, rounding="mixed", **options):
    """The same in the clear. Every integer on the way must be within its bounds, too."""
    cases = cases or list(itertools.product(*ranges))
    model, make = Model(rounding, **options), SecureInt._of

    def checked(tensor, interval):
        above = (tensor.node.value.shares - interval.low).to_ints()
        assert max(above, default=0) <= interval.high - interval.low, interval
        return make(tensor, interval)

    operands = [
        make(Tensor.constant(model, Public.of(column)), Bounds(min(column), max(column)))
        for column in zip(*cases, strict=True)
    ]
    with mock.patch.object(SecureInt, "_of", staticmethod(checked)):
        results = _listed(function(*operands))
    columns = [nest(x._decode(x._tensor.node.value.shares.to_ints()), x.shape) for x in results]
    return _compare(columns, [x.bounds for x in results], cases, reference or function)


def _listed(result):
    return list(result) if isinstance(result, tuple | list) else [result]


def _compare(columns, bounds, cases, reference):
    for case, row in zip(cases, zip(*columns, strict=True), strict=True):
        assert list(row) == _listed(reference(*case)), case
    return bounds if len(bounds) > 1 else bounds[0]
