"""Bits, shifts and logic, against Python's integers."""

import pytest

from tests.protocols.integers.ranges import check, edges

SMALL_RANGES = [range(2), range(-1, 1), range(3, 4), range(16), range(-8, 8), range(5, 12)]
SMALL_RANGES += [range(-11, -4), range(-2, 19)]


@pytest.mark.parametrize("values", [*SMALL_RANGES, edges(32), edges(103, signed=True)], ids=str)
def test_right_shifts(values):
    check(lambda x: [x >> m for m in (0, 1, 2, 3, 4, 5, 31, 300)], values)


@pytest.mark.parametrize("values", [*SMALL_RANGES, edges(32), edges(103, signed=True)], ids=str)
def test_bits(values):
    counts = (1, 2, 4, 5, 110, 3)
    check(
        lambda x: [x.to_bits(count) for count in counts],
        values,
        reference=lambda x: [[x >> j & 1 for j in range(count)] for count in counts],
    )
