"""Sharings whose commitments are held explicitly. Every other sharing is a function of these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import mul

from selftrust.commit import Opening, Pedersen
from selftrust.errors import InputError
from selftrust.groups import Elements, Indices, Scalars
from selftrust.groups.reader import Reader

_VERSION = b"\x01"


@dataclass(frozen=True, slots=True)
class Committed:
    """A vector of shared values: this party's opening, and the commitments that all agree on."""

    opening: Opening
    commitments: Elements
    """To the shared values: the product over the parties."""
    by_party: Callable[[int], Elements]
    """To one party's shares. Mostly needed to name a cheater, so it is computed on request."""

    @staticmethod
    def from_parties(opening: Opening, commitments: Mapping[int, Elements]) -> "Committed":
        return Committed(opening, reduce(mul, commitments.values()), commitments.__getitem__)

    def to_bytes(self, members: Sequence[int]) -> bytes:
        """A version, the opening, the joint commitments, and those of each of `members` in turn.

        The opening is secret, and is there in the clear.
        """
        vectors = [self.commitments, *map(self.by_party, members)]
        return b"".join([_VERSION, self.opening.to_bytes(), *(v.to_bytes() for v in vectors)])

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
        return Committed(opening, commitments, cache(lambda i: group.decode_elements(encoded[i])))

    def __len__(self) -> int:
        return len(self.opening)

    def __getitem__(self, key: slice) -> "Committed":
        by_party = self.by_party
        return Committed(self.opening[key], self.commitments[key], lambda i: by_party(i)[key])

    def take(self, indices: Indices) -> "Committed":
        by_party = self.by_party
        return Committed(
            self.opening.take(indices),
            self.commitments.take(indices),
            cache(lambda i: by_party(i).take(indices)),
        )

    @staticmethod
    def concatenate(scheme: Pedersen, parts: Sequence["Committed"]) -> "Committed":
        if len(parts) == 1:
            return parts[0]
        join = scheme.group.concatenate_elements
        by_party = [part.by_party for part in parts]
        return Committed(
            scheme.concatenate([part.opening for part in parts]),
            join([part.commitments for part in parts]),
            cache(lambda i: join([part(i) for part in by_party])),
        )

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
