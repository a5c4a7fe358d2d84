"""Look-up in public and secret tables, at every value that the index can have."""

import math

import numpy as np
import pytest

from selftrust import SecureInt, lookup
from tests.parties import P, agreed


@pytest.mark.parametrize(
    ("shape", "low", "high"),
    [((1,), 0, 0), ((2,), 0, 1), ((3,), -3, 2), ((7, 2, 2), 0, 6), ((9, 0), 2, 8), ((23,), 0, 22)],
)
def test_every_entry(shape, low, high):
    table = np.random.default_rng(1).integers(-99, 99, shape).astype(object) * 2**240
    positions = np.arange(low, high + 1)

    async def main(rt):
        index = SecureInt.input(rt, 1, positions, bits=6, signed=True, shape=len(positions))
        index = index.clip(low, high)
        await rt.open(index.to_bits() if low == 0 else (index := index - low).to_bits())
        rotated = table if low == 0 else table[positions]
        before = rt.stats.online.triples
        found = await rt.open(lookup(rotated, index))
        cost = (rt.stats.online.triples - before) / len(positions)
        assert cost <= 3 * math.sqrt(len(positions) * math.prod(shape[1:]))
        index, shares = index + low, rt.input(2, table, shape=shape)
        return found, await rt.open([lookup(table, index), lookup(shares, index)])

    expected = table[positions]
    assert agreed(2, main) == (expected.tolist(), [expected.tolist(), (expected % P).tolist()])


def test_an_index_of_any_shape_and_a_public_one():
    table = [[1, 2], [30, 40], [500, 600], [-7, -8]]
    positions = np.array([[3, 0, 1], [2, 2, 0]])

    async def main(rt):
        index = SecureInt.input(rt, 1, positions, bits=2, shape=(2, 3))
        found = [lookup(table, i) for i in (index, index[1, 0], index[:0], [index[0, 0], 1])]
        assert found[0].bounds == (-8, 600)
        return await rt.open([*found, lookup(index, [1])]), lookup(table, -1), lookup([4, 5], 1)

    expected = [np.array(table)[positions].tolist(), [500, 600], [], [[-7, -8], [30, 40]]]
    assert agreed(2, main) == ([*expected, [[2, 2, 0]]], [-7, -8], 5)
