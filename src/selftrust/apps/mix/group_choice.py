"""The group that a user asks for: by name, as text, or in a file."""

import os
import re

from selftrust.errors import InputError, UsageError
from selftrust.groups import get_group
from selftrust.groups.field_group import FieldGroup
from selftrust.net.documents import located, read_text
from selftrust.protocols.mixnet.descriptions import parse_description

_PEM = re.compile(r"-----BEGIN ((?:X9\.42 )?DH PARAMETERS)-----.*?-----END \1-----", re.S)
_HEX = re.compile(r"(?:0[xX])?([0-9a-fA-F]+)")


def choose_group(choice: str) -> FieldGroup:
    """A name comes first, then a file, then the text itself."""
    try:
        group = get_group(choice)
    except UsageError:
        looks_like_file = (os.sep in choice or "." in choice) and not _is_group_text(choice)
        if looks_like_file or os.path.lexists(choice):
            text = read_text(choice)
            with located(choice):
                return _parse_group(text)
        if not _is_group_text(choice):
            raise
        with located("--group"):
            return _parse_group(choice)
    if not isinstance(group, FieldGroup):
        raise UsageError(
            f"the mix-net cannot use {group.name}, since Verificatum's format, which its records "
            "have, cannot hold that group; choose another, such as P-256"
        )
    return group


def _is_group_text(text: str) -> bool:
    # A short run of digits, such as 256 or 2048, is more likely meant as a name.
    return "::" in text or "-----BEGIN" in text or len(_digits(text)) > 5


def _digits(text: str) -> str:
    """The digits of a number in hex, laid out as an RFC or OpenSSL does. Empty if it is none."""
    found = _HEX.fullmatch(re.sub(r"[\s:]", "", text))
    return found[1] if found else ""


def _parse_group(text: str) -> FieldGroup:
    from selftrust.groups.modular import safe_prime_group

    if "::" in text:
        return parse_description(text.strip())
    if block := _PEM.search(text):
        return _parse_dh_parameters(block[0])
    if digits := _digits(text):
        return safe_prime_group(int(digits, 16))
    raise InputError(
        "this is no Verificatum group description, safe prime in hex or DH parameters in PEM form"
    )


def _parse_dh_parameters(block: str) -> FieldGroup:
    import gmpy2
    from Crypto.IO import PEM
    from Crypto.Util.asn1 import DerSequence

    from selftrust.groups.modular import ModularGroup, safe_prime_group

    try:
        data, label, _ = PEM.decode(block)
        has_order = label.startswith("X9.42")
        numbers = DerSequence().decode(data)[: 3 if has_order else 2]
    except (ValueError, IndexError):
        numbers, has_order = [], False
    if len(numbers) < 2 + has_order or not all(type(n) is int and n > 1 for n in numbers):
        raise InputError("the DH parameters are damaged")
    modulus, generator = numbers[:2]
    if has_order:
        return ModularGroup(modulus, numbers[2], generator)
    # OpenSSL before version 3 chose a generator of all residues, and the group is their squares.
    if gmpy2.kronecker(generator, modulus) != 1:
        generator = generator**2 % modulus
    return safe_prime_group(modulus, generator)
