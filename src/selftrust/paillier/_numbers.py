"""Vectors of plain numbers, and the operations on them that are composed from the kernel's."""

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

import gmpy2

from selftrust._kernel import bignum
from selftrust.errors import InputError, UsageError
from selftrust.wording import counted

if TYPE_CHECKING:
    from selftrust._kernel.bignum import FixedBase, Modulus, Naturals
else:
    FixedBase, Modulus, Naturals = bignum.FixedBase, bignum.Modulus, bignum.Naturals

__all__ = ["FixedBase", "Modulus", "Naturals"]

Plain: TypeAlias = Naturals | SupportsIndex | Iterable[SupportsIndex]


def integers(values: SupportsIndex | Iterable[SupportsIndex]) -> list[int]:
    """One integer or several, as a list. Floats, strings and bytes raise `TypeError`."""
    if isinstance(values, bytes | bytearray | memoryview):
        raise TypeError("bytes are not numbers; Naturals.from_bytes reads them")
    items = values if isinstance(values, Iterable) else [values]
    return [operator.index(item) for item in items]


def residues(values: Plain, n: int) -> Naturals:
    """Plaintexts as a vector. Python's integers are taken modulo n, and get the width of n."""
    if isinstance(values, Naturals):
        return values
    return Naturals.from_ints([value % n for value in integers(values)], n.bit_length())


def check_randomizers(randomizers: object, count: int) -> Naturals:
    """Randomizers never broadcast: two messages under one would show their difference."""
    if not isinstance(randomizers, Naturals):
        raise TypeError(f"randomizers must be Naturals, not {type(randomizers).__name__}")
    if len(randomizers) != count:
        raise UsageError(
            f"it takes {counted(count, 'randomizer')}, one a message, not {len(randomizers)}"
        )
    return randomizers


def product(modulus: Modulus, values: Naturals) -> Naturals:
    """The product of all elements, as a vector of one."""
    if not values:
        return modulus.reduce(1)
    while half := len(values) // 2:
        pairs = modulus.multiply(values[:half], values[half : 2 * half])
        values = Naturals.concatenate([pairs, values[2 * half :]])
    return values


def inverses(modulus: Modulus, modulus_value: int, values: Naturals) -> Naturals:
    """Every element's inverse, for three products each and one inversion in all."""
    if not values:
        return values
    if half := len(values) // 2:
        a, b, rest = values[:half], values[half : 2 * half], values[2 * half :]
        merged = Naturals.concatenate([modulus.multiply(a, b), rest])
        merged = inverses(modulus, modulus_value, merged)
        pairs = merged[:half]
        return Naturals.concatenate(
            [modulus.multiply(pairs, b), modulus.multiply(pairs, a), merged[half:]]
        )
    # GMP's time depends on its operand, so it gets a uniform unit in place of the element.
    while True:
        blind = modulus.reduce(Naturals.random(1, 2 * modulus.bits))
        if gmpy2.gcd(blind.to_ints()[0], modulus_value) == 1:
            break
    [blinded] = modulus.multiply(values, blind).to_ints()
    if gmpy2.gcd(blinded, modulus_value) != 1:
        raise InputError("a ciphertext shares a factor with the key, so it cannot be negated")
    return modulus.multiply(blind, gmpy2.invert(blinded, modulus_value))
