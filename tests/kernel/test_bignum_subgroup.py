"""A modular group's elements on every back end that this processor can run, against gmpy2."""

import itertools
import math
import random

import gmpy2
import pytest
from gmpy2 import powmod

from selftrust._kernel import Field, Indices, bignum
from selftrust.errors import InputError
from selftrust.groups.modular import ModularGroup, named_group

LENGTHS = [0, 1, 2, 7, 8, 9, 17]
SAFE_ORDERS = {"toy": 11, "one word": 2**63 - 735, "comb": 2**399 + 33201}


def with_cofactor(order, least):
    return next(p for k in itertools.count(least, 2) if gmpy2.is_prime(p := k * order + 1))


PRIMES = {name: (2 * order + 1, order) for name, order in SAFE_ORDERS.items()}
PRIMES["cofactor"] = (with_cofactor(2**89 - 1, 3 * 2**449), 2**89 - 1)


class Numbers:
    """A group, and the way between its elements and Python's integers."""

    def __init__(self, p, q):
        self.p, self.q, self.random = p, q, random.Random(p)
        self.group = ModularGroup(p, q, pow(2, p // q, p))

    def members(self, count):
        g = self.ints(self.group.generator)[0]
        return [int(powmod(g, x, self.p)) for x in self.exponents(count)]

    def exponents(self, count):
        """One in four is from the edges."""
        q, draw = self.q, self.random
        edges = [0, 1, 2, q // 2, q // 2 + 1, q - 2, q - 1]
        return [
            draw.randrange(q) if draw.randrange(4) else draw.choice(edges) for _ in range(count)
        ]

    def rows(self, numbers):
        return b"".join(int(x).to_bytes(self.group.element_size, "little") for x in numbers)

    def elements(self, numbers):
        return self.group.decode_elements(self.rows(numbers))

    def ints(self, elements):
        return bignum.Naturals.from_bytes(
            elements.to_bytes(), 8 * self.group.element_size
        ).to_ints()

    def powers(self, bases, exponents):
        return [powmod(a, x, self.p) for a, x in zip(bases, exponents, strict=False)]

    def product(self, numbers):
        return [math.prod(numbers) % self.p]


@pytest.fixture(scope="module", params=PRIMES)
def n(request, path):
    numbers = Numbers(*PRIMES[request.param])
    assert numbers.group._kernel.path == path
    return numbers


@pytest.mark.parametrize("length", [*LENGTHS, 1027])
def test_products_and_quotients(n, length):
    a, b = (n.random.choices(n.members(20), k=length) for _ in range(2))
    [c], p = n.members(1), n.p
    x, y, z = n.elements(a), n.elements(b), n.elements([c])
    assert n.ints(x * y) == [i * j % p for i, j in zip(a, b, strict=True)]
    assert n.ints(x / y) == [gmpy2.divm(i, j, p) for i, j in zip(a, b, strict=True)]
    assert n.ints(x * z) == n.ints(z * x) == [i * c % p for i in a]
    assert n.ints(x / z) == [gmpy2.divm(i, c, p) for i in a]
    assert n.ints(z / x) == [gmpy2.divm(c, i, p) for i in a]
    assert n.ints(x.product()) == n.product(a)


@pytest.mark.parametrize("length", LENGTHS)
def test_powers(n, length):
    a, e = n.members(length), n.exponents(length)
    x = n.elements(a)
    assert n.ints(x ** n.group.scalars(e)) == n.powers(a, e)
    for exponent in [0, 1, -1, 6, -2520, n.q, n.q // 2, n.q // 2 + 1, -(n.q**2) - 5]:
        expected = n.powers(a, itertools.repeat(exponent))
        assert n.ints(n.group.vartime_power(x, exponent)) == expected
    assert n.ints(x**-7) == n.powers(a, itertools.repeat(-7))


def test_a_fixed_base_before_and_after_it_has_a_table(n):
    for a in [1, *n.ints(n.group.generator)]:
        base = n.elements([a])
        table = base.fixed_base()
        for length in [0, 1, 2, 131, *LENGTHS]:
            e = n.exponents(length)
            assert n.ints(table ** n.group.scalars(e)) == n.powers(itertools.repeat(a), e)
        assert base ** n.group.scalars(e) == table ** n.group.scalars(e)
        assert table**-1 == n.group.identity / base


@pytest.mark.parametrize("length", [*LENGTHS, 63, 64, 65, 150])
def test_products_of_powers(n, length):
    a, e = n.members(length), n.exponents(length)
    x, scalars, expected = n.elements(a), n.group.scalars(e), n.product(n.powers(a, e))
    assert n.ints(x.multi_power(scalars)) == expected
    assert n.ints(x.vartime_multi_power(scalars)) == expected
    assert n.ints(n.group.short_multi_power(x, scalars, 10_000)) == expected


@pytest.mark.parametrize("bits", [0, 1, 3, 40])
@pytest.mark.parametrize("signs", [[1], [-1], [1, -1], [1, 0, 0, 2**300]])
def test_products_of_short_powers(n, bits, signs):
    a = n.random.choices(n.members(20), k=140)
    e = [n.random.getrandbits(bits) * n.random.choice(signs) for _ in a]
    x, scalars, expected = n.elements(a), n.group.scalars(e), n.product(n.powers(a, e))
    assert n.ints(x.vartime_multi_power(scalars)) == expected
    if signs == [1]:
        assert n.ints(n.group.short_multi_power(x, scalars, bits)) == expected


def test_an_exponent_is_never_cut(n):
    with pytest.raises(ValueError, match="more than 3 bits"):
        n.group.short_multi_power(n.group.generator, n.group.scalars([8]), 3)


def test_membership_of_any_number(n):
    p, state = n.p, gmpy2.random_state(1)
    numbers = [*range(min(p + 2, 70)), *(p - k for k in range(-2, 20)), *n.members(20)]
    numbers += [(2**k + j) % p for k in range(0, p.bit_length(), 7) for j in (-1, 0, 1)]
    numbers += [gmpy2.mpz_rrandomb(state, p.bit_length()) for _ in range(150)]
    expected = bytes(0 < x < p and powmod(x, n.q, p) == 1 for x in numbers)
    assert n.group._kernel.vartime_members(n.rows(numbers)) == expected


def test_decoding_names_the_first_that_is_no_member(n):
    p, good = n.p, n.members(11)
    of_the_cofactor = next(y for x in range(2, 99) if (y := pow(x, n.q, p)) != 1)
    strangers = [0, p, p + 1, p - 1, p - good[0], of_the_cofactor, of_the_cofactor * good[1] % p]
    for stranger in [*strangers, good[0] + 2 ** (8 * n.group.element_size - 1)]:
        with pytest.raises(InputError, match="item 10 is not in the group"):
            n.elements([*good[:9], stranger, stranger, *good[9:]])


def test_derived_elements(n):
    p, width = n.p, n.group.element_size + 13
    numbers = [1, 0, p, p - 1, 256**width - 1, *(n.random.getrandbits(8 * width) for _ in range(9))]
    data = b"".join(z.to_bytes(width, "little") for z in numbers)
    expected = [powmod(z, p // n.q, p) for z in numbers if z % p]
    assert n.ints(n.group.vartime_derive_elements(data, width)) == expected


def test_selection(n):
    a = n.members(5)
    x = n.elements(a)
    assert [n.ints(x[i]) for i in (0, -1, slice(1, 3), slice(4, 2))] == [a[:1], a[4:], a[1:3], []]
    assert n.ints(x.take(Indices([4, 0, 4]))) == [a[4], a[0], a[4]]
    assert n.group.concatenate_elements([x[:2], x[:0], x[2:]]) == x != x[:4]
    assert n.group.concatenate_elements([]) == x[:0]
    assert x != x * n.group.generator


def test_mistakes(n):
    x, two = n.elements(n.members(3)), n.group.zeros(2)
    other = ModularGroup(47, 23, 2)
    for mistake, message in [
        (lambda: x * x[:2], "lengths"),
        (lambda: x / x[:2], "lengths"),
        (lambda: x**two, "lengths"),
        (lambda: x[0].multi_power(two), "lengths"),
        (lambda: x.vartime_multi_power(two[0]), "lengths"),
        (x.fixed_base, "lengths"),
        (lambda: x[::2], "step"),
        (lambda: x * other.generator, "another group"),
        (lambda: x ** other.zeros(1), "another group"),
        (lambda: other.to_coordinates(x), "another group"),
        (lambda: other.concatenate_elements([x]), "another group"),
    ]:
        with pytest.raises(ValueError, match=message):
            mistake()
    for mistake in [lambda: x[3], lambda: x.take(Indices([3]))]:
        with pytest.raises(IndexError):
            mistake()
    assert n.group.identity != other.identity


def test_squares_modulo_a_full_size_prime():
    group = named_group("modp3072")
    p, state = group.modulus, gmpy2.random_state(2)
    numbers = [gmpy2.mpz_rrandomb(state, bits) for bits in range(1, 3072, 23)]
    numbers += [gmpy2.mpz_random(state, p) for _ in range(100)]
    numbers = [int(x) for x in numbers] + [int(p - x) for x in numbers]
    assert group._members(numbers) == bytes(gmpy2.jacobi(x, p) == 1 for x in numbers)


@pytest.mark.services
def test_the_largest_modulus(path):
    """The kernel takes primality on trust, so any odd modulus shows its arithmetic."""
    q = 16_381
    modulus = 7 * (2**q - 1)
    field = Field(q)
    subgroup = bignum.Subgroup(modulus, field, 1)
    a = [pow(3, 11_000 + i, modulus) for i in range(3)]
    x = subgroup.vartime_derive(b"".join(i.to_bytes(2048, "little") for i in a), 2048)
    e = [q - 1, 4097, 2]
    expected = math.prod(powmod(i, k, modulus) for i, k in zip(a, e, strict=True)) % modulus
    assert modulus.bit_length() == 16_384
    assert x.multi_power(field.from_ints(e)).to_bytes() == int(expected).to_bytes(2049, "little")
    assert x * x[0] / x[0] == x
    assert (x[0] ** field.from_ints(e * 9))[:3] == x.take(Indices([0] * 3)) ** field.from_ints(e)
