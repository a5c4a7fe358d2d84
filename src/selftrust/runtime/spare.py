"""The material that a fork has left over, in a temporary file.

It cannot be dropped: if the program comes back to the fork, the peers will use theirs.
"""

from dataclasses import dataclass
from typing import Self

from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Stock
from selftrust.runtime.scratch import Record
from selftrust.runtime.session import Session

FEW_VALUES = 3 * 4096
"""The surplus of any batch on demand. More has been asked for, and is the shelf's to place."""


@dataclass(frozen=True, slots=True, repr=False)
class Spare:
    _data: Record | bytes
    _widths: tuple[int, ...]
    """Of the bounded masks."""
    _sizes: tuple[int, ...]
    """Of each pool's part of the data."""

    @classmethod
    def take(cls, session: Session, stock: Stock) -> Self:
        """All that is in `stock`, which is whole if this fails, and out of use otherwise."""
        widths, members = tuple(stock.masks), session.mesh.members
        parts = [pool.rest().to_bytes(members) if pool else b"" for pool in stock.pools(widths)]
        return cls(session.shelf.scratch.keep(b"".join(parts)), widths, tuple(map(len, parts)))

    def put_back(self, session: Session, stock: Stock) -> None:
        data, start = self._data[0 : sum(self._sizes)], 0
        for pool, size in zip(stock.pools(self._widths), self._sizes, strict=True):
            if part := data[start : (start := start + size)]:
                pool.add(Committed.from_bytes(session.scheme, session.mesh.members, part))
