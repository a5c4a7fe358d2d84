"""The sorting network, and sorting by a key."""

import numpy as np
import pytest

from selftrust import SecureInt, Share, maximum, minimum, sort
from selftrust.protocols.integers.sorting import stages
from tests.parties import agreed


@pytest.mark.parametrize("count", [*range(14), 17, 33, 100])
def test_the_network_sorts(count):
    """A network that sorts all lists of zeros and ones sorts anything. Long ones get a sample."""
    if count < 14:
        rows = np.arange(2**count)[None] >> np.arange(count)[:, None] & 1
    else:
        rows = np.random.default_rng(count).integers(0, 1000, (count, 500))
    expected = np.sort(rows, axis=0)
    for lower, upper in stages(count):
        assert len({*lower, *upper}) == 2 * len(lower)
        pairs = np.stack([rows[lower], rows[upper]])
        rows[lower], rows[upper] = pairs.min(0), pairs.max(0)
    assert (rows == expected).all()


def test_rows_follow_their_key_and_ties_keep_their_order():
    table = np.array([[2, 0, -5], [-1, 1, 7], [2, 2, 0], [-8, 3, 7], [-1, 4, -8], [2, 5, 1]])
    labels = np.arange(10, 16)

    async def main(rt):
        x = SecureInt.input(rt, 1, table, bits=4, signed=True, shape=table.shape)
        shares = sort(x.as_share(), key=x[:, 2])
        assert isinstance(shares, Share)
        results = [sort(x, key=x[:, 0]), sort(labels, key=-x[:, 0]), shares[:, 1]]
        return await rt.open([*results, sort(x, key=-x), sort(x[:2], None, key=-x[:2])])

    assert agreed(2, main) == [
        sorted(table.tolist(), key=lambda row: row[0]),
        labels[np.argsort(-table[:, 0], kind="stable")].tolist(),
        np.argsort(table[:, 2], kind="stable").tolist(),
        np.sort(table)[:, ::-1].tolist(),
        np.sort(table[:2], None)[::-1].tolist(),
    ]


def test_lists_are_sorted_and_bounds_stay_tight():
    async def main(rt):
        x, y = SecureInt.input(rt, [1, 2], [-128, 127][rt.id - 1], bits=8, signed=True)
        results = [sort([y, 5, x]), maximum(x, 0), minimum([3, 9], y), maximum([x, y], x + 300)]
        return [result.bounds for result in results], await rt.open(results)

    assert agreed(2, main) == (
        [(-128, 127), (0, 127), (-128, 9), (172, 427)],
        [[-128, 5, 127], 0, [3, 9], [172, 172]],
    )
