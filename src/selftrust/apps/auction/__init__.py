"""Sealed-bid auctions: their rules on secret bits, and the servers and bidders that hold them."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.apps.auction.among_parties import BID_BITS, AuctionResult, second_price_auction
    from selftrust.apps.auction.terms import Bid, Outcome, Terms

__all__ = ["BID_BITS", "AuctionResult", "Bid", "Outcome", "Terms", "second_price_auction"]

__getattr__, __dir__ = lazy.exports(
    __name__,
    {
        "among_parties": ("BID_BITS", "AuctionResult", "second_price_auction"),
        "terms": ("Bid", "Outcome", "Terms"),
    },
)
