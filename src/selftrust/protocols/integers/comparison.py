"""Sign and zero tests on shared integers, after Catrina and de Hoogh.

Both open the value under a mask whose low m bits are shared bit by bit, and then compare those
secret bits with the public ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from selftrust.groups import Scalars
from selftrust.protocols.integers.masking import Mask
from selftrust.runtime.graph import Operation
from selftrust.runtime.material import Needs
from selftrust.runtime.operations import multiply
from selftrust.runtime.party import Party
from selftrust.runtime.sharing import Sharing


@dataclass(frozen=True)
class _Comparison(Operation):
    """Of a value in [−2^m, 2^m)."""

    m: int

    @property
    def _mask(self) -> Mask:
        return Mask(self.m + 1, self.m)


class IsNonNegative(_Comparison):
    """x ≥ 0, as bit m of x + 2^m."""

    def needs(self, party: Party, size: int) -> Needs:
        return self._mask.needs(party, size) + Needs(triples=less_than_cost(self.m) * size)

    async def run(self, party: Party, size: int, /, *operands: Sharing) -> Sharing:
        return await truncate(party, operands[0] + (1 << self.m), self._mask, self.m)


class IsZero(_Comparison):
    """x = 0 for x above −2^m, which holds exactly if c′ = r′.

    Few bits are compared in a tree of products. Of more, it is cheaper to count those that differ,
    which is linear, and to test that small number for zero in turn.
    """

    @property
    def _second_stage(self) -> "IsZero | None":
        return IsZero(self.m.bit_length()) if self.m > 8 else None

    def needs(self, party: Party, size: int) -> Needs:
        stage = self._second_stage
        rest = stage.needs(party, size) if stage else Needs(triples=(self.m - 1) * size)
        return self._mask.needs(party, size) + rest

    async def run(self, party: Party, size: int, /, *operands: Sharing) -> Sharing:
        low = await self._mask.open(party, operands[0] + (1 << self.m))
        same = [_same(c, r) for c, r in zip(low.c_bits, low.r_bits, strict=True)]
        if stage := self._second_stage:
            agreeing = Sharing.concatenate(same).transform(
                party.group.scalars([1] * self.m), self.m
            )
            return await stage.run(party, size, self.m - agreeing)
        while len(same) > 1:
            pairs = list(zip(same[::2], same[1::2], strict=False))
            same = await _products(party, pairs) + same[2 * len(pairs) :]
        return same[0]


async def truncate(party: Party, z: Sharing, mask: Mask, compared: int) -> Sharing:
    """⌊z / 2^m⌋, with the borrow taken from the top `compared` of the m bits that are dropped.

    With all of them it is exact. With fewer it can be one too large, but only where those top
    bits of z are all 1.
    """
    low = await mask.open(party, z)
    borrow = await _less_than(party, low.c_bits[-compared:], low.r_bits[-compared:])
    return (z + low.r - low.c) * pow(2, -mask.m, party.group.order) - borrow


async def _less_than(party: Party, c: Sequence[Scalars], r: Sequence[Sharing]) -> Sharing:
    """BitLT: whether the public c is below the secret r, given their bits from the lowest.

    Each block of bits has G, whether r is greater there, and E, whether it is equal.
    """
    # Blocks of two bits. Given the product of the secret pair, G and E are linear.
    q = await _products(party, list(zip(r[::2], r[1::2], strict=False)))
    greater, equal = [], []
    for k, both in enumerate(q):
        c_low, c_high, r_low, r_high = c[2 * k], c[2 * k + 1], r[2 * k], r[2 * k + 1]
        same_high = _same(c_high, r_high)
        same_high_and_r_low = both * (2 * c_high - 1) + r_low * (1 - c_high)
        greater.append(r_high * (1 - c_high) + same_high_and_r_low * (1 - c_low))
        equal.append(same_high_and_r_low * (2 * c_low - 1) + same_high * (1 - c_low))
    if len(r) % 2:
        greater.append(r[-1] * (1 - c[-1]))
        equal.append(_same(c[-1], r[-1]))

    # Merge neighbours: G = G_high + E_high·G_low and E = E_high·E_low. The lowest E is never used.
    while len(greater) > 1:
        merges = range(len(greater) // 2)
        pairs = [(equal[2 * k + 1], greater[2 * k]) for k in merges]
        pairs += [(equal[2 * k + 1], equal[2 * k]) for k in merges[1:]]
        products, odd = await _products(party, pairs), slice(2 * len(merges), None)
        greater = [greater[2 * k + 1] + products[k] for k in merges] + greater[odd]
        equal = [equal[0], *products[len(merges) :], *equal[odd]]
    return greater[0]


def less_than_cost(m: int) -> int:
    triples, blocks = m // 2, -(-m // 2)
    while blocks > 1:
        triples += 2 * (blocks // 2) - 1
        blocks = -(-blocks // 2)
    return triples


def _same(c: Scalars, r: Sharing) -> Sharing:
    """Whether a public and a secret bit are equal."""
    return r * (2 * c - 1) + (1 - c)


async def _products(party: Party, pairs: Sequence[tuple[Sharing, Sharing]]) -> list[Sharing]:
    """The product of each pair, all in one round."""
    if not pairs:
        return []
    x, y = (Sharing.concatenate(side) for side in zip(*pairs, strict=True))
    return (await multiply(x, y, party.take_triples(len(x)), party.opener)).split(len(pairs))
