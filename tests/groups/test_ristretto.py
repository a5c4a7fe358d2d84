"""ristretto255 against RFC 9496's vectors and PyCryptodome's Ed25519."""

import random
import threading

import pytest
from Crypto.PublicKey import ECC
from hypothesis import given, settings
from hypothesis import strategies as st

from selftrust import InputError, UsageError
from selftrust._kernel import bignum, ristretto
from selftrust.groups import get_group, tuple_hash
from selftrust.groups.hashing import expand_message_xmd
from selftrust.paillier import Naturals
from tests.parties import GROUP, P
from tests.shared import shared_json

Q = 2**255 - 19
I = pow(2, (Q - 1) // 4, Q)  # noqa: E741
D = -121665 * pow(121666, -1, Q) % Q
BASE = ECC.EccPoint(
    15112221349535400772501151409588531511454012693041857206046113283949847762202,
    4 * pow(5, -1, Q) % Q,
    curve="Ed25519",
)


def inverse_root(value):
    root = pow(value, -(Q + 3) // 8, Q)
    root = root if root * root * value % Q == 1 else root * I % Q
    return root if root % 2 == 0 else Q - root


def oracle(exponent):
    """The encoding of g^exponent, from an Edwards point by section 4.3.2 of the RFC."""
    if exponent % P == 0:
        return bytes(32)
    x, y = map(int, (BASE * (exponent % P)).xy)
    u1, u2 = (1 + y) * (1 - y) % Q, x * y % Q
    root = inverse_root(u1 * u2 * u2 % Q)
    denominator = root * u2
    if u2 % 2:
        x, y, denominator = y * I % Q, x * I % Q, root * u1 * inverse_root(-1 - D)
    s = denominator * (1 + y if x % 2 else 1 - y) % Q
    return (Q - s if s % 2 else s).to_bytes(32, "little")


def test_multiples_of_the_generator():
    vectors = shared_json("vectors/rfc9496-ristretto255.json")
    encodings = bytes.fromhex("".join(vectors["generator_multiples"]))
    exponents = GROUP.scalars(range(len(encodings) // 32))
    assert GROUP.order == int(vectors["order"])
    assert (GROUP.g**exponents).to_bytes() == encodings
    assert GROUP.generator**exponents == GROUP.decode_elements(encodings)


def test_elements_from_uniform_bytes():
    for vector in shared_json("vectors/rfc9496-ristretto255.json")["element_derivation"]:
        element = ristretto.Elements.from_uniform_bytes(bytes.fromhex(vector["input"]))
        assert element.to_bytes().hex() == vector["output"]


@pytest.mark.parametrize("name", ["SHA256", "SHA512"])
def test_expand_message_xmd(name):
    suite = shared_json("vectors/rfc9380-expand-message-xmd.json")["suites"][name]
    for vector in suite["tests"]:
        size = int(vector["len_in_bytes"], 16)
        output = expand_message_xmd(vector["msg"].encode(), suite["DST"].encode(), size, name)
        assert output.hex() == vector["uniform_bytes"]


exponents = st.sampled_from([0, 1, P - 1, 2**252]) | st.integers(0, P - 1)


@settings(max_examples=30)
@given(exponents, exponents)
def test_powers_products_and_quotients(a, b):
    x, y = GROUP.g**a, GROUP.g**b
    assert x.to_bytes() == oracle(a)
    assert (x**b).to_bytes() == (x.fixed_base() ** b).to_bytes() == oracle(a * b)
    assert (x * y).to_bytes() == oracle(a + b)
    assert (x / y).to_bytes() == oracle(a - b)


@pytest.mark.parametrize("count", [0, 1, 128, 129, 700, 2000])
def test_multi_scalar_multiplication(count):
    logarithms = GROUP.random_scalars(count)
    weights = GROUP.concatenate_scalars([GROUP.scalars([0, P - 1]), GROUP.random_scalars(count)])
    weights, elements = weights[:count], GROUP.g**logarithms
    expected = oracle(sum(map(int.__mul__, logarithms.to_ints(), weights.to_ints())))
    assert elements.multi_power(weights).to_bytes() == expected
    assert elements.vartime_multi_power(weights).to_bytes() == expected
    assert elements.product().to_bytes() == oracle(sum(logarithms.to_ints()))


@pytest.mark.parametrize(
    "data",
    [
        Q.to_bytes(32, "little"),  # Zero, not reduced.
        (2**255).to_bytes(32, "little"),  # Zero, with the top bit set.
        (1).to_bytes(32, "little"),  # Negative.
        (2).to_bytes(32, "little"),  # Of no point.
        (Q - 1).to_bytes(32, "little"),  # y = 0.
        bytes(31),
    ],
)
def test_decoding_refuses_what_is_no_element(data):
    with pytest.raises(InputError):
        GROUP.decode_elements(oracle(5) + data)


def test_hashing_to_the_group_separates_messages_and_domains():
    calls = [(b"a",), (b"b",), (b"a", b"other")]
    assert len({GROUP.hash_to_group(*call).to_bytes() for call in calls}) == 3


def test_the_hash_tells_types_and_boundaries_apart():
    statements = [
        (b"ab", b"c"),
        (b"a", b"bc"),
        ("ab", "c"),
        ([b"ab"], b"c"),
        ([b"ab", b"c"],),
        (),
        ([],),
        (b"",),
        (1,),
        (-1,),
        ("1",),
        (GROUP.zeros(1),),
        (GROUP.g**0,),
        (bytes(32),),
    ]
    assert len({tuple_hash("label", *parts) for parts in statements}) == len(statements)
    with pytest.raises(UsageError, match="float"):
        tuple_hash("label", 1.0)


def test_an_unknown_group_is_refused():
    with pytest.raises(UsageError, match="ristretto255"):
        get_group("ristretto256")


def test_calls_that_go_round_a_busy_pool_give_the_same():
    bases, exponents = Naturals.random(128, 4096), Naturals.random(128, 512)
    long_call = threading.Thread(target=bignum.Modulus(2**4096 - 1).power, args=(bases, exponents))
    scalars = GROUP.random_scalars(200)
    expected = oracle(sum(value**2 for value in scalars.to_ints()))
    long_call.start()
    results = {(GROUP.g**scalars).vartime_multi_power(scalars).to_bytes() for _ in range(5)}
    long_call.join()
    assert results == {expected}


@pytest.mark.parametrize("count", [0, 1, 40, 1500])
def test_a_power_product_merges_repeated_exponents_rightly(count):
    short = [*GROUP.random_weights(count // 5).to_ints(), 0, 1, 2**64, 2**128 - 1]
    choices = [*short, 2**128, 2**192 + 1, *GROUP.random_scalars(3).to_ints()]
    draw = random.Random(count)
    exponents = [draw.choice(choices) * draw.choice([1, -1]) for _ in range(count)]
    logarithms = GROUP.random_scalars(count)
    elements, cut = GROUP.g**logarithms, count // 3
    parts = [elements[:cut], elements[:0], elements[cut:]]
    expected = sum(x * y for x, y in zip(logarithms.to_ints(), exponents, strict=True))
    assert GROUP._vartime_power_product(parts, GROUP.scalars(exponents)) == GROUP.g**expected
    with pytest.raises(ValueError, match="do not match"):
        GROUP._vartime_power_product(parts, GROUP.zeros(count + 1))
