"""Shared random signs, with each party's commitments to its own shares of them."""

from dataclasses import dataclass
from typing import Any

from selftrust.commit import Opening
from selftrust.groups import Elements, Group
from selftrust.runtime import Runtime
from selftrust.runtime.committed import Committed
from selftrust.runtime.graph import Operation
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party
from selftrust.runtime.sharing import Sharing
from selftrust.runtime.tensor import Tensor


@dataclass(frozen=True, repr=False)
class Signs:
    """s = 2·bit − 1. The first party alone takes the 1 from its share."""

    bits: Tensor
    group: Group
    leader: int
    base: Committed
    """Of the bits."""

    def opening(self, me: int) -> Opening:
        """(s_i; ρ_i)."""
        doubled = self.base.opening * 2
        return Opening(doubled.value - int(me == self.leader), doubled.blind1, doubled.blind2)

    def commitments(self, party: int) -> Elements:
        """S_i."""
        of_bits = self.base.by_party(party)
        doubled = of_bits * of_bits
        return doubled / self.group.generator if party == self.leader else doubled


async def draw_signs(rt: Runtime, count: int) -> Signs:
    """Fresh ones, at a triple each. Every opening so far is verified before they are given."""
    draw = _Draw()
    bits = Tensor.produce(rt._scheduler, draw, (), (count,))
    await rt.synchronize()
    return Signs(bits, rt.group, rt.players[0], draw.base)


class _Draw(Operation):
    """It is equal only to itself, so it never runs merged, and `base` is its own bits."""

    base: Committed

    def __repr__(self) -> str:
        return "DrawSigns()"

    def needs(self, party: Party, size: int) -> Needs:
        return Needs(bits=size)

    async def run(self, party: Party, size: int, /, *operands: Any) -> Sharing:
        party.stats.online.triples += size
        self.base = party.stock.bits.take(size)
        return party.share(self.base)
