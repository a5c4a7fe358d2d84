"""Deciding one auction from the bits of its bids, with the material that it makes first."""

from selftrust import Runtime, SecureInt
from selftrust.apps.auction import Bid, Terms, decide

from ..timer import Timer
from .common import check, numbers


async def auction(rt: Runtime, timer: Timer, *, bidders: int, rule: str, bits: int) -> None:
    units = max(1, bidders // 2) if rule == "uniform-price" else 1
    terms = Terms(rule, bits, units=units)
    prices = numbers("prices", bidders, bits)
    sellers = range(1, bidders, 2) if terms.has_sides else range(0)
    bids = [Bid(price, side="sell" if k in sellers else "buy") for k, price in enumerate(prices)]
    rows = [[code >> k & 1 for k in range(terms.width)] for code in map(terms.encode, bids)]
    secret = SecureInt.input(rt, rt.players[0], rows, bits=1, shape=(bidders, terms.width))
    timer.operations = bidders
    async with timer:
        outcome = await decide(rt, terms, list(map(str, range(bidders))), secret)

    buying = sorted((k for k in range(bidders) if k not in sellers), key=lambda k: -prices[k])
    selling = sorted(sellers, key=lambda k: prices[k])
    if terms.has_sides:
        units = sum(prices[b] >= prices[s] for b, s in zip(buying, selling, strict=False))
    setters = buying if rule == "first-price" else buying[units:] + selling[:units]
    price = max((prices[k] for k in setters), default=0) if units else None
    winners = tuple(map(str, sorted(buying[:units] + selling[:units])))
    check("outcomes", [(outcome.winners, outcome.price)], [(winners, price)])
