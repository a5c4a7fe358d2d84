"""Whether numbers from a stranger make a group of prime order."""

import secrets
from functools import lru_cache

import gmpy2

from selftrust.errors import InputError
from selftrust.groups.modular_names import name_of

MAX_BITS = 16_384


def check_shape(modulus: int, order: int, generator: int) -> None:
    """The checks that take no time. They bound the work of all others."""
    if (bits := modulus.bit_length()) > MAX_BITS:
        raise InputError(f"the group's modulus has {bits:,} bits; the most is {MAX_BITS:,}")
    if not 2 < order < modulus or order % 2 == 0:
        raise InputError("the group's order is not an odd prime below its modulus")
    if modulus % 2 == 0:
        raise InputError("the group's modulus is not prime")
    if modulus % order != 1:
        raise InputError("the group's order does not divide its modulus less one")
    if not 1 < generator < modulus:
        raise InputError("the group's generator is not between 1 and its modulus")


@lru_cache(maxsize=16)
def check_primes(modulus: int, order: int, generator: int) -> None:
    """The rest, after `check_shape`. A program often meets one group several times."""
    if name_of(modulus, order):
        return
    with gmpy2.context(allow_release_gil=True):
        if not _is_prime(order):
            raise InputError("the group's order is not prime")
        if not _is_prime_above(modulus, order, generator):
            raise InputError("the group's modulus is not prime")


def _is_prime_above(modulus: int, order: int, generator: int) -> bool:
    """Pocklington's criterion where it applies, which proves the answer with one power.

    If g has the prime order q modulo each prime factor of p, those all exceed 2q.
    """
    if (
        4 * order * order > modulus
        and gmpy2.gcd(generator - 1, modulus) == 1
        and gmpy2.powmod(generator, order, modulus) == 1
    ):
        return True
    return _is_prime(modulus)


def _is_prime(number: int) -> bool:
    """Baillie–PSW, which no known composite passes, then Miller–Rabin to unforeseeable bases.

    Those are 64 up to 1,024 bits, and fall to 4 at 16,384, where each takes about a second.
    """
    if not gmpy2.is_strong_bpsw_prp(number):
        return False
    rounds = min(64, 4 * MAX_BITS // number.bit_length())
    bases = (2 + secrets.randbelow(number - 2) for _ in range(rounds))
    return all(gmpy2.gcd(number, b) == 1 and gmpy2.is_strong_prp(number, b) for b in bases)
