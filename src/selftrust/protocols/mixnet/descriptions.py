"""Groups as byte trees and as text, under the names of Verificatum's classes."""

import re

from selftrust.errors import InputError, UsageError
from selftrust.groups.curves import curve
from selftrust.groups.field_group import FieldGroup
from selftrust.groups.modular import ModularGroup
from selftrust.protocols.mixnet.bytetree import TreeReader, leaf, node

_CURVE = b"com.verificatum.arithm.ECqPGroup"
_MODULAR = b"com.verificatum.arithm.ModPGroup"
_PRODUCT = b"com.verificatum.arithm.PPGroup"
_FIRST_FACTOR = bytes(4)


def marshal(group: FieldGroup, key_width: int = 1) -> bytes:
    """The tree of the group, or of the product of `key_width` copies of it."""
    if key_width > 1:
        shape = node(*[leaf(_FIRST_FACTOR)] * key_width)
        return node(leaf(_PRODUCT), node(node(marshal(group)), shape))
    if not isinstance(group, ModularGroup):
        return node(leaf(_CURVE), leaf(group.name.encode()))
    p, q = (
        number.to_bytes(number.bit_length() // 8 + 1) for number in (group.modulus, group.order)
    )
    g = group.to_coordinates(group.generator)[::-1]
    return node(leaf(_MODULAR), node(*map(leaf, (p, q, g, group.encoding.to_bytes(4)))))


def read_group(reader: TreeReader) -> tuple[FieldGroup, int]:
    """The inverse of `marshal`. The group is validated."""
    reader.node(2)
    kind = reader.leaf()
    if kind != _PRODUCT:
        return _read_factor(reader, kind), 1
    reader.node(2)
    reader.node(1)
    reader.node(2)
    group, key_width = _read_factor(reader, reader.leaf()), reader.node()
    if not key_width or any(reader.leaf(4) != _FIRST_FACTOR for _ in range(key_width)):
        raise reader.fault("the key's group is not a product of copies of one group")
    return group, key_width


def describe(group: FieldGroup) -> str:
    """The text for a protocol info file."""
    if isinstance(group, ModularGroup):
        bits = group.modulus.bit_length(), group.order.bit_length()
        comment = "ModPGroup({}-bit modulus, {}-bit order)".format(*bits)
    else:
        comment = f"ECqPGroup({group.name})"
    return f"{comment}::{marshal(group).hex()}"


def parse_description(text: str) -> FieldGroup:
    """The comment before the last `::` may say anything, so it is neither believed nor shown."""
    name, digits = "the group's description", text.rpartition("::")[2]
    if len(digits) % 2 or not re.fullmatch("[0-9a-fA-F]+", digits):
        raise InputError(f"{name} must end in pairs of hex digits, with no space or line break")
    reader = TreeReader(name, bytes.fromhex(digits))
    reader.node(2)
    group = _read_factor(reader, reader.leaf())
    reader.end()
    return group


def _read_factor(reader: TreeReader, kind: bytes) -> FieldGroup:
    if kind == _CURVE:
        name = reader.leaf()[:40].decode("latin-1")
        try:
            return curve(name)
        except UsageError:
            raise reader.fault(f"the curve {name!a} is not known") from None
    if kind != _MODULAR:
        raise reader.fault("the group is neither a curve nor a modular group")
    reader.node(4)
    p, q = (int.from_bytes(reader.leaf(), signed=True) for _ in range(2))
    if min(p, q) <= 0:
        raise reader.fault("the modulus and the order must be positive")
    g, encoding = (int.from_bytes(reader.leaf(size)) for size in (p.bit_length() // 8 + 1, 4))
    try:
        return ModularGroup(p, q, g, encoding)
    except InputError as error:
        raise reader.fault(str(error)) from None
