"""Subgroups of prime order of the units modulo a prime."""

import itertools
import operator
from collections.abc import Sequence
from functools import cache

from selftrust._kernel import bignum
from selftrust.errors import InputError, UsageError
from selftrust.groups import modular_names
from selftrust.groups.field_group import FieldGroup
from selftrust.groups.hashing import expand_message_xmd
from selftrust.groups.modular_checks import check_primes, check_shape
from selftrust.groups.modular_messages import choose_encoding
from selftrust.groups.modular_names import NAMES
from selftrust.groups.vectors import Elements, Scalars

__all__ = ["NAMES", "ModularGroup", "named_group", "safe_prime_group"]

_HASH_MARGIN = 16
"""Bytes hashed beyond the modulus's, so that the residue is uniform to within 2^-128."""


class ModularGroup(FieldGroup):
    """The powers of `generator` modulo `modulus`. Numbers that make no such group of the prime
    `order` raise `InputError`.

    `encoding` is Verificatum's number for how a message becomes an element. It defaults to 1 for
    a safe prime, to 2 for a small cofactor and otherwise to 0.
    """

    coordinates = 1

    def __init__(
        self,
        modulus: int,
        order: int,
        generator: int,
        encoding: int | None = None,
        name: str | None = None,
    ) -> None:
        modulus, order, generator = map(operator.index, (modulus, order, generator))
        check_shape(modulus, order, generator)
        self._messages = choose_encoding(encoding, modulus, order, generator)
        check_primes(modulus, order, generator)

        self.modulus, self.order, self.element_size = modulus, order, modulus.bit_length() // 8 + 1
        self.encoding, self.message_capacity = self._messages.number, self._messages.capacity
        self._constants = (modulus, order, generator, self.encoding)
        self._kernel = bignum.Subgroup(modulus, self._field, modulus // order)
        try:
            self.generator = self.decode_elements(self._rows([generator]))
        except InputError:
            raise InputError("the group's generator does not have the stated order") from None
        self.name = name or self._default_name()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModularGroup) and self._constants == other._constants

    def __hash__(self) -> int:
        return hash(self._constants)

    def decode_elements(self, data: bytes) -> Elements:
        return self._kernel.decode(data)

    def from_coordinates(self, data: bytes) -> Elements:
        return self._kernel.decode(data)

    def to_coordinates(self, elements: Elements) -> bytes:
        return self._kernel.encode(elements)

    def concatenate_elements(self, parts: Sequence[Elements]) -> Elements:
        return self._kernel.concatenate(parts)

    def hash_to_group(self, message: bytes, domain: bytes = b"selftrust/1") -> Elements:
        """RFC 9380's `hash_to_field` with SHA-512, to the power of the cofactor."""
        # Only in a toy group can a hash miss. A longer hash is an independent one.
        sizes = itertools.count(-(-self.modulus.bit_length() // 8) + _HASH_MARGIN)
        hashes = (expand_message_xmd(message, domain, size, "sha512") for size in sizes)
        powers = (self.vartime_derive_elements(data[::-1], len(data)) for data in hashes)
        return next(power for power in powers if len(power) and power != self.identity)

    def vartime_derive_elements(self, data: bytes, width: int) -> Elements:
        return self._kernel.vartime_derive(data, width)

    def vartime_power(self, elements: Elements, exponent: int) -> Elements:
        return self._kernel.vartime_power(elements, exponent)

    def short_multi_power(self, elements: Elements, exponents: Scalars, bits: int) -> Elements:
        return self._kernel.short_multi_power(elements, exponents, bits)

    def vartime_embed(self, messages: Sequence[bytes]) -> Elements:
        self._check_lengths(messages)
        return self.decode_elements(self._rows(self._messages.embed(messages, self._members)))

    def extract(self, elements: Elements) -> list[bytes | None]:
        numbers = bignum.Naturals.from_bytes(self.to_coordinates(elements), 8 * self.element_size)
        return [self._messages.extract(number) for number in numbers.to_ints()]

    def _rows(self, numbers: Sequence[int]) -> bytes:
        return b"".join(number.to_bytes(self.element_size, "little") for number in numbers)

    def _members(self, numbers: Sequence[int]) -> bytes:
        return self._kernel.vartime_members(self._rows(numbers))

    def _default_name(self) -> str:
        """A name in `NAMES` only if `named_group` gives an equal group."""
        modulus, order, generator, encoding = self._constants
        name = modular_names.name_of(modulus, order)
        if not name or generator != modular_names.generator(name):
            name = f"a {order.bit_length()}-bit subgroup modulo a {modulus.bit_length()}-bit prime"
            if modulus == 2 * order + 1:
                name = f"a {modulus.bit_length()}-bit safe-prime group"
        # Under another encoding the same elements are other messages, and only the name shows it.
        usual = choose_encoding(None, modulus, order, generator).number
        return name if encoding == usual else f"{name} with encoding {encoding}"


def safe_prime_group(p: int, generator: int | None = None) -> ModularGroup:
    """The squares modulo the safe prime p. The generator defaults to 2 if that is one, else 4."""
    if generator is None:
        generator = 2 if p % 8 == 7 else 4
    return ModularGroup(p, p // 2, generator)


@cache
def named_group(name: str) -> ModularGroup:
    """The group of a name in `NAMES`."""
    if name not in NAMES:
        raise UsageError(f"there is no modular group {name!r}; choose {', '.join(NAMES)}")
    return ModularGroup(*modular_names.primes(name), modular_names.generator(name))
