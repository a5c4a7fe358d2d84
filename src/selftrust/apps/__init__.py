"""Ready-made computations."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.apps.auction import AuctionResult, second_price_auction

__all__ = ["AuctionResult", "second_price_auction"]

__getattr__, __dir__ = lazy.exports(__name__, {"auction": __all__}, ("auction",))
