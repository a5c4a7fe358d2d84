"""Other people's code, as units that let figures from different machines be compared."""

import gmpy2
from cryptography.hazmat.primitives.asymmetric import ec

from ..timer import Timer
from .common import check, numbers, odd_number

_MODULUS_BITS = 4096
_EXPONENT_BITS = 256


async def powmod(rt: object, timer: Timer, *, count: int) -> None:
    modulus = odd_number(_MODULUS_BITS)
    bases = [base % modulus for base in numbers("bases", count, _MODULUS_BITS)]
    exponents = [e | 1 << (_EXPONENT_BITS - 1) for e in numbers("exponents", count, _EXPONENT_BITS)]
    plain = [(base, e, modulus) for base, e in zip(bases, exponents, strict=True)]
    operands = [tuple(map(gmpy2.mpz, three)) for three in plain]
    gmpy2.powmod(*operands[0])
    timer.operations = count
    async with timer:
        powers = [gmpy2.powmod(*three) for three in operands]
    check("powers", powers, [pow(*three) for three in plain])


async def ecdh(rt: object, timer: Timer, *, count: int) -> None:
    curve, exchange = ec.SECP256R1(), ec.ECDH()
    [own] = numbers("own", 1, 255)
    theirs = numbers("theirs", count, 255)
    key = ec.derive_private_key(own, curve)
    peers = [ec.derive_private_key(secret, curve).public_key() for secret in theirs]
    key.exchange(exchange, peers[0])
    timer.operations = count
    async with timer:
        shared = [key.exchange(exchange, peer) for peer in peers]
    joint = (ec.derive_private_key(own * secret % curve.group_order, curve) for secret in theirs)
    expected = [product.public_key().public_numbers().x for product in joint]
    check("shared secrets", [int.from_bytes(secret) for secret in shared], expected)
