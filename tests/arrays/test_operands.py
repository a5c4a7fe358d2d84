"""NumPy's values beside secrets, and what cannot be done with either."""

import subprocess
import sys

import numpy as np
import pytest

from selftrust import BoundError, SecureFixed, SecureInt, UsageError, lookup, maximum, sort
from tests.parties import agreed, run


@pytest.mark.parametrize(
    "array",
    [
        np.array([True, False]),
        np.array([-128, 127], np.int8),
        np.array([2**64 - 1, 2**63], np.uint64),
        np.array([2**70, np.int16(-3)], object),
        np.arange(4, dtype=">i4")[::-2],
    ],
    ids=lambda array: str(array.dtype),
)
def test_arrays_and_their_elements_never_overflow(array):
    a, b = map(int, array)

    async def main(rt):
        x = SecureInt.input(rt, 1, array, bits=72, signed=True, shape=np.array([2]))
        y = SecureInt.input(rt, 1, array[0], bits=72, signed=True)
        return await rt.open([array * x, array[1] - y, array @ x, np.dot(x, array), x + array[0]])

    square = a * a + b * b
    assert agreed(2, main) == [[a * a, b * b], b - a, square, square, [2 * a, a + b]]


def add_in_place(x):
    total = np.zeros(x.shape, int)
    total += x


MISUSES = [
    (lambda x: x.reshape(4), UsageError, r"\(2, 3\) cannot be reshaped to \(4,\)"),
    (lambda x: x.reshape(-1, -1), UsageError, "cannot be reshaped"),
    (lambda x: x.reshape(-2, -3), UsageError, "cannot be reshaped"),
    (lambda x: x[:0].reshape(0, -1), UsageError, "cannot be reshaped"),
    (lambda x: x.ravel("K"), UsageError, "'C' or 'F'"),
    (lambda x: x.transpose(0), UsageError, "each axis"),
    (lambda x: x.squeeze(0), UsageError, "cannot be rearranged"),
    (lambda x: x.sum((0, -2)), UsageError, "twice"),
    (lambda x: x.cumsum(2), UsageError, "no axis 2"),
    (lambda x: x[:0].max(0), UsageError, "empty"),
    (lambda x: x[:0].argmin(), UsageError, "empty"),
    (lambda x: x.argmax((0, 1)), TypeError, "tuple"),
    (lambda x: (x * 2**50).prod(), BoundError, "250"),
    (lambda x: x @ x, UsageError, "matrix product"),
    (lambda x: x @ [[1], [2], [3, 4]], TypeError, "same length"),
    (lambda x: x @ np.ones(3), TypeError, "float"),
    (lambda x: np.tensordot(x, x, 1), UsageError, "differ"),
    (lambda x: x.__setitem__(0, 1), TypeError, "immutable"),
    (lambda x: x.sort(axis=0), TypeError, r"use sort\(x\)"),
    (lambda x: sort(x[0, 0]), UsageError, "no axis"),
    (lambda x: sort(x.as_share()), TypeError, "SecureInt"),
    (lambda x: sort([2, 1]), UsageError, "must be a secret"),
    (lambda x: sort(x, key=x[0]), UsageError, "transpose"),
    (lambda x: sort(x, axis=1, key=x[:, 0]), UsageError, "no axis 1"),
    (lambda x: sort(x, key=lambda row: row[0]), TypeError, "is an array"),
    (lambda x: maximum(x, x.as_share()), TypeError, "SecureInt"),
    (lambda x: x[0][x[0, 0]], BoundError, r"0 to 3, on an axis of length 3.*clip\(0, 2\)"),
    (lambda x: lookup([1, 2], -x), BoundError, "-3 to 0"),
    (lambda x: lookup([], x), IndexError, "length 0"),
    (lambda x: lookup(5, x), UsageError, "no table"),
    (lambda x: lookup(range(4), x.as_share()), TypeError, "not a Share"),
    (lambda x: x[x > 1], TypeError, "mask"),
    (lambda x: x[x[:, 0] > 1], TypeError, "mask"),
    (lambda x: x[:, x[0] > 1], TypeError, "mask"),
    (lambda x: x[..., x > 1], TypeError, "mask"),
    (lambda x: x[0, 0, x[0, 0]], IndexError, "too many"),
    (lambda x: [1, 2, 3, 4][x[0, 0]], TypeError, "lookup"),
    (lambda x: np.arange(4)[x], TypeError, "lookup"),
    (add_in_place, TypeError, r"total = total \+ x"),
    (lambda x: np.exp(x), TypeError, "numpy.exp does not take secrets"),
    (lambda x: np.linalg.inv(x), TypeError, "numpy.linalg.inv does not take secrets"),
    (lambda x: np.subtract.reduce(x), TypeError, "numpy.subtract.reduce does not"),
    (lambda x: np.sum(x, dtype=float), TypeError, "numpy.sum.*dtype"),
    (lambda x: np.sum(x, where=np.array([True, False, True])), TypeError, "where"),
    (lambda x: np.stack([x, x], dtype=float), TypeError, "no option but an axis"),
    (lambda x: np.where(x), TypeError, "numpy.where"),
    (lambda x: np.atleast_1d(x, [1, 2]), TypeError, "numpy.atleast_1d"),
    (lambda x: np.roll(x, x[0, 0]), TypeError, "only as its first"),
    (lambda x: np.take(x, [0.5]), TypeError, "not a float"),
    (lambda x: np.hstack([x, x.T]), UsageError, "numpy.hstack"),
    (lambda x: np.max(x.as_share()), TypeError, "a Share has no max; use SecureInt"),
    (lambda x: x.mean(axis=0), TypeError, "no mean.*SecureFixed"),
    (lambda x: x.std(), TypeError, "std.*SecureFixed"),
    (lambda x: x.astype(float), TypeError, "SecureFixed"),
    (lambda x: x.tolist(), TypeError, "rt.open"),
    (lambda x: f"{x[0, 0]:.2f}", TypeError, "rt.open"),
    (lambda x: np.average(x, 1, [1, 2, 3]), TypeError, "SecureFixed"),
    (lambda x: np.average(x, weights=[1, 2, 3]), UsageError, "an axis"),
    (lambda x: np.average(SecureFixed(x, fraction_bits=2), 0, [1, -1]), UsageError, "up to 0"),
    (lambda x: np.histogram(x), TypeError, "public edges"),
    (lambda x: np.histogram(x, x[0]), TypeError, "public edges"),
    (lambda x: np.histogram(x, 2, (x.min(), 3)), TypeError, "public edges"),
    (lambda x: np.histogram(x, [2, 1]), UsageError, "these bins"),
    (lambda x: np.histogram(x, [2]), UsageError, "two edges"),
    (lambda x: np.sum([x, x]), TypeError, "stack"),
]


