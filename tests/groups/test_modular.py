"""Modular groups: their constants, what is refused, and messages. The kernel has its own tests."""

import hashlib

import gmpy2
import pytest

from selftrust.errors import InputError, UsageError
from selftrust.groups.hashing import expand_message_xmd
from selftrust.groups.modular import NAMES, ModularGroup, named_group, safe_prime_group
from selftrust.protocols.mixnet.bytetree import TreeReader
from selftrust.protocols.mixnet.elgamal import Plaintexts
from selftrust.protocols.mixnet.info import parse_info
from tests.groups.plain import numbers
from tests.shared import shared_json, shared_path

SAFE = 39614081257132168796771989127, 19807040628566084398385994563, 4
SAFE_97 = 79228162514264337593543953223, 39614081257132168796771976611, 4
SAFE_98 = 158456325028528675187087913647, 79228162514264337593543956823, 4
COFACTOR_30 = 39614081257132168796771993431, 1320469375237738959892399781, 2**30
COFACTOR_258 = (
    1267650600228229401496703294383,
    4913374419489261246111253079,
    2283431958669682188490899456,
)
LARGE_COFACTOR = 79228162514268978632124792833, 72057594037932157, 52862724038502555728588962084


def ints(group, elements):
    return numbers(elements.to_bytes(), group.element_size)


def constants(group):
    return group.modulus, group.order, *ints(group, group.generator)


def test_the_published_constants():
    published = shared_json("vectors/rfc3526-rfc7919-safe-primes.json")["groups"]
    published["electionguard"] = shared_json("vectors/electionguard-2.0-group.json")
    for name, values in published.items():
        group = named_group(name.replace("_", ""))
        assert constants(group) == tuple(int(values[key], 16) for key in "pqg")


