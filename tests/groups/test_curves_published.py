"""The curves against other libraries and published vectors, and their interface."""

import random

import pytest
from Crypto.PublicKey import ECC
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from selftrust._kernel import bignum
from selftrust.errors import InputError, UsageError
from selftrust.groups import Indices, get_group
from selftrust.groups.curve_constants import CURVES
from selftrust.groups.curves import NAMES, CurveGroup, curve
from selftrust.protocols.mixnet.bytetree import TreeReader
from selftrust.protocols.mixnet.elgamal import Plaintexts
from tests.groups.plain import numbers
from tests.groups.test_curves import path  # noqa: F401
from tests.shared import shared_json, shared_path


def coordinates(group, points):
    return numbers(group.to_coordinates(points), group.coordinate_size)


def three_exponents(group):
    return [group.order - 2, *(random.Random(seed).randrange(group.order) for seed in (1, 2))]


@pytest.mark.parametrize("name", ["P-192", "P-224", "P-256", "P-384", "P-521"])
def test_against_pycryptodome(name):
    group = curve(name)
    exponents = three_exponents(group)
    theirs = [ECC.construct(curve=name, d=x).pointQ for x in exponents]
    scalars = group.scalars(exponents)
    points = group.g**scalars
    assert coordinates(group, points) == [int(n) for point in theirs for n in point.xy]
    a, b, c = (point * x for point, x in zip(theirs, exponents, strict=True))
    assert coordinates(group, points.multi_power(scalars)) == [int(n) for n in (a + b + c).xy]


@pytest.mark.parametrize(
    "theirs", [ec.SECP256K1(), ec.BrainpoolP256R1(), ec.BrainpoolP384R1(), ec.BrainpoolP512R1()]
)
def test_against_cryptography(theirs):
    group = get_group(theirs.name)
    exponents = three_exponents(group)
    keys = [ec.derive_private_key(x, theirs) for x in exponents]
    compressed = (Encoding.X962, PublicFormat.CompressedPoint)
    encoded = b"".join(key.public_key().public_bytes(*compressed) for key in keys)
    assert (group.g ** group.scalars(exponents)).to_bytes() == encoded
    shared = [int.from_bytes(keys[1].exchange(ec.ECDH(), key.public_key())) for key in keys]
    assert coordinates(group, group.decode_elements(encoded) ** exponents[1])[::2] == shared


def test_the_hash_to_p256():
    suite, group = shared_json("vectors/rfc9380-p256-hash-to-curve.json"), curve("P-256")
    assert suite["vectors"]
    for vector in suite["vectors"]:
        point = group.hash_to_group(vector["msg"].encode(), suite["dst"].encode())
        assert coordinates(group, point) == [int(vector["P"][axis], 16) for axis in "xy"]


# The hash of "abc". The first three are from RFC 9380, appendix J. The generic map has vectors
# only in that RFC's drafts, for P-256 and secp256k1.
HASHES = {
    ("P-384", "P384_XMD:SHA-384_SSWU"): "02e02fc1a5f44a7519419dd314e29863f30df55a514da2d655"
    "775a81d413003c4d4e7fd59af0826dfaad4200ac6f60abe1",
    ("P-521", "P521_XMD:SHA-512_SSWU"): "03002f89a1677b28054b50d15e1f81ed6669b5a2158211118e"
    "bdef8a6efc77f8ccaa528f698214e4340155abc1fa08f8f613ef14a043717503d57e267d57155cf784a4",
    ("secp256k1", "secp256k1_XMD:SHA-256_SSWU"): "023377e01eab42db296b512293120c6cee72b6ecf9"
    "f9205760bd9ff11fb3cb2c4b",
    ("P-256", "P256_XMD:SHA-256_SVDW"): "0365cab68de18809514eec898f4cc0d2ea5542afc9cfcb9255"
    "bba0d3cf90f2e6aa",
    ("secp256k1", "secp256k1_XMD:SHA-256_SVDW"): "03b7835e0724df5109be807b20d3c21e74c77dfb03"
    "de3ec7ae1183dcdc5fca2319",
}


@pytest.mark.parametrize(("name", "suite"), HASHES)
def test_the_other_suites(name, suite):
    group = curve(name)
    if "SVDW" in suite:
        # With another generator it is a curve that has no suite of its own.
        group = CurveGroup(name, group.constants._replace(y=group.modulus - group.constants.y))
    point = group.hash_to_group(b"abc", f"QUUX-V01-CS02-with-{suite}_RO_".encode())
    assert point.to_bytes().hex() == HASHES[name, suite]


@pytest.mark.parametrize("name", CURVES)
def test_every_curve_has_a_hash(name):
    group = curve(name)
    points = [group.hash_to_group(b"a"), group.hash_to_group(b"b"), group.hash_to_group(b"a", b"c")]
    assert len({point.to_bytes() for point in [*points, group.identity]}) == 4


def test_the_messages_of_verificatums_record():
    folder, group = shared_path("verificatum/p256-mix"), curve("P-256")
    reader = TreeReader("messages.raw", (folder / "messages.raw").read_bytes())
    [points] = Plaintexts.read(reader, group, 1, 1, None).columns
    messages = (folder / "messages.txt").read_bytes().splitlines()
    assert group.vartime_embed(messages) == points
    assert group.extract(points) == messages


def test_what_is_no_message():
    capacities = {name: curve(name).message_capacity for name in NAMES[1:5]}
    assert capacities == {"P-224": 24, "P-256": 28, "P-384": 44, "P-521": 62}
    group = curve("P-256")
    assert (
        group.extract(group.concatenate_elements([group.identity, group.generator])) == [None] * 2
    )
    assert group.extract(group.vartime_embed([])) == []
    with pytest.raises(InputError, match="message 2 has 29 bytes"):
        group.vartime_embed([b"", bytes(29)])


def test_names():
    assert len(NAMES) == 26
    assert curve("prime256v1") is curve("secp256r1") is get_group("p256")
    assert curve("secp384r1").name == "P-384"
    assert curve("P-256") == CurveGroup("another", CURVES["P-256"]) != curve("secp256k1")
    with pytest.raises(UsageError, match="no curve 'P-255'"):
        curve("P-255")


def test_vectors_that_do_not_fit_together():
    group, other = curve("P-256"), curve("secp256k1")
    three = group.g ** group.scalars([1, 2, 3])
    assert three[-1] == three.take(Indices([2])) == group.generator**3 != three
    assert group.identity != other.identity
    for call, message in [
        (lambda: three * three[:2], "lengths 3 and 2"),
        (lambda: three ** group.scalars([1, 2]), "lengths 3 and 2"),
        (lambda: three.multi_power(group.scalars([1])), "lengths 1 and 3"),
        (lambda: three.vartime_multi_power(group.scalars([1])), "lengths 1 and 3"),
        (three.fixed_base, "lengths 3 and 1"),
        (lambda: three / other.generator, "another group"),
        (lambda: three ** other.scalars([1]), "another group"),
        (lambda: other.to_coordinates(three), "another group"),
        (lambda: other.concatenate_elements([three]), "another group"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(IndexError):
        three.take(Indices([3]))


def test_a_table_comes_with_use_and_outlives_its_path():
    group = curve("P-256")
    table = group.generator.fixed_base()
    assert [table**x for x in range(8)] == [group.generator**x for x in range(8)]
    scalars = group.scalars([5, 6, 7])
    before = table**scalars
    bignum.use_path("portable")
    assert table**scalars == before == group.generator**scalars
