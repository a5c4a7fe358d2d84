"""Sets of stored items. They are public: an item is known by its lot and its place there."""

import struct
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from selftrust.errors import InputError

PIECE = 128
"""The most items that are sealed together. No piece reaches across a multiple of this."""

_SPAN = struct.Struct("<16sHII")
SPAN_SIZE = _SPAN.size
MAX_OFFER = 4 * 2**20
"""In bytes, the list of a store's spans that its peers take. A whole batch is one span."""


class Lot(NamedTuple):
    """The items of one kind from one batch. The id is a hash of their place in their run."""

    id: bytes
    kind: int


class Span(NamedTuple):
    lot: Lot
    start: int
    stop: int

    def to_bytes(self) -> bytes:
        return _SPAN.pack(*self.lot, self.start, self.stop)

    def cell(self) -> "Span":
        """All that a piece with the same start could hold."""
        start = self.start - self.start % PIECE
        return Span(self.lot, start, start + PIECE)

    def in_pieces(self) -> Iterator["Span"]:
        for start in range(self.cell().start, self.stop, PIECE):
            yield Span(self.lot, max(start, self.start), min(start + PIECE, self.stop))


def encode_spans(spans: Iterable[Span]) -> bytes:
    return b"".join(span.to_bytes() for span in spans)


def decode_spans(data: bytes) -> list[Span]:
    """Within a lot they are in order and apart, which also keeps the work on them linear."""
    if len(data) % SPAN_SIZE:
        raise InputError("its list of stored material is cut")
    spans = [Span(Lot(name, kind), *ends) for name, kind, *ends in _SPAN.iter_unpack(data)]
    reached: dict[Lot, int] = {}
    for lot, start, stop in spans:
        if not reached.get(lot, -1) < start < stop:
            raise InputError("its list of stored material is out of order")
        reached[lot] = stop
    return spans


class Inventory:
    """A set of items. Lots keep the order in which they were added."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        # For each lot, the ascending places at which the set begins and ends by turns.
        self._edges: dict[Lot, list[int]] = {}
        for span in spans:
            self.add(span)

    def __iter__(self) -> Iterator[Span]:
        for lot, edges in self._edges.items():
            for k in range(0, len(edges), 2):
                yield Span(lot, edges[k], edges[k + 1])

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __contains__(self, span: Span) -> bool:
        edges = self._edges.get(span.lot, [])
        place = bisect_right(edges, span.start)
        return place % 2 == 1 and span.stop <= edges[place]

    def __sub__(self, other: "Inventory") -> "Inventory":
        rest = Inventory(self)
        for span in other:
            rest.remove(span)
        return rest

    def __and__(self, other: "Inventory") -> "Inventory":
        return self - (self - other)

    @property
    def lots(self) -> Collection[Lot]:
        return self._edges.keys()

    def of(self, lots: Collection[Lot]) -> "Inventory":
        return Inventory(span for span in self if span.lot in lots)

    def amounts(self) -> Counter[int]:
        """By kind."""
        amounts: Counter[int] = Counter()
        for lot, edges in self._edges.items():
            amounts[lot.kind] += sum(edges[1::2]) - sum(edges[::2])
        return amounts

    def add(self, span: Span) -> None:
        self._set(span, inside=True)

    def remove(self, span: Span) -> None:
        self._set(span, inside=False)

    def take(self, kind: int, count: int) -> list[Span]:
        """Remove the first `count` items of a kind, or all if there are fewer."""
        taken = []
        for lot, start, stop in self:
            if count <= 0:
                break
            if lot.kind == kind:
                taken.append(Span(lot, start, min(stop, start + count)))
                count -= stop - start
        for span in taken:
            self.remove(span)
        return taken

    def _set(self, span: Span, inside: bool) -> None:
        edges = self._edges.setdefault(span.lot, [])
        low, high = bisect_left(edges, span.start), bisect_right(edges, span.stop)
        ends = ((span.start, low), (span.stop, high))
        edges[low:high] = [end for end, place in ends if place % 2 != inside]
        if not edges:
            del self._edges[span.lot]
