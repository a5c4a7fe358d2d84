"""Each rule as a function of secret integers by bidder, as `inbox.close()` gives them.

A tie goes to the earlier name in `bids`. An inbox's integers come with their bits; any other is
first split into bits, which costs more than the auction.
"""

from collections.abc import Mapping
from typing import Any

from selftrust.apps.auction.book import Amount, Book
from selftrust.apps.auction.rules import decide_book
from selftrust.apps.auction.terms import MAX_PRICE_BITS, MAX_QUANTITY_BITS, Outcome, Terms
from selftrust.errors import BoundError, UsageError
from selftrust.protocols.integers import SecureInt
from selftrust.runtime import Runtime, stack

Bids = Mapping[str, SecureInt]
Column = Mapping[str, SecureInt | int]


async def first_price(rt: Runtime, bids: Bids, *, reserve: int = 0) -> Outcome:
    """The highest bid wins if it reaches the reserve, and pays what it bid.

    n bids of b bits take at most n·(b − 1) + b + 2·⌈log2(n + 1)⌉ triples.
    """
    return await _decide(rt, Terms("first-price", MAX_PRICE_BITS, reserve), bids)


async def second_price(rt: Runtime, bids: Bids, *, reserve: int = 0) -> Outcome:
    """The highest bid wins if it reaches the reserve, and pays the next bid or the reserve.

    n bids of b bits take at most n·(b − 1) + 2b + 2·⌈log2(n + 1)⌉ triples.
    """
    return await _decide(rt, Terms("second-price", MAX_PRICE_BITS, reserve), bids)


async def uniform_price(
    rt: Runtime, bids: Bids, *, units: int, quantities: Column | None = None, reserve: int = 0
) -> Outcome:
    """The highest `units` units win, and each pays the highest losing bid or the reserve.

    n bids of b bits take at most n·(b + 3) triples and b + ⌈log2(n + 1)⌉ comparisons.
    """
    terms = Terms("uniform-price", MAX_PRICE_BITS, reserve, units)
    return await _decide(rt, terms, bids, quantities)


async def double_auction(
    rt: Runtime, bids: Bids, *, sells: Column, quantities: Column | None = None, reserve: int = 0
) -> Outcome:
    """Buyers, and sellers with a 1 in `sells`, trade at the lowest price that clears the market.

    n bids of b bits take at most 3n·(b + 3) + b + 2 triples and b + 2·⌈log2(n + 1)⌉ comparisons.
    """
    return await _decide(rt, Terms("double", MAX_PRICE_BITS, reserve), bids, quantities, sells)


async def _decide(
    rt: Runtime,
    terms: Terms,
    bids: Bids,
    quantities: Column | None = None,
    sells: Column | None = None,
) -> Outcome:
    if not isinstance(bids, Mapping) or not all(isinstance(x, SecureInt) for x in bids.values()):
        raise UsageError("the bids must be a dict of a SecureInt for each bidder's name")
    if not bids:
        return Outcome()
    highest = max(_greatest(bid, "a bid", MAX_PRICE_BITS) for bid in bids.values())
    width = max(1, highest.bit_length())
    bits = stack(bid.to_bits(width) for bid in bids.values()).as_share()
    amounts, largest = _vector(quantities, bids, "quantities", MAX_QUANTITY_BITS)
    sellers = 0 if sells is None else _vector(sells, bids, "sells", 1)[0]
    if terms.reserve > highest:
        return Outcome()
    prices = [bits[:, position] for position in range(width)]
    return await decide_book(rt, terms, Book(list(bids), prices, amounts, largest, sellers))


def _vector(column: Column | None, bids: Bids, label: str, bits: int) -> tuple[Amount, int]:
    """The values in the order of the bids, and a bound on them. Without a column, all are 1."""
    if column is None:
        return 1, 1
    if not isinstance(column, Mapping) or column.keys() != bids.keys():
        raise UsageError(f"{label} must be a dict with the same names as the bids")
    # A secret in front makes the vector a secret even if all its values are public.
    vector = stack([next(iter(bids.values())) * 0, *(column[name] for name in bids)])[1:]
    return vector.as_share(), max(1, _greatest(vector[0], f"a value of {label}", bits))


def _greatest(value: Any, label: str, bits: int) -> int:
    if not isinstance(value, SecureInt) or value.shape:
        raise UsageError(f"{label} must be a single integer, not {value}")
    low, high = value.bounds
    if low < 0 or high >> bits:
        raise BoundError(
            f"{label} must be from 0 to {(1 << bits) - 1}, and this one ranges from {low} to "
            f"{high}; take it unsigned with fewer bits, or narrow it with clip(low, high)"
        )
    return high
