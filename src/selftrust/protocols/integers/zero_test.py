"""A zero test whose answer is public. It needs no bound on the value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from twisted.internet.defer import Deferred

from selftrust.groups import Scalars
from selftrust.runtime import Secret, shapes
from selftrust.runtime.graph import Operation
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party
from selftrust.runtime.secret import as_operand, most_general
from selftrust.runtime.sharing import Sharing


def open_is_zero(x: Secret | Sequence[Any]) -> Deferred[Any]:
    """Tell all parties whether each element is zero, and nothing more. Four rounds, one triple."""
    secret = most_general([as_operand(x)])
    node = secret._tensor.apply(_OpenRandomMultiple()).node
    secret._declare_reading()
    return secret._scheduler.result(
        lambda: shapes.nest([value == 0 for value in node.opened()], secret.shape)
    )


@dataclass(frozen=True)
class _OpenRandomMultiple(Operation):
    def needs(self, party: Party, size: int) -> Needs:
        return Needs(triples=size)

    async def run(self, party: Party, size: int, /, *operands: Sharing) -> Scalars:
        a, b, c = party.take_triples(size)
        [d] = await party.opener.open_masked(operands[0] - a)
        return await party.opener.open_verified(c + b * d)
