"""Sharings whose commitments are held explicitly. Every other sharing is a function of these."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from operator import mul

from selftrust.commit import Opening, Pedersen
from selftrust.errors import InputError
from selftrust.groups import Elements, Group, Indices, Scalars
from selftrust.groups.reader import Reader

_VERSION = b"\x01"


class Committed:
    """A vector of shared values: this party's opening, and the commitments that all agree on.

    A subclass may keep them elsewhere, so ask for each vector once and for no more than is needed.
    """

    __slots__ = ("_by_party", "_commitments", "_opening", "_size")

    seeded = False
    """Whether `by_party` works from a seed, and so holds no memory that could be saved."""

    @property
    def on_disk(self) -> bool:
        """Whether asking for the commitments decodes them, into memory of their own."""
        return False

    def __init__(
        self, opening: Opening, commitments: Elements, by_party: Callable[[int], Elements]
    ) -> None:
        self._opening, self._commitments, self._by_party = opening, commitments, by_party
        self._size = len(opening)

    @property
    def opening(self) -> Opening:
        return self._opening

    @property
    def values(self) -> Scalars:
        """This party's shares."""
        return self._opening.value

    @property
    def blinds(self) -> tuple[Scalars, Scalars]:
        return self._opening.blind1, self._opening.blind2

    @property
    def commitments(self) -> Elements:
        """To the shared values: the product over the parties."""
        return self._commitments

    @property
    def by_party(self) -> Callable[[int], Elements]:
        """To one party's shares. Mostly needed to name a cheater, so it is computed on request."""
        return self._by_party

    @property
    def parts(self) -> Sequence["Committed"]:
        """The same values in runs whose vectors can be had without joining any."""
        return (self,)

    def encoded_by(self, party: int) -> bytes:
        """The encoding of `by_party(party)`."""
        by_party = self.by_party
        return (
            by_party.data[party] if isinstance(by_party, Undecoded) else by_party(party).to_bytes()
        )

    @staticmethod
    def from_parties(opening: Opening, commitments: Mapping[int, Elements]) -> "Committed":
        return Committed(opening, reduce(mul, commitments.values()), commitments.__getitem__)

    def to_bytes(self, members: Sequence[int]) -> bytes:
        """A version, the opening, the joint commitments, and those of each of `members` in turn.

        The opening is secret, and is there in the clear.
        """
        joint = self.commitments.to_bytes()
        return b"".join([_VERSION, self.opening.to_bytes(), joint, *map(self.encoded_by, members)])

    @staticmethod
    def from_bytes(scheme: Pedersen, members: Sequence[int], data: bytes) -> "Committed":
        """The inverse of `to_bytes`, for bytes that are known to be authentic.

        Others raise `InputError`, here or when a party's commitments are first asked for.
        """
        group, reader = scheme.group, Reader(scheme.group, data)
        if reader.take(len(_VERSION)) != _VERSION:
            raise InputError("the shared values were saved by another version of selftrust")
        count = len(data) // (3 * group.scalar_size + (1 + len(members)) * group.element_size)
        opening, commitments = Opening.read(reader, count), reader.elements(count)
        encoded = {i: reader.take(count * group.element_size) for i in members}
        reader.finish()
        return Committed(opening, commitments, Undecoded(group, encoded))

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, key: slice) -> "Committed":
        start, stop, _ = key.indices(self._size)
        if stop - start == self._size:
            return self
        opening, commitments, by_party = self.opening[key], self.commitments[key], self.by_party
        if isinstance(by_party, Undecoded):
            return Committed(opening, commitments, by_party.cut(start, stop))
        return Committed(opening, commitments, lambda i: by_party(i)[key])

    def take(self, indices: Indices) -> "Committed":
        opening, commitments = self.opening.take(indices), self.commitments.take(indices)
        by_party = self.by_party
        if isinstance(by_party, Undecoded):
            return Committed(opening, commitments, by_party.take(indices))
        return Committed(opening, commitments, cache(lambda i: by_party(i).take(indices)))

    @staticmethod
    def concatenate(scheme: Pedersen, parts: Sequence["Committed"]) -> "Committed":
        if len(parts) == 1:
            return parts[0]
        joined = Joined(scheme.group, parts)
        undecoded = [found for part in parts if isinstance(found := part.by_party, Undecoded)]
        if parts and len(undecoded) == len(parts):
            return Committed(joined.opening, joined.commitments, Undecoded.join(undecoded))
        return Committed(joined.opening, joined.commitments, cache(joined.by_party))

    def scaled(self, factors: Scalars | int) -> "Committed":
        """The values times public factors."""
        by_party = self.by_party
        return Committed(
            self.opening * factors,
            self.commitments**factors,
            cache(lambda i: by_party(i) ** factors),
        )

    def shifted(self, scheme: Pedersen, terms: Scalars, me: int, leader: int) -> "Committed":
        """The values plus public terms, which the leader alone adds to its shares."""
        by_party, shift, opening = self.by_party, scheme.group.g**terms, self.opening
        if me == leader:
            opening = Opening(opening.value + terms, opening.blind1, opening.blind2)
        return Committed(
            opening,
            self.commitments * shift,
            cache(lambda i: by_party(i) * shift if i == leader else by_party(i)),
        )


