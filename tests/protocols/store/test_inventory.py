"""Inventories, against Python's sets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selftrust import InputError
from selftrust.protocols.store.inventory import Inventory, Lot, Span, decode_spans, encode_spans

LOTS = [Lot(bytes([k]) * 16, 1 + k % 2) for k in range(3)]
SPANS = st.builds(
    lambda lot, start, size: Span(lot, start, start + size),
    st.sampled_from(LOTS),
    st.integers(0, 12),
    st.integers(1, 6),
)


def items(spans):
    return {(lot, k) for lot, start, stop in spans for k in range(start, stop)}


@settings(max_examples=60)
@given(st.lists(SPANS, max_size=6), st.lists(SPANS, max_size=6), SPANS, st.integers(0, 20))
def test_like_sets(first, second, span, count):
    x, y = Inventory(first), Inventory(second)
    assert items(x - y) == items(first) - items(second)
    assert items(x & y) == items(first) & items(second)
    assert (span in x) == (items([span]) <= items(first))
    assert items(decode_spans(encode_spans(x))) == items(first)
    held = x.amounts()[1]
    taken = items(x.take(1, count))
    assert len(taken) == min(count, held)
    assert items(x) == items(first) - taken


@pytest.mark.parametrize("ends", [[(3, 3)], [(4, 3)], [(0, 4), (3, 5)], [(5, 6), (0, 1)]])
def test_a_peers_list_must_be_in_order(ends):
    with pytest.raises(InputError, match="out of order"):
        decode_spans(encode_spans(Span(LOTS[0], *pair) for pair in ends))
