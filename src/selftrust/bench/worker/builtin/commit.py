"""Pedersen commitments."""

from selftrust.commit import Pedersen
from selftrust.groups import get_group

from ..timer import Timer
from .common import check


async def commit(rt: object, timer: Timer, *, count: int, group: str) -> None:
    curve = get_group(group)
    scheme = Pedersen(curve)
    opening = scheme.blind(curve.random_scalars(count))
    scheme.commit(opening)
    timer.operations = count
    async with timer:
        commitments = scheme.commit(opening)
    # The formula itself, without the scheme's tables.
    blinding = scheme.h1**opening.blind1 * scheme.h2**opening.blind2
    expected = curve.generator**opening.value * blinding
    check("batches of commitments", [commitments], [expected])
