"""Sealed-bid auctions: their rules on secret bits, and the servers and bidders that hold them."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.apps.auction.among_parties import BID_BITS, AuctionResult, second_price_auction
    from selftrust.apps.auction.by_name import (
        double_auction,
        first_price,
        second_price,
        uniform_price,
    )
    from selftrust.apps.auction.rules import decide
    from selftrust.apps.auction.terms import Bid, Outcome, Terms

__all__ = [
    "BID_BITS",
    "AuctionResult",
    "Bid",
    "Outcome",
    "Terms",
    "decide",
    "double_auction",
    "first_price",
    "second_price",
    "second_price_auction",
    "uniform_price",
]

__getattr__, __dir__ = lazy.exports(
    __name__,
    {
        "among_parties": ("BID_BITS", "AuctionResult", "second_price_auction"),
        "by_name": ("double_auction", "first_price", "second_price", "uniform_price"),
        "rules": ("decide",),
        "terms": ("Bid", "Outcome", "Terms"),
    },
)
