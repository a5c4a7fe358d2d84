"""Where `exponentiation` computes: its bases, its native code, and the right answers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import gmpy2

from selftrust.groups import exponentiation as ex
from selftrust.groups import get_group

from .common import numbers, odd_number

Build: TypeAlias = Callable[[], Callable[[], Any]]
"""Builds a method's tables, and gives the function that makes all evaluations with them."""


class Residues:
    """The integers modulo an odd number, or modulo its square."""

    def __init__(self, bits: int, base_count: int, *, square: bool, oracle: Callable[..., Any]):
        self._root, self._square, self._oracle = odd_number(bits), square, oracle
        self._modulus = self._root**2 if square else self._root
        self._bits = self._modulus.bit_length()
        self.arithmetic = ex.ModularArithmetic(self._modulus)
        self.bases = [base % self._modulus for base in numbers("bases", base_count, self._bits)]

    def native(self, method: str, exponents: list[int], bits: int) -> Build:
        """Powers of the first base, by gmpy2 or in constant time."""
        if method == "gmpy2":
            base, modulus = gmpy2.mpz(self.bases[0]), gmpy2.mpz(self._modulus)
            converted = [gmpy2.mpz(exponent) for exponent in exponents]
            return lambda: lambda: [gmpy2.powmod(base, e, modulus) for e in converted]

        # The kernel has no public face for this.
        from selftrust._kernel import bignum

        ring = (bignum.Modulus.square_of if self._square else bignum.Modulus)(self._root)
        bases = bignum.Naturals.from_ints(self.bases * len(exponents), self._bits)
        vector = bignum.Naturals.from_ints(exponents, bits)

        def with_table() -> Callable[[], Any]:
            table = ring.fixed_base(bases[:1], bits)
            return lambda: table.power(vector)

        return with_table if method == "kernel_table" else lambda: lambda: ring.power(bases, vector)

    def listed(self, results: Any) -> list[Any]:
        return results if isinstance(results, list) else list(results.to_ints())

    def expected(self, exponents: Sequence[int]) -> Any:
        product = 1
        for base, exponent in zip(self.bases, exponents, strict=True):
            product = product * self._oracle(base, exponent, self._modulus) % self._modulus
        return product


class Points:
    """A group. The bases' logarithms are known, so the answers can be worked out in integers."""

    def __init__(self, name: str, base_count: int) -> None:
        self._group = group = get_group(name)
        self._logarithms = numbers("bases", base_count, group.order.bit_length() - 1)
        self.arithmetic = ex.GroupArithmetic(group)
        self.bases = group.g ** group.scalars(self._logarithms)

    def native(self, method: str, exponents: list[int], bits: int) -> Build:
        """Powers of the first base, in constant time."""
        group = self._group
        bases = group.concatenate_elements([self.bases] * len(exponents))
        scalars = group.scalars([exponent % group.order for exponent in exponents])

        def with_table() -> Callable[[], Any]:
            table = self.bases.fixed_base()
            return lambda: table**scalars

        return with_table if method == "kernel_table" else lambda: lambda: bases**scalars

    def listed(self, results: Any) -> list[Any]:
        return list(results)

    def expected(self, exponents: Sequence[int]) -> Any:
        total = sum(a * e for a, e in zip(self._logarithms, exponents, strict=True))
        return self._group.g ** self._group.scalars([total % self._group.order])
