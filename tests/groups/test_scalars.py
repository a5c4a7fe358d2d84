"""The kernel's scalar vectors against gmpy2 and Python's integers, for orders of every size."""

import hashlib
import itertools
import random

import gmpy2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selftrust import InputError
from selftrust._kernel import Field
from selftrust.groups import Indices
from tests.parties import GROUP, P

ORDERS = {
    "3": 3,
    "17": 17,
    "257": 257,
    "64 bits": 2**64 - 2**32 + 1,
    "65 bits": 2**64 + 13,
    "P-224": 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFF16A2E0B8F03E13DD29455C5C2A3D,
    "96 twos": 2**224 - 2**96 + 1,
    "ristretto255": P,
    "P-256": 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    "secp256k1": 2**256 - 0x14551231950B75FC4402DA1732FC9BEBF,
    "256 bits": 2**256 - 189,
    "257 bits": 2**256 + 297,
    "P-384": 2**384 - 0x389CB27E0BC8D220A7E5F24DB74F58851313E695333AD68D,
    "P-521": 2**521 - 0x5AE79787C40D069948033FEB708F65A2FC44A36477663B851449048E16EC79BF7,
    "2047 bits": 2**2047 - 85,
    "16383 bits": 2**16383 - 25,  # It only lacks small factors, which is enough without roots.
    "16384 bits": 2**16384 - 13797,
}


@pytest.fixture(scope="module", params=ORDERS.values(), ids=ORDERS.keys())
def p(request):
    return request.param


