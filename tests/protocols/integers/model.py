"""Runs recorded work in the clear, with each protocol replaced by what it promises.

That is quick enough to try every input of a range. It can also round every estimate as far to one
side as the masks could, which a real run does too seldom.
"""

import random
from types import SimpleNamespace

from selftrust.groups import get_group
from selftrust.protocols.integers.binary import _LowBits
from selftrust.protocols.integers.comparison import IsNonNegative, IsZero
from selftrust.protocols.integers.masking import widest
from selftrust.protocols.integers.truncation import _Truncate
from selftrust.runtime.graph import Operation
from selftrust.runtime.operations import Mul
from selftrust.runtime.sharing import Holder

ROUNDINGS = ("down", "up", "mixed")


class Model:
    """Stands for the scheduler of a lone party, whose shares are the values themselves."""

    def __init__(self, rounding, group="ristretto255"):
        self.group, self._rounding, self._random = get_group(group), rounding, random.Random(0)
        self.party = SimpleNamespace(holder=Holder(self.group, leads=True))

    def record(self, node):
        operands = [operand.value for operand in node.operands]
        if isinstance(node.action, Operation):
            values = self._run(node.action, *[operand.shares for operand in operands])
            node.value = self.party.holder.constant(values)
        else:
            node.value = node.action(*operands)
        node.operands = ()
        return node

    def moment(self):
        return ()

    def has_passed(self, moment):
        return True

    def _run(self, operation, x, y=None):
        if isinstance(operation, Mul):
            return x * y
        signed = isinstance(operation, IsNonNegative | IsZero)
        mask = operation._mask if signed else operation.mask
        m, hidden = mask.m, (x + (signed << mask.m)).to_ints()
        assert max(hidden).bit_length() <= mask.k <= widest(self.group), "the mask is too short"
        match operation:
            case IsNonNegative():
                values = [z >> m for z in hidden]
            case IsZero():
                values = [z % 2**m == 0 for z in hidden]
            case _LowBits():
                values = [z >> j & 1 for z in hidden for j in range(m)]
            case _Truncate(compared=compared):
                values = [z + self._rounds_up() * (2 ** (m - compared) - 1) >> m for z in hidden]
        return self.group.scalars(values)

    def _rounds_up(self):
        return self._random.getrandbits(1) if self._rounding == "mixed" else self._rounding == "up"
