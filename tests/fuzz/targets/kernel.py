"""The decoders of scalars, points and big numbers, which are the kernel's."""

import gmpy2

from selftrust._kernel import Indices, bignum, pairing, rows
from selftrust.errors import InputError, UsageError
from selftrust.groups import get_group
from selftrust.groups.modular import ModularGroup
from selftrust.paillier import PublicKey
from tests.fuzz.oracle import target
from tests.fuzz.rig import canonical
from tests.protocols.mixnet.records import small_group

NAMES = ("ristretto255", "P-256", "secp256k1", "P-224", "P-384", "P-521")


def to_bytes(value):
    return value.to_bytes()


def groups():
    return [*map(get_group, NAMES), small_group()]


@target(runs=400)
def scalars(folder):
    for group in groups():
        yield canonical(group.scalars([0, -1, 5]).to_bytes(), group.decode_scalars, to_bytes)


@target(runs=400)
def elements(folder):
    for group in groups():
        # More than one vector's lanes, and a rest.
        powers = group.generator ** group.scalars(range(-1, 10))
        yield canonical(powers.to_bytes(), group.decode_elements, to_bytes)
        if group.name != "ristretto255":
            coordinates = group.to_coordinates(powers)
            yield canonical(coordinates, group.from_coordinates, group.to_coordinates)


def framed_group(cofactor):
    """With so small a cofactor, a message stands in the element itself."""
    order = gmpy2.next_prime(1 << 95)
    while not gmpy2.is_prime(modulus := cofactor * order + 1):
        order = gmpy2.next_prime(order)
    return ModularGroup(int(modulus), int(order), 2**cofactor, encoding=1 if cofactor == 2 else 2)


@target()
def embedded_messages(folder):
    for group in [*groups()[1:], *map(framed_group, (2, 6))]:

        def parse(data, group=group):
            for message in group.extract(group.decode_elements(data)):
                assert message is None or len(message) <= group.message_capacity

        yield (group.generator ** group.scalars([0, 1])).to_bytes(), parse


@target(ValueError, runs=200)
def pairing_points(folder):
    for kind in (pairing.G1, pairing.G2):
        points = kind.concatenate([kind.generator_power(power) for power in (0, 1)])
        yield canonical(points.to_bytes(), kind.decode, to_bytes)
    yield canonical(pairing.GT.generator().to_bytes(), pairing.GT.decode, to_bytes)


@target((ValueError, InputError, UsageError), runs=400)
def kernel_rows(folder):
    """The first bytes are the sizes that a caller gives with the data."""

    def naturals(data):
        numbers = bignum.Naturals.from_bytes(data[2:], int.from_bytes(data[:2]))
        assert all(number.bit_length() <= numbers.bits for number in numbers.to_ints())
        assert len(numbers.to_bytes()) == len(data[2:])

    def framed(data):
        start, count, size, width = data[:4].ljust(4, b"\0")
        found = rows.unframe(data[4:], start, count, [b"\1a", b"b"], size, width)
        assert data[4 + start :].startswith(rows.frame(found, width, [b"\1a", b"b"], size))

    def reduced(data):
        width = int.from_bytes(data[:1])
        for group in groups():
            found = group.reduce_scalars(data[1:], width).to_ints()
            pieces = (data[at : at + width] for at in range(1, len(data), width))
            assert found == [int.from_bytes(piece, "little") % group.order for piece in pieces]

    yield b"\0\x47" + bytes(range(27)), naturals
    yield bytes([0, 2, 3, 2]) + rows.frame(b"12345678", 2, [b"\1a", b"b"], 3), framed
    yield b"\x30" + b"\xff" * 96, reduced
    yield bytes(range(16)), lambda data: Indices.from_bytes(data).to_ints()
    yield b"\1\0\1", lambda data: Indices.from_flags(data).to_flags(len(data))


@target()
def paillier(folder):
    n = int(gmpy2.next_prime(3 << 510) * gmpy2.next_prime(7 << 509))
    for key in (PublicKey(n), PublicKey(n, pow(3, n, n * n))):
        yield canonical(key.to_bytes(), PublicKey.from_bytes, to_bytes)
    yield canonical((n + 1).to_bytes(key.ciphertext_size, "little") * 2, key.decode, to_bytes)