class Undecoded:
    """Each party's commitments as bytes, which take a fifth of the memory."""

    def __init__(self, group: Group, data: Mapping[int, bytes]) -> None:
        self._group, self.data = group, data
        self._decode = cache(lambda i: group.decode_elements(data[i]))

    def __call__(self, party: int) -> Elements:
        return self._decode(party)

    def cut(self, start: int, stop: int) -> "Undecoded":
        key = slice(start * self._group.element_size, stop * self._group.element_size)
        return Undecoded(self._group, {i: data[key] for i, data in self.data.items()})

    def take(self, indices: Indices) -> "Undecoded":
        size = self._group.element_size
        keys = [slice(k * size, (k + 1) * size) for k in indices.to_ints()]
        data = {i: b"".join([data[key] for key in keys]) for i, data in self.data.items()}
        return Undecoded(self._group, data)

    @staticmethod
    def join(parts: Sequence["Undecoded"]) -> "Undecoded":
        data = {i: b"".join(part.data[i] for part in parts) for i in parts[0].data}
        return Undecoded(parts[0]._group, data)


class Joined(Committed):
    """As `Committed.concatenate`, but it holds only the parts, wherever those lie."""

    __slots__ = ("_group", "_parts")

    def __init__(self, group: Group, parts: Sequence[Committed]) -> None:
        self._group, self._parts, self._size = group, parts, sum(map(len, parts))

    def __getitem__(self, key: slice) -> Committed:
        start, stop, _ = key.indices(self._size)
        parts = []
        for part in self._parts:
            if start < len(part) and stop > 0:
                parts.append(part[max(start, 0) : stop])
            start, stop = start - len(part), stop - len(part)
        return Joined(self._group, parts)

    @property
    def opening(self) -> Opening:
        return Opening(self.values, *self.blinds)

    @property
    def values(self) -> Scalars:
        return self._group.concatenate_scalars([part.values for part in self._parts])

    @property
    def blinds(self) -> tuple[Scalars, Scalars]:
        join, pairs = self._group.concatenate_scalars, [part.blinds for part in self._parts]
        return join([first for first, _ in pairs]), join([second for _, second in pairs])

    @property
    def commitments(self) -> Elements:
        return self._group.concatenate_elements([part.commitments for part in self._parts])

    @property
    def by_party(self) -> Callable[[int], Elements]:
        join, by_party = self._group.concatenate_elements, [part.by_party for part in self._parts]
        return lambda i: join([part(i) for part in by_party])

    @property
    def parts(self) -> Sequence[Committed]:
        return self._parts
