"""What is public about an auction, what a bidder keeps secret, and what comes out."""

import dataclasses
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from selftrust.errors import InputError, UsageError

RULES = ("first-price", "second-price", "uniform-price", "double")
MAX_PRICE_BITS = 64
MAX_QUANTITY_BITS = 40

Side = Literal["buy", "sell"]
SIDES: tuple[Side, Side] = ("buy", "sell")


@dataclass(frozen=True)
class Bid:
    """An offer to buy up to `quantity` units at `price` each or less, or to sell at it or more."""

    price: int = field(repr=False)
    quantity: int = field(default=1, repr=False)
    side: Side = field(default="buy", repr=False)


@dataclass(frozen=True)
class Outcome:
    """The winners in the list's order, with the quantity and side of each, and a unit's price.

    If nothing is traded there is no winner and no price.
    """

    winners: tuple[str, ...] = ()
    quantities: tuple[int, ...] = ()
    sides: tuple[Side, ...] = ()
    price: int | None = None


@dataclass(frozen=True)
class Terms:
    """The rule, and the sizes of a bid's parts. Prices are whole numbers of the smallest unit."""

    rule: str = "second-price"
    bits: int = 20
    """The bits of a price."""
    reserve: int = 0
    """The least price at which anything is sold."""
    units: int = 1
    """How many units a uniform-price auction sells."""
    quantity_bits: int = 0
    """The bits of a quantity. With none, every bid is for one unit."""

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise UsageError(f"there is no rule {self.rule!r}; choose from {', '.join(RULES)}")
        self._settle("bits", 1, MAX_PRICE_BITS)
        self._settle("reserve", 0, (1 << self.bits) - 1)
        self._settle("units", 1, (1 << MAX_QUANTITY_BITS) - 1)
        self._settle("quantity_bits", 0, MAX_QUANTITY_BITS)
        if self.units != 1 and self.rule != "uniform-price":
            raise UsageError(
                f"a {self.rule} auction takes no number of units; only uniform-price does"
            )
        if self.quantity_bits and not self.has_quantities:
            raise UsageError(
                f"a {self.rule} auction sells one item; for quantities use uniform-price or double"
            )

    def _settle(self, name: str, low: int, high: int) -> None:
        number = _within(getattr(self, name), low, high)
        if number is None:
            raise UsageError(
                f"{name} must be a whole number from {low} to {high}, not {getattr(self, name)!r}"
            )
        object.__setattr__(self, name, number)

    @property
    def has_quantities(self) -> bool:
        return self.rule in ("uniform-price", "double")

    @property
    def has_sides(self) -> bool:
        return self.rule == "double"

    @property
    def width(self) -> int:
        """The bits of an encoded bid."""
        return self.bits + self.quantity_bits + self.has_sides

    def encode(self, bid: Bid) -> int:
        """The integer that a bidder seals: from its lowest bit, price, quantity, and 1 to sell.

        Every integer of `width` bits is a valid bid, so its range proof is all the check it needs.
        """
        price = _within(bid.price, 0, most := (1 << self.bits) - 1)
        if price is None:
            raise InputError(f"a price must be a whole number from 0 to {most}")
        if bid.side not in SIDES:
            raise InputError("a bid's side must be buy or sell")
        if bid.side == "sell" and not self.has_sides:
            raise InputError(f"a {self.rule} auction has buyers only; to sell, use the rule double")
        quantity = 0
        if self.quantity_bits:
            if _within(bid.quantity, 0, most := (1 << self.quantity_bits) - 1) is None:
                raise InputError(f"a quantity must be a whole number from 0 to {most}")
            quantity = operator.index(bid.quantity)
        elif bid.quantity != 1:
            raise InputError(f"in this {self.rule} auction every bid is for one unit")
        return price | (quantity | (bid.side == "sell") << self.quantity_bits) << self.bits

    def to_table(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_table(cls, table: Any) -> "Terms":
        """The inverse of `to_table`, for what was read from a file or a peer."""
        keys = [entry.name for entry in dataclasses.fields(cls)]
        if not isinstance(table, Mapping) or set(table) != set(keys):
            raise InputError(f"an auction's terms must have exactly the keys {', '.join(keys)}")
        try:
            return cls(**table)
        except UsageError as error:
            raise InputError(f"the auction's terms are wrong: {error}") from None


def _within(value: Any, low: int, high: int) -> int | None:
    """`value` as a plain integer, if it is an integer in the range."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        return None
    return number if low <= (number := operator.index(value)) <= high else None