def edges(p):
    """The ends and the middle of the field, and numbers that carry or borrow at each word."""
    words = range(0, p.bit_length(), 64)
    steps = [(1 << shift) + offset for shift in words for offset in (-1, 0)]
    plain = [*steps, *(-step for step in steps), 2, p // 2, p // 2 + 1]
    # The kernel holds x·R, so these are the numbers whose words are extreme there.
    inverse = gmpy2.invert(1 << 64 * max(4, len(words)), p)
    return sorted({x % p for x in plain} | {int(x * inverse % p) for x in plain})


def check_arithmetic(p, pairs):
    x, y = (Field(p).from_ints([pair[k] for pair in pairs]) for k in (0, 1))
    products = [gmpy2.mpz(a) * b % p for a, b in pairs]
    assert (x + y).to_ints() == [(a + b) % p for a, b in pairs]
    assert (x - y).to_ints() == [(a - b) % p for a, b in pairs]
    assert (x * y).to_ints() == products
    assert (-x).to_ints() == [-a % p for a, _ in pairs]
    assert x.dot(y).to_ints() == [sum(products) % p]
    assert x.sum().to_ints() == [sum(a for a, _ in pairs) % p]
    # Equality reads the stored words, so it fails if a result is not fully reduced.
    assert x + y - x == y
    assert x * y == Field(p).from_ints([int(product) for product in products])


def test_arithmetic_at_the_edges(p):
    values = edges(p)
    if len(values) < 50:
        check_arithmetic(p, list(itertools.product(values, values)))
    else:
        some = random.Random(0).sample(values, min(len(values), 260 if p < 2**2048 else 60))
        partners = itertools.cycle([1, p - 1, *some[:45]])
        check_arithmetic(p, [(p - 1, p - 1), (p - 1, 1), *zip(some, partners, strict=False)])


@st.composite
def orders_and_pairs(draw):
    p = draw(st.sampled_from([p for p in ORDERS.values() if p < 2**2048]))
    uniform = st.integers(0, 2**32).map(lambda seed: random.Random(seed).randrange(p))
    numbers = uniform | st.integers(0, p - 1)
    return p, draw(st.lists(st.tuples(numbers, numbers), max_size=6))


@given(orders_and_pairs())
def test_elementwise_arithmetic(case):
    check_arithmetic(*case)


def test_an_integer_of_any_size_and_sign_is_an_operand(p):
    x = Field(p).from_ints([p - 2, 1])
    for size in (0, 1, 2**63 - 1, 2**63, 2**63 + 1, 2**64, p - 1, p, p + 1, 3**12_000):
        for number in (size, -size):
            assert (number * x).to_ints() == [-2 * number % p, number % p]
            assert (number - x).to_ints() == [(number + 2) % p, (number - 1) % p]
            assert (x + number).to_ints() == [(number - 2) % p, (number + 1) % p]


@pytest.mark.parametrize(("order", "count"), [(P, 20_001), (ORDERS["P-521"], 4_001)], ids="ab")
def test_long_vectors_give_the_same_on_the_thread_pool(order, count):
    draw = random.Random(1).randrange
    check_arithmetic(order, [(draw(order), draw(order)) for _ in range(count)])


def test_reduction_of_any_width(p):
    field, size = Field(p), 8 * max(4, -(-p.bit_length() // 64))
    for width in (1, 7, 8, 9, size - 1, size, size + 1, 2 * size, 3 * size + 5):
        rows = [b"\xff" * width, bytes(width), random.Random(width).randbytes(width)]
        expected = [int.from_bytes(row, "little") % p for row in rows]
        assert field.reduce(b"".join(rows), width) == field.from_ints(expected)


def test_encoding_is_canonical(p):
    field, size, values = Field(p), -(-p.bit_length() // 8), [0, 1, p // 2, p - 1]
    data = b"".join(value.to_bytes(size, "little") for value in values)
    assert field.from_ints(values).to_bytes() == data
    assert field.decode(data).to_ints() == values
    for number in (p, p + 1, 256**size - 1):
        with pytest.raises(ValueError, match="not below"):
            field.decode(data + number.to_bytes(size, "little"))


def test_inverses(p):
    field, values = Field(p), edges(p)[1:][-30:]
    assert field.from_ints(values).inverse().to_ints() == [gmpy2.invert(a, p) for a in values]
    assert field.from_ints([]).inverse().to_ints() == []
    for with_zero in ([0], [0, 1], [1, 0, 2], [2, 0]):
        with pytest.raises(ZeroDivisionError):
            field.from_ints(with_zero).inverse()


@pytest.mark.parametrize("name", [name for name in ORDERS if ORDERS[name] < 2**2048])
def test_square_roots(name):
    p, draw = ORDERS[name], random.Random(2).randrange
    values = [0, 1, p - 1, *(draw(p) for _ in range(40 if p < 2**600 else 4))]
    x = Field(p).from_ints(values)
    assert (x * x).vartime_sqrt().to_ints() == [min(a, p - a) for a in values]
    no_square = next(a for a in itertools.count(2) if gmpy2.legendre(a, p) == -1)
    for position in (position for position, a in enumerate(values) if a):
        with pytest.raises(ValueError, match="not a square"):
            (x[position] * x[position] * no_square).vartime_sqrt()


@given(orders_and_pairs())
def test_running_products_and_recurrence(case):
    p, pairs = case
    terms, factors = (Field(p).from_ints([pair[k] for pair in pairs]) for k in (0, 1))
    products, chain = [1], [0]
    for term, factor in pairs:
        products.append(products[-1] * factor % p)
        chain.append((term + factor * chain[-1]) % p)
    assert factors.running_products().to_ints() == products[1:]
    assert terms.recurrence(factors).to_ints() == chain[1:]


def test_bits_come_by_position(p):
    values, count = [p - 1, p // 3, 1], min(8 * -(-p.bit_length() // 8), 130 if p > 2**600 else 600)
    expected = [value >> j & 1 for j in range(count) for value in values]
    assert Field(p).from_ints(values).bits(count).to_ints() == expected


@pytest.mark.parametrize(
    "order", [2**31 - 1, P, ORDERS["P-384"]], ids=["tiny", "ristretto255", "P-384"]
)
class TestShapes:
    def test_matrices(self, order):
        field = Field(order)
        left, right = field.from_ints([1, 2, 3, 4, 5, 6]), field.from_ints([7, 8, 9, 10, 11, -12])
        assert left.matmul(right, 3).to_ints() == [58, order - 8, 139, 10]
        assert left.transpose(3).to_ints() == [1, 4, 2, 5, 3, 6]

    def test_selection(self, order):
        x = Field(order).from_ints(range(10, 16))
        assert x[1:5][1:].to_ints() == [12, 13, 14]
        assert x[-1].to_ints() == [15]
        assert x[4:2].to_ints() == x[4:2].tile(3).to_ints() == (x[4:2] * x[0]).to_ints() == []
        assert x[2:].take(Indices([3, 0, 0])).to_ints() == [15, 12, 12]
        assert x[1:3].tile(2).to_ints() == [11, 12, 11, 12]
        assert Field(order).concatenate([x[5], x[:0], x[:2]]).to_ints() == [15, 10, 11]
        assert (x[1] - x[:3]).to_ints() == [1, 0, order - 1]
        assert (x - x[1]).vartime_count_zeros() == 1
        assert x[:2] != x[:3] != x[1:4]

    def test_accumulation(self, order):
        x, sums = Field(order).from_ints([10, 11, -1]), Field(order).accumulator(3)
        sums.add(x[:2], 1)
        sums.scatter(x, Indices([0, 0, 2]))
        assert sums.finish().to_ints() == [21, 10, 10]

    def test_the_search_finds_rows_that_hash_to_a_zero_byte(self, order):
        field, prefix, size = Field(order), bytes(range(32)), -(-order.bit_length() // 8)
        nonces, witnesses = field.from_ints([3, -4]), field.from_ints([-6, 7])
        e = field.find_challenges(prefix, [nonces], [witnesses], bytes(32))
        responses = nonces + e * witnesses
        for row, (challenge, z) in enumerate(zip(e.to_ints(), responses.to_ints(), strict=True)):
            parts = [(row, 8), (challenge, 2), (z, size)]
            message = prefix + b"".join(part.to_bytes(width, "little") for part, width in parts)
            assert hashlib.sha256(message).digest()[0] == 0
        assert field.challenges_hold(prefix, e, [responses])
        assert not field.challenges_hold(prefix, e, [responses + 1])
        # Of this challenge the hash sees only the low 16 bits.
        assert not field.challenges_hold(prefix, e + 2**16, [responses])


@pytest.mark.parametrize(
    "mix",
    [
        lambda x, y: x + y,
        lambda x, y: x - y,
        lambda x, y: x * y,
        lambda x, y: x.dot(y),
        lambda x, y: x.matmul(y, 1),
        lambda x, y: x.recurrence(y),
        lambda x, y: GROUP.concatenate_scalars([y]),
        lambda x, y: GROUP.accumulator(1).add(y),
        lambda x, y: GROUP.accumulator(1).scatter(y, Indices([0])),
        lambda x, y: GROUP._find_challenges(bytes(32), [x], [y]),
        lambda x, y: GROUP._challenges_hold(bytes(32), y, [x]),
        lambda x, y: GROUP.g**y,
        lambda x, y: GROUP.generator**y,
        lambda x, y: GROUP.generator.multi_power(y),
        lambda x, y: GROUP.generator.vartime_multi_power(y),
    ],
)
def test_vectors_of_different_orders_do_not_mix(mix):
    x, y = GROUP.scalars([0]), Field(ORDERS["P-256"]).from_ints([0])
    assert x != y
    with pytest.raises(ValueError, match="another group"):
        mix(x, y)


@pytest.mark.parametrize("order", [-7, 0, 1, 2, 2**64, 2**16384 + 1], ids=range(6))
def test_an_order_is_odd_and_of_bounded_size(order):
    with pytest.raises(ValueError, match="odd prime of at most 16384 bits"):
        Field(order)


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda x: x + x[:2], ValueError),
        (lambda x: x.dot(x[:1]), ValueError),
        (lambda x: x[::2], ValueError),
        (lambda x: x[3], IndexError),
        (lambda x: x[1:].take(Indices([2])), IndexError),
        (lambda x: x.matmul(x, 2), ValueError),
        (lambda x: x.matmul(x, 0), ValueError),
        (lambda x: x.bits(257), ValueError),
        (lambda x: x.recurrence(x[:1]), ValueError),
        (lambda x: x.tile(2**62), MemoryError),
        (lambda x: x * 1.5, TypeError),
        (lambda x: GROUP.accumulator(3).add(x, 1), IndexError),
    ],
)
def test_misuse_raises_and_never_panics(misuse, error):
    with pytest.raises(error):
        misuse(GROUP.scalars([1, 2, 3]))


@pytest.mark.parametrize("number", [P, P + 1, 2**255, 2**256 - 1])
def test_decoding_refuses_a_scalar_that_is_not_reduced(number):
    largest = (P - 1).to_bytes(32, "little")
    assert GROUP.decode_scalars(largest).to_bytes() == largest
    with pytest.raises(InputError, match="not below"):
        GROUP.decode_scalars(largest + number.to_bytes(32, "little"))


def test_repr_shows_no_value():
    assert repr(GROUP.scalars([123456])) == "<Scalars: 1 redacted>"


@pytest.mark.parametrize("count", [0, 255, 256, 257, 20_000])
def test_a_long_inner_product(count):
    x, y = GROUP.random_scalars(count), GROUP.random_scalars(count)
    expected = sum(u * v for u, v in zip(x.to_ints(), y.to_ints(), strict=True))
    assert x.dot(y).to_ints() == [expected % P]
