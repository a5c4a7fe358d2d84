"""The price of the unit that has a given rank, found bit by bit from the top.

The price is the greatest one at which at least `rank` units are bid, or the reserve if that is
greater. So each bit asks one question of one count, and no two bids are ever compared.
"""

from dataclasses import dataclass

from selftrust.apps.auction.book import Amount, Book
from selftrust.apps.auction.counting import Counts
from selftrust.runtime import Share
from selftrust.runtime.material import Needs
from selftrust.runtime.operations import Refresh

MANY_BIDDERS = 100
"""From here on, checking a vector's whole history at each barrier is dearer than refreshing it."""
_LONGEST_HISTORY = 4


@dataclass(frozen=True)
class Standing:
    """Each bidder's quantity if the bid is above the price, and if it is level with it."""

    above: Share
    level: Share


async def open_price(book: Book, counts: Counts, rank: int, reserve: int) -> tuple[int, Standing]:
    """Each answer that is opened is a bit of the price, and so a lower price is never found."""
    search, price = _Search(book), 0
    for position in reversed(range(len(book.prices))):
        count = search.propose(position)
        is_reserved = 2 * price < reserve >> position
        bit = int(is_reserved or await counts.open_reaches(count, rank))
        search.settle(bit)
        price = 2 * price + bit
    return price, search.standing()


def needs_of_open_price(book: Book, counts: Counts, rank: int) -> Needs:
    return _needs_of_proposals(book) + counts.needs_of_open_reaches(rank, len(book.prices))


def secret_price(book: Book, counts: Counts, rank: Amount, reserve: int) -> tuple[Share, Standing]:
    """As `open_price`, but nothing is opened. Choosing in secret triples the cost."""
    search, bits = _Search(book), []
    at_reserve: Amount = 1  # Whether the price begins as the reserve does.
    for position in reversed(range(len(book.prices))):
        bit = counts.reaches(search.propose(position), rank)
        if reserve >> position & 1:
            bit += (1 - bit) * at_reserve
        elif reserve % (1 << position):
            at_reserve *= 1 - bit
        search.settle(bit)
        bits.append(bit * (1 << position))
    return sum(bits[1:], bits[0]), search.standing()


def needs_of_secret_price(book: Book, counts: Counts, reserve: int) -> Needs:
    bits = len(book.prices)
    choices = 2 * len(book.names) * bits + (bits if reserve else 0)
    return _needs_of_proposals(book) + counts.needs_of_reaches(bits) + Needs(triples=choices)


def _needs_of_proposals(book: Book) -> Needs:
    is_first_free = isinstance(book.quantities, int)
    return Needs(triples=len(book.names) * (len(book.prices) - is_first_free))


class _Search:
    """How the bids stand to the leading bits of the price."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._above = self._goes_on = book.prices[0] * 0
        self._ahead: Amount = 0
        """The sum of `_above`."""
        self._level = book.quantities
        self._history = 0
        """The steps whose products `_level` is made of."""

    def propose(self, position: int) -> Share:
        """The units that would reach the price if this bit of it were 1."""
        if self._history >= _LONGEST_HISTORY:
            self._level, self._history = self._refreshed(self._level), 0
        self._goes_on = self._book.prices[position] * self._level
        return self._goes_on.sum() + self._ahead

    def settle(self, bit: Amount) -> None:
        """Go on with that value of the bit."""
        if isinstance(bit, int) and bit:
            self._level, self._history = self._goes_on, 1
            return
        rises, level = self._goes_on, self._level - self._goes_on
        if isinstance(bit, Share):
            rises, level = (1 - bit) * rises, level + bit * (rises - level)
        self._above += rises
        self._ahead = self._refreshed(rises.sum() + self._ahead)
        self._level, self._history = level, self._history + 1

    def standing(self) -> Standing:
        return Standing(self._refreshed(self._above), self._refreshed(self._level))

    def _refreshed(self, x: Amount) -> Share:
        assert isinstance(x, Share)
        is_worth_it = len(self._book.names) >= MANY_BIDDERS
        return Share(x._tensor.apply(Refresh())) if is_worth_it else x
