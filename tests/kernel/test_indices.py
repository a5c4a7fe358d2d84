"""Lists of positions, against Python's lists."""

import ctypes
import hashlib
import struct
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
        (lambda: Indices.permutation(bytes(32), 2**59), MemoryError),
        (lambda: Indices.permutation(bytes(32), 2**63), MemoryError),
        (lambda: Indices([0]).argsort(2**59), MemoryError),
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


def test_a_permutation_is_fisher_and_yates_on_the_seeds_stream():
    """A precomputation stores only its seed, so this may never change."""
    seed, expected = bytes(range(32)), list(range(70))
    stream = hashlib.shake_256(seed + b"permutation").digest(8 * 500)
    words = (word for (word,) in struct.iter_unpack("<Q", stream))
    for position in range(70):
        bound = 70 - position
        draws = (word % 2 ** (bound - 1).bit_length() for word in words)
        other = position + next(draw for draw in draws if draw < bound)
        expected[position], expected[other] = expected[other], expected[position]
    assert Indices.permutation(seed, 70).to_ints() == expected


def test_a_dropped_permutation_leaves_no_copy_on_the_heap():
    libc, seed, count = ctypes.CDLL(None), b"a seed that no other test takes.", 101
    libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    Indices.permutation(seed, count)
    # The allocator hands out the blocks of this size that were freed last.
    blocks = [libc.malloc(8 * count) for _ in range(16)]
    remains = b"".join(ctypes.string_at(block, 8 * count) for block in blocks)
    for block in blocks:
        libc.free(block)
    middle = Indices.permutation(seed, count).to_ints()[10:90]
    assert struct.pack("80Q", *middle) not in remains
