"""Three numbers in one Paillier plaintext, and the sizes that keep them apart and hidden.

    Φ(m₁, m₂, m₃, r) = E(m₁ + 2^w·m₂ + 2^2w·m₃; r)

Φ is a homomorphism from four integers, whatever N and η are. The sizes below suit every group of
up to 256 bits, and keys from 2048 bits.
"""

from typing import NamedTuple

from selftrust.groups import Group, Scalars
from selftrust.paillier import Ciphertexts, Naturals, PrivateKey, PublicKey
from selftrust.paillier._parameters import FLOODING_MARGIN, SUBGROUP_RANDOMIZER_BITS

SLOTS = 3
SLOT_BITS = 672
"""w. The sum of eight peers' masked products has 669 bits, and three slots stay below N."""
SHARE_BITS = 256
SLACK = 80

HONEST_BITS = (*[SHARE_BITS] * SLOTS, SUBGROUP_RANDOMIZER_BITS)
"""The widths of the four numbers in a key owner's encryption."""
PROVED_BITS = tuple(bits + SLACK + 1 for bits in HONEST_BITS)
"""What the range proof shows of their absolute values."""
MASK_BITS = tuple(bits + SHARE_BITS + FLOODING_MARGIN for bits in PROVED_BITS)
"""Of the numbers that hide their products with a share: 665 in each slot, and 985 in the noise."""


class Preimages(NamedTuple):
    """A vector of arguments of Φ."""

    low: Naturals
    middle: Naturals
    high: Naturals
    randomizers: Naturals

    @classmethod
    def random(cls, count: int, widths: tuple[int, ...]) -> "Preimages":
        return cls(*(Naturals.random(count, bits) for bits in widths))

    def part(self, chunk: slice) -> "Preimages":
        return Preimages(*(column[chunk] for column in self))

    def encrypt(self, key: PublicKey | PrivateKey) -> Ciphertexts:
        """Φ of each."""
        plaintexts = self.low + self.middle * 2**SLOT_BITS + self.high * 2 ** (2 * SLOT_BITS)
        return key.encrypt(plaintexts, self.randomizers)

    def slots(self, group: Group) -> list[Scalars]:
        """The three numbers in the plaintext, modulo the group's order."""
        columns = self[:SLOTS]
        return [group.reduce_scalars(part.to_bytes(), -(-part.bits // 8)) for part in columns]


def as_naturals(shares: Scalars) -> Naturals:
    return Naturals.from_bytes(shares.to_bytes(), SHARE_BITS)


def unpack(group: Group, plaintexts: Naturals) -> list[Scalars]:
    """Each slot, modulo the order. Higher bits are dropped: a complaint would be an oracle."""
    count, fields = len(plaintexts), plaintexts.resize(SLOTS * SLOT_BITS).to_bytes()
    by_slot = group.reduce_scalars(fields, SLOT_BITS // 8).transpose(SLOTS)
    return [by_slot[slot * count : (slot + 1) * count] for slot in range(SLOTS)]
