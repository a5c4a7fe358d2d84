"""The constants of the named modular groups, computed as their documents define them."""

from functools import cache

import gmpy2

# The bits of each safe prime, and the least offset that makes it one: RFC 3526, then RFC 7919.
_OFFSETS = {
    "modp": {1536: 741804, 2048: 124476, 3072: 1690314, 4096: 240904, 6144: 929484, 8192: 4743158},
    "ffdhe": {2048: 560316, 3072: 2625351, 4096: 5736041, 6144: 15705020, 8192: 10965728},
}
_SAFE_PRIMES = {f"{kind}{bits}": (kind, bits) for kind in _OFFSETS for bits in _OFFSETS[kind]}

_ELECTIONGUARD_OFFSET = (
    287975203778583638958138611533602521491887169409704874643524560756486080635197037904
)

NAMES = (*_SAFE_PRIMES, "electionguard")


@cache
def primes(name: str) -> tuple[int, int]:
    """The modulus and the order."""
    if name == "electionguard":
        with gmpy2.context(precision=4096):
            middle = int(gmpy2.floor(gmpy2.const_log2() * 2**3584)) + _ELECTIONGUARD_OFFSET
        return _between_ones(4096, 256, middle), 2**256 - 189
    kind, bits = _SAFE_PRIMES[name]
    with gmpy2.context(precision=bits):
        constant = gmpy2.const_pi() if kind == "modp" else gmpy2.exp(1)
        middle = int(gmpy2.floor(constant * 2 ** (bits - 130))) + _OFFSETS[kind][bits]
    modulus = _between_ones(bits, 64, middle)
    return modulus, modulus // 2


@cache
def generator(name: str) -> int:
    modulus, order = primes(name)
    return 2 if name in _SAFE_PRIMES else int(gmpy2.powmod(2, modulus // order, modulus))


def name_of(modulus: int, order: int) -> str | None:
    """The group that has these two primes, whatever its generator."""
    # Every one ends in 64 ones, which spares most strangers the computation.
    if (modulus + 1) % 2**64:
        return None
    return next((name for name in NAMES if primes(name) == (modulus, order)), None)


def _between_ones(bits: int, ones: int, middle: int) -> int:
    return (1 << bits) - (1 << bits - ones) - 1 + (middle << ones)
