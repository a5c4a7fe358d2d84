"""The auction rules in the clear, by sorting single units. It shares no idea with the real ones."""

from collections import Counter

from selftrust.apps.auction import Outcome


def reference(terms, bids):
    """The outcome for `bids`, a dict of a `Bid` for each name in the order of ties."""
    units = [(bid, name) for name, bid in bids.items() for _ in range(bid.quantity)]
    buying = [(bid.price, name) for bid, name in units if bid.side == "buy"]
    buying = sorted((u for u in buying if u[0] >= terms.reserve), key=lambda unit: -unit[0])
    selling = [(max(bid.price, terms.reserve), name) for bid, name in units if bid.side == "sell"]
    selling.sort(key=lambda unit: unit[0])

    if terms.rule == "double":
        volume = sum(buy[0] >= sell[0] for buy, sell in zip(buying, selling, strict=False))
    else:
        volume = min(terms.units, len(buying))
    if not volume:
        return Outcome()

    floors = [terms.reserve] + [price for price, _ in buying[volume:] + selling[:volume]]
    price = buying[0][0] if terms.rule == "first-price" else max(floors)
    traded = Counter(name for _, name in buying[:volume] + selling[:volume])
    winners = tuple(name for name in bids if traded[name])
    sides = tuple(bids[name].side for name in winners)
    return Outcome(winners, tuple(traded[name] for name in winners), sides, price)
