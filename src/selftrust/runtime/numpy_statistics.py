"""NumPy's weighted average and histogram, on secrets."""

import math
from fractions import Fraction
from typing import Any

import numpy

from selftrust.errors import UsageError
from selftrust.runtime import shapes
from selftrust.runtime.numpy_calls import method
from selftrust.runtime.secret import Secret, as_array, secrets_in


def average(a: Any, axis: int | None = None, weights: Any = None) -> Any:
    """One `@` and one division, which public weights make part of the `@`."""
    if weights is None:
        return method(a, "mean")(axis)
    a, weights = as_array(a), as_array(weights)
    if axis is None and weights.shape == a.shape:
        a, weights, axis = a.ravel(), weights.ravel(), 0
    along = None if axis is None else shapes.as_axis(a.shape, axis)
    if along is None or weights.shape not in (a.shape, (a.shape[along],)):
        raise UsageError(
            f"weights of shape {weights.shape} do not fit {a.shape}; "
            "give one for each element, or an axis and one for each place along it"
        )
    a = numpy.moveaxis(a, along, -1)
    if weights.ndim > 1:
        weights = numpy.moveaxis(weights, along, -1)
    if isinstance(weights, Secret):
        return _row_products(a, weights) / weights.sum(-1)
    if a._integral:
        return method(a, "mean")()  # It refuses, and says how to give a precision.
    weights = numpy.frompyfunc(Fraction, 1, 1)(weights)
    totals = weights.sum(-1, keepdims=True)
    if not all(totals.flat):
        raise UsageError("the weights of an average must not add up to 0")
    return _row_products(a, weights / totals)


def _row_products(a: Any, b: Any) -> Any:
    return a @ b if b.ndim == 1 else (a[..., None, :] @ b[..., None])[..., 0, 0]


def histogram(a: Any, bins: Any = 10, range: Any = None) -> tuple[Any, Any]:
    """Secret counts and public edges. It takes a comparison for each element and edge."""
    bins = as_array(bins)
    if secrets_in([bins, range]) or (not bins.ndim and range is None):
        raise TypeError(
            "numpy.histogram of secrets needs public edges, "
            "as in bins=[0, 10, 20] or bins=2, range=(0, 20)"
        )
    try:
        edges = numpy.histogram_bin_edges([], bins.tolist(), range)
    except ValueError as error:
        raise UsageError(f"numpy.histogram cannot use these bins: {error}") from None
    if len(edges) < 2:
        raise UsageError("numpy.histogram needs at least two edges")
    x = as_array(a).reshape(-1, 1)
    # An edge may be infinite, and one just past the bounds does the same with fewer bits.
    low, high = method(x, "bounds")
    *starts, end = (min(max(edge, low - 1), high + 1) for edge in edges.tolist())
    if x._integral:
        starts, end = list(map(math.ceil, starts)), math.floor(end)
    # The last bin includes its right edge.
    beyond = numpy.concatenate([(x >= starts).sum(0), (x > end).sum(0)])
    return (beyond[:-1] - beyond[1:])._within(0, x.size), edges
