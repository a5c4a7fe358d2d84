"""The one statistically masked opening, on which comparison, truncation and bits all rest."""

from collections import Counter
from dataclasses import dataclass

from selftrust.commit.slack import SLACK
from selftrust.groups import Group, Scalars
from selftrust.options import MAX_PARTIES
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party
from selftrust.runtime.sharing import Sharing

KAPPA = 64
"""Each masked opening leaks 2^−κ."""


def widest(group: Group) -> int:
    """The most bits that a value can have, so that under its mask it stays below the order."""
    return group.order.bit_length() - 3 - KAPPA


def widest_with_slack(group: Group) -> int:
    """The same, if the high part is a bounded mask, which costs no triples but has slack."""
    return group.order.bit_length() - 1 - (KAPPA + SLACK + 2 + MAX_PARTIES.bit_length())


@dataclass(frozen=True)
class Masked:
    """An opening of z + r, cut to its low m bits c′, beside the low m bits r′ of the mask."""

    c: Scalars
    c_bits: list[Scalars]
    r: Sharing
    r_bits: list[Sharing]


@dataclass(frozen=True)
class Mask:
    """A mask of k + κ bits for values in [0, 2^k). Its low m bits are shared one by one."""

    k: int
    m: int

    @property
    def _high_bits(self) -> int:
        return self.k - self.m + KAPPA

    def needs(self, party: Party, size: int) -> Needs:
        if self.k <= widest_with_slack(party.group):
            return Needs(bits=self.m * size, masks=Counter({self._high_bits: size}))
        return Needs(bits=(self.k + KAPPA) * size)

    async def open(self, party: Party, z: Sharing) -> Masked:
        """Two rounds, of which the first is a barrier."""
        group, m, high_bits, size = party.group, self.m, self._high_bits, len(z)
        if not 1 <= m <= self.k <= widest(group):
            raise AssertionError(f"{self} does not fit {group.name}")
        r_bits = party.take_bits(m * size)
        r = r_bits.transform(group.powers_of_two(m), m)
        if self.k <= widest_with_slack(group):
            high = party.share(party.stock.masks[high_bits].take(size))
        else:
            bits = party.take_bits(high_bits * size)
            high = bits.transform(group.powers_of_two(high_bits), high_bits)
        c_bits = (await party.opener.open_statistically_masked(z + r + high * (1 << m))).bits(m)
        rows = [c_bits[j * size : (j + 1) * size] for j in range(m)]
        return Masked(group.powers_of_two(m).matmul(c_bits, m), rows, r, r_bits.split(m))
