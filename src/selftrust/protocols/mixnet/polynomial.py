"""The sharing of a key, in the exponent."""

from dataclasses import dataclass
from typing import Self

from selftrust.groups import Elements
from selftrust.groups.field_group import FieldGroup
from selftrust.protocols.mixnet import bytetree
from selftrust.protocols.mixnet.bytetree import Codec, TreeReader
from selftrust.wording import counted


@dataclass(frozen=True)
class Polynomial:
    """g to the power of each coefficient, lowest first. Each has the key's width."""

    group: FieldGroup
    coefficients: tuple[Elements, ...]

    def at(self, party: int) -> Elements:
        """The party's public share, or at 0 the public key."""
        value = self.coefficients[-1]
        for coefficient in reversed(self.coefficients[:-1]):
            value = self.group.vartime_power(value, party) * coefficient
        return value

    def to_bytes(self) -> bytes:
        """Without trailing identities, as it is hashed."""
        codec, identity = Codec(self.group), self.group.identity
        parts = [[each[j] for j in range(len(each))] for each in self.coefficients]
        while len(parts) > 1 and all(part == identity for part in parts[-1]):
            parts.pop()
        return bytetree.node(*(bytetree.product([*map(codec.element, each)]) for each in parts))

    @classmethod
    def read(cls, reader: TreeReader, group: FieldGroup, key_width: int, threshold: int) -> Self:
        """A whole file, with at most `threshold` coefficients."""
        codec, count = Codec(group), reader.node()
        if not 1 <= count <= threshold:
            raise reader.fault(
                f"it has {counted(count, 'coefficient')}, but the threshold is {threshold}"
            )
        parts = [reader.product(key_width, lambda: reader.element(codec)) for _ in range(count)]
        reader.end()
        return cls(group, tuple(map(group.concatenate_elements, parts)))
