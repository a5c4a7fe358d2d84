"""Preprocessed material: how much is needed, where it is kept, and the interface of a source."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from selftrust.commit import Pedersen
from selftrust.runtime.committed import Committed, Joined
from selftrust.runtime.shelf import Shelf

if TYPE_CHECKING:
    from selftrust.runtime.party import Party

T = TypeVar("T")
U = TypeVar("U")


@dataclass(slots=True)
class Triple(Generic[T]):
    """Uniform `a` and `b`, and their product `c`. Each holds one value for each triple."""

    a: T
    b: T
    c: T

    def __iter__(self) -> Iterator[T]:
        return iter((self.a, self.b, self.c))

    def map(self, function: Callable[[T], U]) -> "Triple[U]":
        return Triple(function(self.a), function(self.b), function(self.c))


@dataclass
class Needs:
    """An amount of each kind of material."""

    triples: int = 0
    bits: int = 0
    randoms: int = 0
    """Uniform field elements."""
    masks: Counter[int] = field(default_factory=Counter)
    """By L: numbers to which each party adds L random bits, in [0, `mask_bound`)."""

    def __add__(self, other: "Needs") -> "Needs":
        return Needs(
            self.triples + other.triples,
            self.bits + other.bits,
            self.randoms + other.randoms,
            self.masks + other.masks,
        )

    def __bool__(self) -> bool:
        return bool(self.triples or self.bits or self.randoms or self.masks.total())


class Pool:
    """A queue of committed values, each of which is handed out once."""

    def __init__(self, scheme: Pedersen, shelf: Shelf | None = None) -> None:
        self._group = scheme.group
        self._shelf = shelf
        self._batches: deque[Committed] = deque()
        self._used = 0
        self._left = 0

    def __len__(self) -> int:
        return self._left

    def add(self, batch: Committed) -> None:
        """Shelving can take some microseconds a value, so add large batches under `compute`."""
        if len(batch):
            parts = batch.parts
            self._batches.extend(map(self._shelf.keep, parts) if self._shelf else parts)
            self._left += len(batch)

    def rest(self) -> Committed:
        """All that is left, which stays in the pool."""
        return Joined(self._group, list(self._batches))[self._used :]

    def take(self, count: int) -> Committed:
        if count > self._left:
            raise AssertionError(f"an operation wants {count} of the {self._left} values in stock")
        self._left -= count
        parts = []
        while count:
            batch, start = self._batches[0], self._used
            size, stop = len(batch), start + count
            parts.append(batch[start:stop])
            if stop < size:
                self._used = stop
                break
            self._batches.popleft()
            self._used, count = 0, stop - size
        return parts[0] if len(parts) == 1 else Joined(self._group, parts)


class Stock:
    """The material that has been made and not yet used. Without a shelf it all stays decoded."""

    def __init__(self, scheme: Pedersen, shelf: Shelf | None = None) -> None:
        pool = partial(Pool, scheme, shelf)
        self._triples = Triple(pool(), pool(), pool())
        self.bits = pool()
        self.randoms = pool()
        self.masks: defaultdict[int, Pool] = defaultdict(pool)

    @property
    def triple_count(self) -> int:
        return len(self._triples.a)

    def add_triples(self, triples: Triple[Committed]) -> None:
        for pool, column in zip(self._triples, triples, strict=True):
            pool.add(column)

    def take_triples(self, count: int) -> Triple[Committed]:
        pools = self._triples
        return Triple(pools.a.take(count), pools.b.take(count), pools.c.take(count))

    @property
    def value_count(self) -> int:
        return sum(map(len, self.pools(self.masks)))

    def pools(self, widths: Iterable[int]) -> list[Pool]:
        """Of every kind, with the bounded masks of these widths."""
        return [*self._triples, self.bits, self.randoms, *(self.masks[bits] for bits in widths)]

    def shortfall(self, needs: Needs) -> Needs:
        return Needs(
            max(0, needs.triples - self.triple_count),
            max(0, needs.bits - len(self.bits)),
            max(0, needs.randoms - len(self.randoms)),
            needs.masks - Counter({bits: len(pool) for bits, pool in self.masks.items()}),
        )


class Supply(Protocol):
    """Material that was made before the session. Each runtime has an instance of its own."""

    async def draw(self, party: "Party", needs: Needs, reserve: Needs) -> Needs:
        """Put what it can of `needs` into `party.stock`, and set `reserve` aside, unspent.

        Gives the part of `reserve` that it lacks.
        """


class Source(Protocol):
    """A way of making material. Each runtime has an instance of its own."""

    async def replenish(self, party: "Party", needs: Needs, *, foreseen: bool) -> None:
        """Bring `party.stock` up to at least `needs`, with every opening on the way verified.

        `foreseen` says that the program has asked for this amount, so a surplus would be wasted.
        """