@pytest.mark.parametrize(("misuse", "error", "message"), MISUSES)
def test_misuse_names_the_cause(misuse, error, message):
    async def main(rt):
        misuse(SecureInt.input(rt, 1, [[0, 1, 2], [3, 2, 1]], bits=2, shape=(2, 3)))

    with pytest.raises(error, match=message):
        run(2, main)


@pytest.mark.parametrize(
    "use",
    [
        lambda x, m: x @ m,
        lambda x, m: m @ x,
        lambda x, m: x @ [m, m],
        lambda x, m: np.concatenate([x, m]),
        lambda x, m: np.where(m, x, 0),
        maximum,
        np.outer,
        np.isin,
    ],
)
def test_the_number_under_a_mask_is_never_used(use):
    async def main(rt):
        x = SecureInt.constant(rt, [3, 5])
        with pytest.raises(TypeError, match="masked element"):
            use(x, np.ma.array([1, 7], mask=[0, 1]))
        return await rt.open([use(x, np.ma.array([1, 7])), use(x, np.array([1, 7]))])

    unmasked, plain = agreed(2, main)
    assert unmasked == plain


def test_a_program_on_single_rows_does_not_load_numpy():
    program = """
import sys
from selftrust import SecureInt, maximum, stack
from tests.parties import agreed

async def main(rt):
    x = stack(SecureInt.input(rt, rt.players, rt.id, bits=4))
    return await rt.open([x.argmax(), x.min(), x.prod(), x @ x, maximum(x.sum(), 7), x.cumsum()])

print(agreed(3, main), "numpy" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[2, 1, 6, 14, 7, [1, 3, 6]] False\n", done.stderr
