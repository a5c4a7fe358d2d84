"""ristretto255, as RFC 9496 defines it."""

from collections.abc import Sequence

from selftrust._kernel import ristretto as kernel
from selftrust.errors import InputError
from selftrust.groups.group import Group
from selftrust.groups.hashing import expand_message_xmd
from selftrust.groups.vectors import Elements, Scalars


class Ristretto255(Group):
    name = "ristretto255"
    order = 2**252 + 27742317777372353535851937790883648493
    element_size = 32
    generator = kernel.Elements.generator()

    def decode_elements(self, data: bytes) -> Elements:
        try:
            return kernel.Elements.decode(data)
        except ValueError as error:
            raise InputError(str(error)) from None

    def concatenate_elements(self, parts: Sequence[Elements]) -> Elements:
        return parts[0] if len(parts) == 1 else kernel.Elements.concatenate(parts)

    def _vartime_power_product(self, parts: Sequence[Elements], exponents: Scalars) -> Elements:
        return kernel.Elements.vartime_power_product(parts, exponents)

    def hash_to_group(self, message: bytes, domain: bytes = b"selftrust/1") -> Elements:
        return kernel.Elements.from_uniform_bytes(expand_message_xmd(message, domain, 64, "sha512"))
