"""The public record of how a sharing derives from committed ones.

Commitments are never computed wire by wire. A barrier needs just one weighted sum of wires, and
gets it by pushing the weights backwards through the record, to the committed sharings. Weights
cover only the run of a wire that they concern, so checking a slice of a long vector costs little.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

from selftrust.groups import Group, Indices, Scalars
from selftrust.runtime.committed import Committed

Weights = tuple[Scalars, int | Indices]
"""For consecutive values of a wire from that position on, or for the values at those indices."""
Transpose = Callable[[Scalars, int], Weights | None]
"""Given weights on a wire from some position on, what they amount to on a parent, if anything."""

_VAST = 2**30
_SPARE_WEIGHTS = 2**12


class Wire:
    """A vector that is `base`, plus a linear map of each parent, plus `constant`."""

    __slots__ = ("base", "constant", "depth", "extent", "parents", "size")

    def __init__(
        self,
        size: int,
        parents: Sequence[tuple["Wire", Transpose]] = (),
        constant: Scalars | int | None = None,
        base: Committed | None = None,
    ) -> None:
        self.size = size
        self.parents = parents
        self.constant = constant
        self.base = base
        depth, extent = 0, size
        for parent, _ in parents:
            extent += parent.extent
            if parent.depth > depth:
                depth = parent.depth
        self.depth: int = depth + 1
        self.extent: int = extent if extent < _VAST else _VAST
        """No less than the values in this wire and its ancestors, up to a cap."""


@dataclass(frozen=True)
class Combination:
    """`constant` plus each committed sharing's inner product with its weights."""

    constant: Scalars
    terms: list[tuple[Committed, Scalars]]


def combine(group: Group, weighted: Iterable[tuple[Wire, Scalars]]) -> Combination:
    """The sum of the wires' inner products with their weights, in terms of committed sharings."""
    # A wire is deeper than its parents, so its weights are complete when its depth has its turn.
    levels: dict[int, dict[Wire, list[Weights]]] = {}
    depths: list[int] = []

    def give(wire: Wire, weights: Weights) -> None:
        level = levels.get(wire.depth)
        if level is None:
            level = levels[wire.depth] = {}
            heappush(depths, -wire.depth)
        given = level.get(wire)
        if given is None:
            level[wire] = [weights]
            return
        given.append(weights)
        if len(given) * len(weights[0]) > 2 * wire.size + _SPARE_WEIGHTS:
            given[:] = [_total(group, wire, given)]

    for wire, weights in weighted:
        give(wire, (weights, 0))
    constant, terms = group.zeros(1), []
    while depths:
        level = levels.pop(-heappop(depths))
        while level:
            wire, given = level.popitem()
            weights, start = given[0]
            if len(given) > 1 or not isinstance(start, int):
                weights, start = _total(group, wire, given)
            for parent, transpose in wire.parents:
                if passed := transpose(weights, start):
                    give(parent, passed)
            if wire.constant is not None:
                constant += (weights * run_of(wire.constant, weights, start)).sum()
            if (base := wire.base) is not None:
                size = len(weights)
                terms.append((base if size == wire.size else base[start : start + size], weights))
    return Combination(constant, terms)


def run_of(public: Scalars | int, weights: Scalars, start: int) -> Scalars | int:
    """The part of a public operand that these weights concern."""
    if isinstance(public, int) or len(public) == 1:
        return public
    return public[start : start + len(weights)]


def _total(group: Group, wire: Wire, given: Sequence[Weights]) -> tuple[Scalars, int]:
    first, last = wire.size, 0
    for weights, place in given:
        if not isinstance(place, int):
            first, last = 0, wire.size
            break
        if place < first:
            first = place
        if (stop := place + len(weights)) > last:
            last = stop
    sums = group.accumulator(last - first)
    for weights, place in given:
        if isinstance(place, int):
            sums.add(weights, place - first)
        else:
            sums.scatter(weights, place)
    return sums.finish(), first
