"""Who gets what once the price is known. Among equal bids, the list's order decides."""

from selftrust.apps.auction.counting import Counts
from selftrust.apps.auction.search import Standing
from selftrust.protocols.integers import open_is_zero
from selftrust.runtime import Share, concatenate, stack
from selftrust.runtime.material import Needs


async def open_winner(standing: Standing) -> int | None:
    """The place of the one bidder above the price or, failing that, of the first level with it.

    A binary search asks whether the winner is among the first so many, which the winner's place
    answers too. Whether the winner was above the price stays secret.
    """
    above, level = standing.above, standing.level
    is_open = 1 - above.sum()
    low, high = 0, len(level)  # The place after the last stands for nobody.
    while low < high:
        middle = (low + high) // 2
        part = slice(low, middle + 1)
        if await open_is_zero(above[part].sum() + is_open * level[part].sum()):
            low = middle + 1
        else:
            high = middle
    return low if low < len(level) else None


def needs_of_open_winner(bidders: int) -> Needs:
    return Needs(triples=2 * bidders.bit_length())


def ration(wanted: Share, units: Share, counts: Counts) -> Share:
    """What each gets if `units` are handed out in order until none is left. Nothing is opened.

    The running totals only grow, so a secret binary search finds those that fit into `units`
    with one comparison a halving, where the plain way takes one a bidder.
    """
    totals = wanted.cumsum()
    # Whether each total fits, at the places known so far. An empty total does, and none past the
    # end. So the search stands in the one gap between a 1 and a 0.
    fits = concatenate([wanted[:1] * 0 + 1, [0]])
    for step in (1 << k for k in reversed(range(len(wanted).bit_length()))):
        middles = totals[step - 1 :: 2 * step]
        gaps = len(middles)
        here, after = fits[:gaps] - fits[1 : gaps + 1], fits[1 : gaps + 1]
        found = after + here * counts.reaches(units, (here * middles).sum())
        fits = concatenate([_interleaved(fits[:gaps], found), fits[gaps:]])
    given = fits[1 : len(wanted) + 1] * (totals - units) + units
    result: Share = given - concatenate([[0], given[:-1]])
    return result


def needs_of_ration(bidders: int, counts: Counts) -> Needs:
    return Needs(triples=3 * bidders) + counts.needs_of_reaches(bidders.bit_length())


def _interleaved(even: Share, odd: Share) -> Share:
    result: Share = stack([even, odd], axis=1).ravel()
    return result
