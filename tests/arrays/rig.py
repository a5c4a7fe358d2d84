"""One expression, run on secrets and on NumPy's own arrays."""

import numpy

from selftrust import Secret, SecureInt
from tests.parties import agreed

_random = numpy.random.default_rng(5)
VALUES = {
    "s": numpy.array(-3),
    "v": numpy.array([3, -8, 7, 0, 3]),
    "m": numpy.array([[1, -2, 1], [7, 0, -8]]),
    "t": _random.integers(-8, 8, (2, 3, 2)),
    "q": _random.integers(-8, 8, (3, 3)),
    "e": numpy.zeros((0, 3), int),
    "i": numpy.array(1),
    "j": numpy.array([1, -2, -1, 0]),
    "k": numpy.array([[0], [-1]]),
}
"""Of 4 signed bits, except that i, j and k are indices of 2."""


def _inputs(rt, names):
    return {
        name: SecureInt.input(
            rt,
            1,
            VALUES[name],
            bits=2 if name in "ijk" else 4,
            signed=True,
            shape=VALUES[name].shape,
        )
        for name in names
    }


def _arguments(expression):
    return expression.__code__.co_varnames[: expression.__code__.co_argcount]


def on_secrets(expression):
    """Each result's shape and value. The expression's parameters name its inputs."""

    async def main(rt):
        results = _listed(expression(**_inputs(rt, _arguments(expression))))
        values = await rt.open(results)
        for result, value in zip(results, values, strict=True):
            if isinstance(result, Secret) and hasattr(result, "bounds"):
                low, high = result.bounds
                assert all(low <= number <= high for number in numpy.ravel(value))
        return [(numpy.shape(result), value) for result, value in zip(results, values, strict=True)]

    return agreed(2, main)


def on_numpy(expression):
    results = _listed(expression(*(VALUES[name] for name in _arguments(expression))))
    return [(numpy.shape(result), numpy.array(result).tolist()) for result in results]


def _listed(results):
    return list(results) if isinstance(results, list | tuple) else [results]
