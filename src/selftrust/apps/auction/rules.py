"""The four rules. All that they open follows from the outcome.

Each first asks for the most material that it can need. Auctions under one `rt.gather` ask at
once, so theirs is made in one batch.
"""

from collections.abc import Sequence

from selftrust.apps.auction.allocation import (
    needs_of_open_winner,
    needs_of_ration,
    open_winner,
    ration,
)
from selftrust.apps.auction.book import Book
from selftrust.apps.auction.counting import Counts
from selftrust.apps.auction.search import (
    needs_of_open_price,
    needs_of_secret_price,
    open_price,
    secret_price,
)
from selftrust.apps.auction.terms import Outcome, Side, Terms
from selftrust.protocols.integers import SecureInt, open_is_zero
from selftrust.runtime import Runtime, Share
from selftrust.runtime.material import Needs


async def decide(rt: Runtime, terms: Terms, names: Sequence[str], bits: SecureInt) -> Outcome:
    """The outcome of an auction whose bids were sealed as `terms.encode` gives them.

    `names` and `bits` are those of a closed inbox. A tie goes to the earlier name.
    """
    if not names:
        return Outcome()
    return await decide_book(rt, terms, Book.of_bits(terms, names, bits))


async def decide_book(rt: Runtime, terms: Terms, book: Book) -> Outcome:
    counts = Counts(rt, book.most)
    if terms.rule == "double":
        return await _double(book, counts, terms.reserve)
    if terms.rule == "uniform-price":
        return await _uniform_price(book, counts, min(terms.units, book.most), terms.reserve)
    return await _one_item(book, counts, 1 if terms.rule == "first-price" else 2, terms.reserve)


async def _one_item(book: Book, counts: Counts, rank: int, reserve: int) -> Outcome:
    """The highest bid wins, and pays the bid of that rank."""
    needs = needs_of_open_price(book, counts, rank) + needs_of_open_winner(len(book.names))
    await _preprocess(counts.rt, needs)
    price, standing = await open_price(book, counts, rank, reserve)
    winner = await open_winner(standing)
    return Outcome() if winner is None else Outcome((book.names[winner],), (1,), ("buy",), price)


async def _uniform_price(book: Book, counts: Counts, units: int, reserve: int) -> Outcome:
    """The highest units win, and all pay the price of the highest that loses."""
    needs = needs_of_open_price(book, counts, units + 1) + needs_of_ration(len(book.names), counts)
    await _preprocess(counts.rt, needs)
    price, standing = await open_price(book, counts, units + 1, reserve)
    bought = standing.above + ration(standing.level, units - standing.above.sum(), counts)
    return _outcome(book, price, await counts.rt.open(bought), [0] * len(book.names))


async def _double(book: Book, counts: Counts, reserve: int) -> Outcome:
    """Trade at the lowest price at which those who bid more can all be served.

    With M units on sale, that is the price of rank M + 1 among the units of both sides. In a
    market that does not cross it would be the best bid, so it is opened only after a trade is sure.
    """
    rt, bidders = counts.rt, len(book.names)
    rationing = needs_of_ration(bidders, counts)
    needs = needs_of_secret_price(book, counts, reserve) + rationing + rationing
    await _preprocess(rt, needs + Needs(triples=3 * bidders + 2))

    on_sale = book.sells * book.quantities
    assert isinstance(on_sale, Share)
    hidden, standing = secret_price(book, counts, on_sale.sum() + 1, reserve)
    asks_above, asks_level = standing.above * book.sells, standing.level * book.sells
    bids_above, bids_level = standing.above - asks_above, standing.level - asks_level
    offered = on_sale - asks_above
    demand, supply = (bids_above + bids_level).sum(), offered.sum()
    if await open_is_zero(demand * supply):
        return Outcome()

    price = await rt.open(hidden)
    if price == reserve:  # An ask below the reserve counts as the reserve.
        asks_level = offered
    asks_below = offered - asks_level
    bought = bids_above + ration(bids_level, supply - bids_above.sum(), counts)
    sold = asks_below + ration(asks_level, demand - asks_below.sum(), counts)
    return _outcome(book, price, *await rt.open([bought, sold]))


async def _preprocess(rt: Runtime, needs: Needs) -> None:
    """As `rt.preprocess`, with the comparisons' masks too."""
    await rt._scheduler.reserve(needs)


def _outcome(book: Book, price: int, bought: Sequence[int], sold: Sequence[int]) -> Outcome:
    trades: list[tuple[str, int, Side]] = [
        (name, buys or sells, "buy" if buys else "sell")
        for name, buys, sells in zip(book.names, bought, sold, strict=True)
        if buys or sells
    ]
    if not trades:
        return Outcome()
    winners, quantities, sides = zip(*trades, strict=True)
    return Outcome(winners, quantities, sides, price)