# Of the prime that `openssl genpkey -genparam -algorithm DH -pkeyopt group:NAME` gives.
@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("modp1536", "64fcc83ec403930bf18393dbc883ccaa"),
        ("modp6144", "d1bfe6d0925ce7e4da262b62861514a7"),
        ("modp8192", "39ab4feab950a3128fb71accb9fc3965"),
        ("ffdhe6144", "227ac9066b3ddd9e193670cda2388fa8"),
        ("ffdhe8192", "770b14efaf6f049929c523113b3fa99a"),
    ],
)
def test_the_other_sizes_are_openssls(name, digest):
    p, q, g = constants(named_group(name))
    assert hashlib.sha256(p.to_bytes(int(name[-4:]) // 8)).hexdigest().startswith(digest)
    assert (q, g) == (p // 2, 2)


@pytest.mark.parametrize("name", NAMES)
def test_known_constants_get_their_name_without_a_test(name, monkeypatch):
    monkeypatch.delattr(gmpy2, "is_strong_bpsw_prp")
    named = named_group(name)
    p, q, g = constants(named)
    group = ModularGroup(p, q, g)
    assert group.name == named.name == name
    assert group == named
    assert ModularGroup(p, q, g * g % p).name not in NAMES


def test_names():
    assert ModularGroup(*constants(named_group("modp2048")), 2).name == "modp2048 with encoding 2"
    assert ModularGroup(*SAFE).name == "a 96-bit safe-prime group"
    assert ModularGroup(*LARGE_COFACTOR).name == "a 57-bit subgroup modulo a 97-bit prime"
    assert ModularGroup(*SAFE, name="ours").name == "ours"
    with pytest.raises(UsageError, match="choose modp1536"):
        named_group("modp1024")


def test_equal_groups_mix():
    first, second = ModularGroup(*SAFE, name="ours"), ModularGroup(*map(gmpy2.mpz, SAFE), 1)
    assert len({first, second, ModularGroup(*SAFE, 2), ModularGroup(*SAFE[:2], 16)}) == 3
    assert first.generator * second.g ** first.scalars([2]) == second.generator**3
    assert first != ModularGroup(*SAFE_97)


def test_the_default_generator_of_a_safe_prime():
    assert constants(safe_prime_group(23)) == (23, 11, 2)
    assert constants(safe_prime_group(59)) == (59, 29, 4)
    assert constants(safe_prime_group(59, 3)) == (59, 29, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((2**16_384 + 1, 3, 2), "16,385 bits; the most is 16,384"),
        ((23, 2**10**6 + 1, 2), "order is not an odd prime below"),
        ((5, 2, 4), "order is not an odd prime"),
        ((23, 0, 2), "order is not an odd prime"),
        ((-23, 11, 2), "order is not an odd prime"),
        ((23, 7, 2), "does not divide"),
        ((34, 11, 3), "modulus is not prime"),
        ((31, 15, 7), "order is not prime"),
        # These three pass Miller–Rabin to the base 2, and the second to every prime base up to 37.
        ((2 * 2047 + 1, 2047, 4), "order is not prime"),
        ((2 * 318665857834031151167461 + 1, 318665857834031151167461, 4), "order is not prime"),
        ((2 * 1093**2 + 1, 1093**2, 4), "order is not prime"),
        ((35, 17, 4), "modulus is not prime"),
        # In these, g^q = 1 although p is composite.
        ((23 * 89, 11, 2), "modulus is not prime"),
        ((7 * 7, 3, 18), "modulus is not prime"),
        ((23, 11, 1), "generator is not between"),
        ((23, 11, 25), "generator is not between"),
        ((23, 11, 22), "generator does not have the stated order"),
        ((23, 11, 5), "generator does not have the stated order"),
        ((*LARGE_COFACTOR[:2], 4), "generator does not have the stated order"),
        ((*SAFE, 3), "no message encoding 3"),
        ((*COFACTOR_30, 1), "encoding 1 needs a safe prime"),
        ((*LARGE_COFACTOR, 2), "encoding 2 needs a modulus at most 10 bits longer"),
        ((23, 11, 2, 1), "encoding 1 needs a larger modulus"),
        ((23, 11, 2, 2), "encoding 2 needs a larger modulus"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_group(arguments, message):
    with pytest.raises(InputError, match=message):
        ModularGroup(*arguments)


@pytest.mark.services
def test_exactly_the_small_groups_are_accepted():
    for p in range(3, 100, 2):
        for q in (q for q in range(3, p) if p % q == 1):
            for g in range(2, p):
                try:
                    accepted = bool(ModularGroup(p, q, g))
                except InputError:
                    accepted = False
                assert accepted == (gmpy2.is_prime(p) and gmpy2.is_prime(q) and pow(g, q, p) == 1)


def test_a_known_modulus_does_not_excuse_the_generator():
    p, q, _ = constants(named_group("ffdhe2048"))
    with pytest.raises(InputError, match="generator does not have the stated order"):
        ModularGroup(p, q, p - 2)


def test_the_default_encodings():
    groups = [SAFE, COFACTOR_30, COFACTOR_258, LARGE_COFACTOR, (23, 11, 2)]
    assert [ModularGroup(*group).encoding for group in groups] == [1, 2, 2, 0, 0]


# What Verificatum 3.1.0's ModPGroup gives for its capacity, and for each message that fits.
@pytest.mark.parametrize(
    ("group", "encoding", "capacity", "elements"),
    [
        (SAFE, 0, 1, "40 415126f6cd0976ad12db4bab 42ee333ddebc48cd9b5d084f"),
        (
            LARGE_COFACTOR,
            0,
            1,
            "aacf053c4d64168d75b9f924 3a8245154cab88e56026ff26 b89da4e5365af3dc3d61cdc1",
        ),
        (
            SAFE,
            1,
            7,
            "10000000000 7ffffffffe9f000000003687 1ff000000000000 7ffffffffa8d90889e923687",
        ),
        (SAFE_97, 1, 7, "10000000000 161000000000000 1ff000000000000 fffffffffa8d90889e920b47"),
        (SAFE_98, 1, 8, "1000000000000 16100000000000000 1ff00000000000000 5726f77616e000000"),
        (SAFE, 2, 6, "100000000 100000001610000000000 1ff0000000000 100000005726f77616e00"),
        (
            COFACTOR_30,
            2,
            6,
            "2600000000000100000000 400000001610000000000 1c00000001ff0000000000 "
            "4400000005726f77616e00",
        ),
        (
            COFACTOR_258,
            2,
            5,
            "4c000000000001000000 1d0000000016100000000 3400000001ff00000000 6300000005726f77616e",
        ),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_messages_as_verificatum_embeds_them(group, encoding, capacity, elements):
    group = ModularGroup(*group, encoding)
    assert group.message_capacity == capacity
    messages = [m for m in [b"", b"a", b"\xff", b"rowan"] if len(m) <= capacity]
    assert ints(group, group.vartime_embed(messages)) == [int(x, 16) for x in elements.split()]

    messages += [b"\0", b"\0" * capacity, b"\xff" * capacity]
    assert group.extract(group.vartime_embed(messages)) == messages
    assert group.extract(group.vartime_embed([])) == []
    with pytest.raises(InputError, match=f"message 2 has {capacity + 1} bytes"):
        group.vartime_embed([b"", bytes(capacity + 1)])


def test_the_messages_of_verificatums_record():
    folder = shared_path("verificatum/modp2048-mix")
    group = parse_info("protInfo.xml", (folder / "protInfo.xml").read_bytes()).group
    reader = TreeReader("messages.raw", (folder / "messages.raw").read_bytes())
    [elements] = Plaintexts.read(reader, group, 1, 1, None).columns
    messages = (folder / "messages.txt").read_bytes().splitlines()
    assert group.vartime_embed(messages) == elements
    assert group.extract(elements) == messages


@pytest.mark.parametrize("encoding", [1, 2])
def test_an_element_without_a_message(encoding):
    group = ModularGroup(*SAFE, encoding)
    assert group.extract(group.hash_to_group(b"noise")) == [None]


def test_a_toy_group_has_too_few_elements_for_messages():
    with pytest.raises(InputError, match="too small"):
        safe_prime_group(23).vartime_embed([bytes([byte]) for byte in range(12)])


@pytest.mark.parametrize("name", ["modp2048", "electionguard"])
def test_hashing_to_the_group(name):
    group = named_group(name)
    p, q, _ = constants(group)
    z = int.from_bytes(expand_message_xmd(b"abc", b"tag", p.bit_length() // 8 + 16, "sha512"))
    assert ints(group, group.hash_to_group(b"abc", b"tag")) == [gmpy2.powmod(z, p // q, p)]


def test_a_hash_is_never_the_identity():
    group = safe_prime_group(7)
    assert {ints(group, group.hash_to_group(bytes([i])))[0] for i in range(40)} == {2, 4}


def test_a_part_of_an_element_is_refused():
    group = ModularGroup(*SAFE)
    with pytest.raises(InputError, match="whole number"):
        group.decode_elements(group.generator.to_bytes()[:-1])
