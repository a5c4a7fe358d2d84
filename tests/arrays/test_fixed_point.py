"""NumPy's functions on fixed-point secrets, with numbers that floats hold exactly."""

import numpy as np
import pytest

from selftrust import SecureFixed, SecureInt
from tests.parties import agreed

X = np.array([[1.5, -2.25, 1.5], [0.0, 3.75, -0.5]])
N = np.array([2, -1, 0])
F = np.array([[0.5, -1.0], [2.0, 0.25], [0.0, 1.5]])

EXPRESSIONS = {
    "moving": lambda x, n: [x.T, np.tril(x), np.vstack([n, x, F.T]), np.ones_like(x), x[:, n]],
    "sums": lambda x, n: [x.cumsum(1), x.prod(0), x[:0].prod(0), np.diff(x), np.mean(x, axis=0)],
    "products": lambda x, n: [x @ F, F @ x, n @ x.T, np.dot(n, x.T), np.inner(F.T, x), F.T * x],
    "order": lambda x, n: [np.sort(x), np.argsort(x, kind="stable"), x.argmax(1), x.min(0)],
    "middles": lambda x, n: [np.median(x, axis=0), np.var(x, axis=0, ddof=1), x.all(1)],
    "averages": lambda x, n: [
        *(np.average(x, 0), np.average(x, 1, [1, 2, 5]), np.average(x, 0, [0.25, 0.75])),
        *(np.average(x, -1, n), np.average(x, weights=[[1, 1, 2], [0, 3, 1]])),
        np.average(x, 0, [[1, 1, 2], [3, 0, 6]]),
        np.average([1, 2, 3], weights=x[0] + [0, 1.25, 0]),
    ],
    "histograms": lambda x, n: [
        np.histogram(x, [-1, 0, 1.5])[0],
        np.histogram(x, 4, (-3, 3))[0],
        np.histogram(x, [-np.inf, 0, np.inf])[0],
    ],
    "choices": lambda x, n: [np.maximum(n, x), np.minimum(0.25, x), np.where(n, x, F.T)],
    "limits": lambda x, n: [np.clip(x, -0.5, n), np.isin(x, [1.5, 3]), np.sign(x), np.abs(x)],
    "rounding": lambda x, n: [np.floor(x), np.ceil(x), np.trunc(x), np.rint(x), np.round(x)],
    "quotients": lambda x, n: [
        np.divide(x, 2),
        np.floor_divide(n, 2),
        np.array([7, 8, 9]) % (n + 3),
    ],
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_expressions(name):
    async def main(rt):
        x = SecureFixed.input(rt, 1, X, bits=9, fraction_bits=5, signed=True, shape=X.shape)
        n = SecureInt.input(rt, 2, N, bits=3, signed=True, shape=3).clip(-2, 2)
        return await rt.open(EXPRESSIONS[name](x, n))

    assert agreed(2, main) == [result.tolist() for result in EXPRESSIONS[name](X, N)]
