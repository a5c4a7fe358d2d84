"""Matrix products, and the product of an array's own elements."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from selftrust.errors import UsageError
from selftrust.runtime import shapes
from selftrust.runtime.public import Public
from selftrust.runtime.secret import Secret, as_array, join

S = TypeVar("S", bound=Secret)


def matmul(left: Any, right: Any) -> Any:
    """`left @ right`, of which at least one is a secret."""
    left, right = as_array(left), as_array(right)
    if not left.ndim or not right.ndim or left.shape[-1] != right.shape[-min(right.ndim, 2)]:
        raise UsageError(f"shapes {left.shape} and {right.shape} have no matrix product")
    batch = shapes.common_shape(left.shape[:-2], right.shape[:-2])
    public = right if isinstance(left, Secret) else left
    if isinstance(public, Secret) or not left.size or not right.size:
        return _term_by_term(left, right)
    if public.ndim > 2:
        pairs = zip(_matrices(left, batch), _matrices(right, batch), strict=True)
        products = join([matmul(*pair) for pair in pairs], axis=0, new_axis=True)
        return products.reshape(batch + products.shape[1:])
    if public is left:
        secret, axis = right, max(right.ndim - 2, 0)
    else:
        secret, axis, public = left, left.ndim - 1, right.T
    product = _transformed(Public.of(public), secret._along([axis]))
    return product._first_to(axis) if public.ndim == 2 else product


def _term_by_term(left: Any, right: Any) -> Any:
    if right.ndim == 1:
        return (left * right).sum(-1 if left.ndim > 1 else None)
    if left.ndim == 1:
        return (left[:, None] * right).sum(-2)
    return (left[..., None] * right[..., None, :, :]).sum(-2)


def _matrices(x: Any, batch: shapes.Shape) -> list[Any]:
    """The operand of each product in a batch."""
    if x.ndim <= 2:
        return [x] * math.prod(batch)
    stacked = x.reshape(-1, *x.shape[-2:])
    return [stacked[k] for k in shapes.broadcast(x.shape[:-2], batch).indices().to_ints()]


def _transformed(matrix: Public, x: Secret) -> Secret:
    """A matrix or a vector times the first axis of `x`, holding no more values than the result."""
    inner, weights = len(x), set()
    for start in range(0, len(matrix.values), inner):
        row = matrix.values[start : start + inner]
        positive = sum(factor for factor in row if factor > 0)
        weights.add((positive, sum(row) - positive))
    return x._combination(x._tensor.transform(matrix), weights)


def dot(left: Any, right: Any) -> Any:
    """NumPy's `dot`, which differs from `@` for single numbers and above two axes."""
    left, right = as_array(left), as_array(right)
    if not left.ndim or not right.ndim:
        return left * right
    if right.ndim <= 2:
        return left @ right
    return tensordot(left, right, (-1, -2))


def tensordot(left: Any, right: Any, axes: Any = 2) -> Any:
    """Sums of products over pairs of axes: a list for each side, or so many where they meet."""
    left, right = as_array(left), as_array(right)
    ours, theirs = axes if isinstance(axes, Sequence) else (range(-axes, 0), range(axes))
    ours, theirs = shapes.as_axes(left.shape, ours), shapes.as_axes(right.shape, theirs)
    if [left.shape[axis] for axis in ours] != [right.shape[axis] for axis in theirs]:
        raise UsageError(f"shapes {left.shape} and {right.shape} differ in the axes to sum over")
    product = _as_matrix(left, ours).T @ _as_matrix(right, theirs)
    return product.reshape(shapes.reduced(left.shape, ours) + shapes.reduced(right.shape, theirs))


def _as_matrix(x: Any, axes: Sequence[int]) -> Any:
    """With these axes down the rows, and the others along the columns."""
    rest = [axis for axis in range(x.ndim) if axis not in axes]
    sizes = [math.prod(x.shape[axis] for axis in part) for part in (axes, rest)]
    return x.transpose([*axes, *rest]).reshape(sizes)


def of_rows(x: S) -> S:
    """The product along the first axis, as a tree."""
    if not len(x):
        zeros: Any = x.sum(0)
        ones: S = zeros + 1
        return ones
    # An odd row waits apart. Put back among the products, it would take on their wider bounds.
    odd = None
    while len(x):
        half = len(x) // 2
        if len(x) % 2:
            odd = x[-1] if odd is None else odd * x[-1]
        x = x[:half] * x[half : 2 * half] if half else x[:0]
    assert odd is not None
    return odd
