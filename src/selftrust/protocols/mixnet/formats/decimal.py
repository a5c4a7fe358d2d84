"""The json format, in which the elements of a modular group are decimal strings."""

import json
import re
from collections.abc import Sequence
from typing import Any

from gmpy2 import mpz

from selftrust.errors import InputError
from selftrust.groups import Elements
from selftrust.groups.field_group import FieldGroup
from selftrust.protocols.mixnet import bytetree
from selftrust.protocols.mixnet.elgamal import Ciphertexts, Plaintexts

# Numbers of 16,384 bits have 4,933 digits, which is more than Python's own int will convert.
_NUMBER = re.compile("[0-9]{1,5000}")


def holds(group: FieldGroup, key_width: int) -> bool:
    return group.coordinates == 1 and key_width == 1


def dumps(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def text(value: int) -> str:
    return str(mpz(value))


def digits(group: FieldGroup, elements: Elements) -> list[str]:
    data, size = group.to_coordinates(elements), group.coordinate_size
    starts = range(0, len(data), size)
    return [text(int.from_bytes(data[start : start + size], "little")) for start in starts]


def number(value: object, what: str) -> int:
    if value is None:
        raise InputError(f"{what} is missing")
    if not isinstance(value, str) or not _NUMBER.fullmatch(value):
        raise InputError(f"{what} is not a decimal number of at most 5,000 digits")
    return int(mpz(value, 10))


def element_tree(group: FieldGroup, value: object, what: str) -> bytes:
    if (element := number(value, what)) >= group.modulus:
        raise InputError(f"{what} is not below the modulus; was it made for another group?")
    return bytetree.leaf(element.to_bytes(group.coordinate_size))


def plaintext_lines(plaintexts: Plaintexts) -> bytes:
    return _lines([digits(plaintexts.group, column) for column in plaintexts.columns])


def ciphertext_lines(ciphertexts: Ciphertexts) -> bytes:
    group = ciphertexts.alpha.group
    pairs = [
        zip(digits(group, alpha), digits(group, beta), strict=True)
        for alpha, beta in zip(ciphertexts.alpha.columns, ciphertexts.beta.columns, strict=True)
    ]
    return _lines([[{"alpha": a, "beta": b} for a, b in column] for column in pairs])


def _lines(columns: Sequence[Sequence[object]]) -> bytes:
    rows = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
    return "".join(dumps(row) + "\n" for row in rows).encode()


def plaintext_tree(group: FieldGroup, row: object) -> bytes:
    parts = row if isinstance(row, list) else [row]
    return bytetree.product([element_tree(group, part, "a plaintext") for part in parts])


def ciphertext_tree(group: FieldGroup, row: object) -> bytes:
    parts: list[Any] = row if isinstance(row, list) else [row]
    if not all(isinstance(part, dict) for part in parts):
        raise InputError('a ciphertext is {"alpha": ..., "beta": ...}, or a list of those')
    halves = (
        bytetree.product([element_tree(group, part.get(half), half) for part in parts])
        for half in ("alpha", "beta")
    )
    return bytetree.node(*halves)
