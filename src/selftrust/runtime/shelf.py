"""Where batches of material lie until the last sharing that derives from them is gone.

Decoded, a value takes 256 bytes in ristretto255, and 160 more for each party. So only a little
stays whole. Beyond that each party's commitments go to disk, since only blame needs them, and
beyond more everything does. A stock that is mostly on disk anyway moves there altogether, and so
leaves the room to the long vectors that will use it. Where a value lies is this party's own affair,
and changes no message.
"""

import threading
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from selftrust.commit import Opening
from selftrust.groups import Elements, Group, Scalars
from selftrust.runtime.committed import Committed
from selftrust.runtime.scratch import Record, Scratch

MAX_WHOLE = 2**15
MAX_DECODED = 2**19
"""Numbers of values. The second holds 100,000 triples with the masks of their factors' inputs."""
SMALL_BATCH = 64
"""Fewer values take less memory than the notes on where they are would."""

V = TypeVar("V", covariant=True)


class _Column(Protocol[V]):
    def __getitem__(self, key: slice, /) -> V: ...


@dataclass(frozen=True, slots=True, repr=False)
class _Encoded(Generic[V]):
    rows: Record | bytes
    width: int
    decode: Callable[[bytes], V]

    def __getitem__(self, key: slice) -> V:
        return self.decode(self.rows[key.start * self.width : key.stop * self.width])


@dataclass(eq=False, repr=False)
class _Batch:
    """A column may be replaced at any moment, by another with the same values."""

    values: _Column[Scalars]
    blind1: _Column[Scalars]
    blind2: _Column[Scalars]
    commitments: _Column[Elements]
    by_party: Callable[[int], _Column[Elements]]


class _Shelved(Committed):
    """A run of one batch's values. Each vector is fetched anew when it is asked for."""

    __slots__ = ("_batch", "_key")

    def __init__(self, batch: _Batch, start: int, stop: int) -> None:
        self._batch, self._key, self._size = batch, slice(start, stop), stop - start

    def __getitem__(self, key: slice) -> Committed:
        (start, stop, _), first = key.indices(self._size), self._key.start
        return _Shelved(self._batch, first + start, first + max(start, stop))

    @property
    def on_disk(self) -> bool:
        return isinstance(self._batch.commitments, _Encoded)

    @property
    def values(self) -> Scalars:
        return self._batch.values[self._key]

    @property
    def blinds(self) -> tuple[Scalars, Scalars]:
        return self._batch.blind1[self._key], self._batch.blind2[self._key]

    @property
    def opening(self) -> Opening:
        return Opening(self.values, *self.blinds)

    @property
    def commitments(self) -> Elements:
        return self._batch.commitments[self._key]

    @property
    def by_party(self) -> Callable[[int], Elements]:
        by_party, key = self._batch.by_party, self._key
        return lambda i: by_party(i)[key]


class Shelf:
    """A session has one. Any thread may use it."""

    def __init__(self, group: Group, members: Sequence[int]) -> None:
        self._group, self._members = group, members
        self.scratch = Scratch()
        self._lock = threading.Lock()
        self._decoded = 0
        """The values in the batches that were decoded when they came."""
        self._overflow = 0
        """The values that have found no room since the last that did."""
        self._movable: weakref.WeakKeyDictionary[_Batch, int] = weakref.WeakKeyDictionary()
        # A finaliser may run while its thread holds the lock, so it only leaves a note.
        self._freed: deque[int] = deque()

    def keep(self, values: Committed) -> Committed:
        """The same values, in as much memory as is left for them. It may have to encode them."""
        size = len(values)
        with self._lock:
            while self._freed:
                self._decoded -= self._freed.popleft()
            total = self._decoded + size
            whole = total <= MAX_WHOLE or size < SMALL_BATCH
            if decoded := whole or total <= MAX_DECODED:
                self._decoded = total
            self._overflow = 0 if decoded else self._overflow + size

        by_party: Callable[[int], _Column[Elements]] = values.by_party
        if not (whole or values.seeded):
            by_party = {i: self._elements(values.encoded_by(i)) for i in self._members}.__getitem__
        batch = _Batch(values.values, *values.blinds, values.commitments, by_party)
        if decoded:
            weakref.finalize(batch, self._freed.append, size)
            if not whole:
                with self._lock:
                    self._movable[batch] = size
        else:
            self._move_to_disk(batch, size)
            self._make_room(size)
        return _Shelved(batch, 0, size)

    def _make_room(self, size: int) -> None:
        """Move about so many decoded values to disk, if more than their number have gone there."""
        while size > 0 and self._overflow > MAX_DECODED:
            with self._lock:
                try:
                    batch, count = self._movable.popitem()
                except KeyError:
                    return
            self._move_to_disk(batch, count)
            size -= count

    def _move_to_disk(self, batch: _Batch, size: int) -> None:
        batch.values = self._scalars(batch.values[0:size])
        batch.blind1 = self._scalars(batch.blind1[0:size])
        batch.blind2 = self._scalars(batch.blind2[0:size])
        batch.commitments = self._elements(batch.commitments[0:size].to_bytes())

    def _scalars(self, scalars: Scalars) -> _Column[Scalars]:
        group = self._group
        rows = self.scratch.keep(scalars.to_bytes())
        return _Encoded(rows, group.scalar_size, group.decode_scalars)

    def _elements(self, data: bytes) -> _Column[Elements]:
        group = self._group
        return _Encoded(self.scratch.keep(data), group.element_size, group.decode_elements)
