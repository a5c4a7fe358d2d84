"""Paillier's operations, on operands of the sizes that TripleGen has."""

from collections.abc import Callable

import gmpy2

from selftrust.paillier import Ciphertexts, Naturals, PrivateKey, PublicKey, generate_key

from ..timer import Timer
from .common import check, numbers

_SCALAR_BITS = 253
_FACTOR_BITS = 256


async def paillier_operation(
    rt: object, timer: Timer, *, operation: str, count: int, paillier: str, paillier_bits: int
) -> None:
    key = generate_key(paillier_bits, paillier)
    timer.operations = count
    if operation == "keygen":
        async with timer:
            keys = [generate_key(paillier_bits, paillier) for _ in range(count)]
        trials = [(_decrypt(new, new.encrypt([42])), new.public_key.bits) for new in keys]
        check("keys", trials, [([42], paillier_bits)] * count)
        return

    work, expected = _prepare(operation, key, count)
    async with timer:
        results = work()
    plain = results.to_ints() if isinstance(results, Naturals) else _decrypt(key, results)
    check("plaintexts", plain, [value % key.public_key.n for value in expected])


def _prepare(
    operation: str, key: PrivateKey, count: int
) -> tuple[Callable[[], Ciphertexts | Naturals], list[int]]:
    """The work, and the plaintexts that it should give."""
    encoded = key.public_key.to_bytes()
    peer = PublicKey.from_bytes(encoded)
    widths = {"a": _SCALAR_BITS, "b": _SCALAR_BITS, "d": 3 * _SCALAR_BITS}
    ints = {name: numbers(name, count, bits) for name, bits in widths.items()}
    a, b, d = (Naturals.from_ints(ints[name], bits) for name, bits in widths.items())
    r = Naturals.random(count, peer.randomizer_bits)
    x = Naturals.random(count, peer.flooding_bits(_FACTOR_BITS))
    # These build the tables of both keys, for the widest randomizers.
    alpha = key.encrypt(a, r)
    key.decrypt(key.encrypt_affine(a[:1], r[:1], b[:1], d[:1], x[:1]))
    peer.encrypt(d[:1], x[:1])

    def first_uses() -> Ciphertexts:
        replies = (
            PublicKey.from_bytes(encoded).encrypt(d[i : i + 1], x[i : i + 1]) for i in range(count)
        )
        # As bytes, since a ciphertext would keep its key's table in memory.
        return peer.decode(b"".join(reply.to_bytes() for reply in replies))

    def exchange() -> Naturals:
        reply = peer.decode(key.encrypt(a, r).to_bytes()) * b + peer.encrypt(d, x)
        return key.decrypt(peer.decode(reply.to_bytes()))

    products = [u * v for u, v in zip(ints["a"], ints["b"], strict=True)]
    masked = [u + v for u, v in zip(products, ints["d"], strict=True)]
    operations: dict[str, tuple[Callable[[], Ciphertexts | Naturals], list[int]]] = {
        "encrypt": (lambda: peer.encrypt(a), ints["a"]),
        "encrypt_flooding": (lambda: peer.encrypt(d, x), ints["d"]),
        "encrypt_private": (lambda: key.encrypt(a), ints["a"]),
        "encrypt_affine": (lambda: key.encrypt_affine(a, r, b, d, x), masked),
        "multiply": (lambda: alpha * b, products),
        "add": (lambda: alpha + alpha, [2 * u for u in ints["a"]]),
        "decrypt": (lambda: key.decrypt(alpha), ints["a"]),
        "exchange": (exchange, masked),
        "table": (first_uses, ints["d"]),
    }
    return operations[operation]


def _decrypt(key: PrivateKey, ciphertexts: Ciphertexts) -> list[int | None]:
    """By the formula and without the kernel. None stands for what is no encryption.

    A power by the order of the noise leaves (1 + m·N)^order = 1 + m·order·N modulo N².
    """
    p, q, *subgroup = key.to_primes()
    n, order = p * q, subgroup[0] * subgroup[1] if subgroup else (p - 1) * (q - 1)
    data, size = ciphertexts.to_bytes(), key.public_key.ciphertext_size
    inverse = pow(order, -1, n)
    plaintexts: list[int | None] = []
    for start in range(0, len(data), size):
        power = int(
            gmpy2.powmod(int.from_bytes(data[start : start + size], "little"), order, n * n)
        )
        plaintexts.append(power // n * inverse % n if power % n == 1 else None)
    return plaintexts
