"""Dropping the low bits of a secret integer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.integers.comparison import less_than_cost, truncate
from selftrust.protocols.integers.masking import Mask
from selftrust.runtime.graph import Operation
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party
from selftrust.runtime.public import Public
from selftrust.runtime.sharing import Sharing
from selftrust.runtime.tensor import Tensor

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


@dataclass(frozen=True)
class _Truncate(Operation):
    mask: Mask
    compared: int

    def needs(self, party: Party, size: int) -> Needs:
        return self.mask.needs(party, size) + Needs(triples=less_than_cost(self.compared) * size)

    async def run(self, party: Party, size: int, /, *operands: Sharing) -> Sharing:
        return await truncate(party, operands[0], self.mask, self.compared)


def lifted(x: "SecureInt", m: int) -> tuple[Tensor, int, Mask]:
    """x − offset·2^m, which has the same low m bits and is not negative; the offset; its mask."""
    offset = x.bounds.low >> m
    k = max(m, (x.bounds.high - (offset << m)).bit_length())
    return x._tensor - Public([offset << m], ()) if offset else x._tensor, offset, Mask(k, m)


def truncated(x: "SecureInt", m: int, compared: int) -> "SecureInt":
    """⌊x / 2^m⌋; or, if `compared` < m, maybe one more where the fraction exceeds 1 − 2^−compared.

    Whether it is one more depends on the opened value. So a caller must rule that case out, or
    correct it: nothing that a program can open may depend on it.
    """
    z, offset, mask = lifted(x, m)
    quotient = z.apply(_Truncate(mask, min(m, compared))) + Public([offset], ())
    return x._of(quotient, Bounds(offset, (x.bounds.high >> m) + (compared < m)))
