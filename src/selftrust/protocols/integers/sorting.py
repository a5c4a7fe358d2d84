"""Sorting by Batcher's merge exchange: a fixed network of comparisons, for any length.

Which pairs are compared follows from the length alone, so nothing is learnt of the order.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from selftrust.protocols.integers.operands import constant
from selftrust.runtime import Secret, concatenate
from selftrust.runtime.public import Public

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt

S = TypeVar("S", bound=Secret)


def stages(count: int) -> Iterator[tuple[list[int], list[int]]]:
    """For each stage, the places that are to get the lesser values, and their partners."""
    top = (1 << (count - 1).bit_length()) // 2 if count else 0
    p = top
    while p:
        q, r, distance = top, 0, p
        while distance:
            if lower := [k for k in range(count - distance) if k & p == r]:
                yield lower, [k + distance for k in lower]
            q, r, distance = q // 2, p, q - p
        p //= 2


def places(x: "SecureInt", axis: int) -> "SecureInt":
    """Each element's own position along the axis."""
    count, after = x.shape[axis], (1,) * (x.ndim - axis - 1)
    return constant(x, Public(list(range(count)), (count, *after)), x.shape)


def by_value(x: "SecureInt", axis: int) -> "SecureInt":
    return _sorted([x._along([axis])])[0]._first_to(axis)  # type: ignore[no-any-return]


def by_key(x: S, key: "SecureInt", axis: int) -> S:
    """`x` in the order of a key that has the shape of its first axes."""
    # A network does not keep ties in order, so each key is made unique by its place.
    unique = (key - key.bounds.low) * key.shape[axis] + places(key, axis)
    moved: S = _sorted([unique._along([axis]), x._along([axis])])[1]
    return moved._first_to(axis)


def _sorted(arrays: Sequence[Any]) -> list[Any]:
    """The arrays with their rows in the order of the first one's."""
    count = len(arrays[0])
    # Rows are not put back after each stage. This says in which row each place is now.
    rows = list(range(count))
    if not arrays[-1].size:
        return list(arrays)
    for lower, upper in stages(count):
        idle = sorted(set(range(count)).difference(lower, upper))
        groups = [[rows[place] for place in group] for group in (lower, upper, idle)]
        parts = [[x[group] for group in groups] for x in arrays]
        swap = parts[0][0] > parts[0][1]
        arrays = [_exchanged(swap, *part) for part in parts]
        for row, place in enumerate(lower + upper + idle):
            rows[place] = row
    return [x[rows] for x in arrays]


def _exchanged(swap: "SecureInt", first: S, second: S, idle: S) -> S:
    """One product serves both sides of an exchange."""
    where = swap.reshape(swap.shape + (1,) * (first.ndim - swap.ndim))
    change = (second._tensor - first._tensor) * where._tensor
    pair = [first._like(first._tensor + change), second._like(second._tensor - change)]
    joined: S = concatenate([*pair, idle])
    return joined
