"""Lists of positions, against Python's lists."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selftrust.groups import Indices


@given(st.lists(st.sampled_from([0, 0, 1, 255]), max_size=30).map(bytes))
def test_flags_mark_positions(flags):
    indices = Indices.from_flags(flags)
    assert indices.to_ints() == [position for position, flag in enumerate(flags) if flag]
    assert indices.to_flags(len(flags) + 1) == bytes(map(bool, flags)) + b"\0"


@given(st.lists(st.integers(0, 19), unique=True))
def test_argsort_gives_places_from_the_least_number_up(numbers):
    expected = sorted(range(len(numbers)), key=numbers.__getitem__)
    assert Indices(numbers).argsort(20).to_ints() == expected


def test_argsort_inverts_a_permutation():
    permutation = Indices.permutation(bytes(32), 50)
    forward, backward = permutation.to_ints(), permutation.argsort(50).to_ints()
    assert [forward[place] for place in backward] == list(range(50))


@pytest.mark.parametrize("count", [0, 2, 3, 4])
def test_splitting(count):
    head, tail = Indices([7, 5, 6]).split(count)
    assert (head.to_ints(), tail.to_ints()) == ([7, 5, 6][:count], [7, 5, 6][count:])


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda: Indices([0, 3]).to_flags(3), IndexError),
        (lambda: Indices([0, 3]).argsort(3), IndexError),
        (lambda: Indices([1, 0, 1]).argsort(3), ValueError),
        (lambda: Indices.from_bytes(bytes(9)), ValueError),
    ],
)
def test_misuse_raises_and_never_panics(misuse, error):
    with pytest.raises(error):
        misuse()


def test_permutations_are_uniform():
    draws = (Indices.permutation(k.to_bytes(32), 4).to_ints() for k in range(24_000))
    counts = Counter(map(tuple, draws))
    assert {tuple(sorted(order)) for order in counts} == {(0, 1, 2, 3)}
    assert len(counts) == 24
    # The 99.9th percentile of χ² with 23 degrees of freedom.
    assert sum((count - 1000) ** 2 / 1000 for count in counts.values()) < 49.7
