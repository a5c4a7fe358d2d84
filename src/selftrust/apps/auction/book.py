"""The secret bids of one auction, as vectors with an element for each bidder."""

from collections.abc import Sequence
from dataclasses import dataclass

from selftrust.apps.auction.terms import Terms
from selftrust.errors import UsageError
from selftrust.protocols.integers import SecureInt
from selftrust.runtime import Share

Amount = Share | int
"""A secret, or a number that happens to be public and so multiplies at no cost."""


@dataclass(frozen=True)
class Book:
    """Tracked bounds could not see that the rules keep bits as bits, so these are plain shares."""

    names: Sequence[str]
    prices: Sequence[Share]
    """A vector for each bit of the price, lowest first."""
    quantities: Amount = 1
    largest: int = 1
    """No quantity is above it."""
    sells: Amount = 0
    """1 for a seller."""

    @staticmethod
    def of_bits(terms: Terms, names: Sequence[str], bits: SecureInt) -> "Book":
        """From a row of bits for each name, laid out as `Terms.encode` does."""
        shape = (len(names), terms.width)
        if not isinstance(bits, SecureInt) or bits.shape != shape or not _are_bits(bits):
            raise UsageError(f"these terms and names take secret bits of shape {shape}, not {bits}")
        shares = bits.as_share()
        columns = [shares[:, position] for position in range(terms.width)]
        digits = columns[terms.bits : terms.bits + terms.quantity_bits]
        return Book(
            list(names),
            columns[: terms.bits],
            sum(bit * (1 << position) for position, bit in enumerate(digits)) if digits else 1,
            max(1, (1 << terms.quantity_bits) - 1),
            columns[-1] if terms.has_sides else 0,
        )

    @property
    def most(self) -> int:
        """The bound on all the units together."""
        return len(self.names) * self.largest


def _are_bits(bits: SecureInt) -> bool:
    return bits.bounds.low >= 0 and bits.bounds.high <= 1
