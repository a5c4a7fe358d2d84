"""Terms that fit a file of bids, given what the user has asked for."""

import dataclasses
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from selftrust.apps.auction.among_parties import BID_BITS
from selftrust.apps.auction.bid_file import BidFile
from selftrust.apps.auction.report import amount
from selftrust.apps.auction.terms import MAX_PRICE_BITS, MAX_QUANTITY_BITS, Bid, Terms
from selftrust.errors import InputError, UsageError

Auctions = dict[str | None, dict[str, Bid]]

_MOST_MEANT_DECIMALS = 8  # More are likely a float's noise, as in 0.30000000000000004.


@dataclass(frozen=True)
class Sale:
    """A file's auctions, all on the same terms. Prices are amounts times 10^decimals."""

    terms: Terms
    decimals: int
    auctions: Auctions = field(repr=False)


def fit(
    file: BidFile, path: str, rule: str, *, reserve: Decimal, units: int, bits: int | None
) -> Sale:
    """Without `bits`, a price has 20 bits or as many more as it takes."""
    if reserve < 0:
        raise UsageError("--reserve cannot be negative")
    decimals = file.decimals
    while (scaled := Fraction(reserve) * 10**decimals).denominator > 1:
        decimals += 1
    factor = 10 ** (decimals - file.decimals)
    auctions = {
        name: {who: dataclasses.replace(bid, price=bid.price * factor) for who, bid in bids.items()}
        for name, bids in file.auctions.items()
    }
    everything = [bid for bids in auctions.values() for bid in bids.values()]
    if bits is None:
        highest = max(int(scaled), *(bid.price for bid in everything))
        bits = min(max(BID_BITS, highest.bit_length()), MAX_PRICE_BITS)
    terms = Terms(rule, bits, units=units)
    too_high = f"is above {amount((1 << bits) - 1, decimals)}, the most that {bits} bits hold; " + (
        "raise --bits" if bits < MAX_PRICE_BITS else "use a larger unit or fewer decimals"
    )
    if file.decimals > _MOST_MEANT_DECIMALS:
        too_high += f". Some amount in the file has {file.decimals} decimals: round it"
    if int(scaled) >> bits:
        raise UsageError(f"--reserve {too_high}")
    quantities = {bid.quantity for bid in everything}
    width = max(1, max(quantities).bit_length()) if quantities != {1} else 0
    terms = dataclasses.replace(
        terms,
        reserve=int(scaled),
        quantity_bits=min(width, MAX_QUANTITY_BITS) if terms.has_quantities else 0,
    )
    for name, bids in auctions.items():
        for who, bid in bids.items():
            if problem := f"the bid {too_high}" if bid.price >> bits else _misfit(terms, bid):
                raise InputError(f"{path}: line {file.lines[name][who]}: {problem}")
    if terms.has_sides and all(bid.side == "buy" for bid in everything):
        raise InputError(
            f"{path}: nobody sells; a double auction needs a column `side` that says buy or sell"
        )
    return Sale(terms, decimals, auctions)


def _misfit(terms: Terms, bid: Bid) -> str | None:
    if bid.side == "sell" and not terms.has_sides:
        return f"a {terms.rule} auction has no sellers; give --rule double"
    if bid.quantity != 1 and not terms.has_quantities:
        return (
            f"a {terms.rule} auction sells one item, so the quantity must be 1; "
            "give --rule uniform-price and --units"
        )
    try:
        terms.encode(bid)
    except InputError as error:
        return str(error)
    return None
