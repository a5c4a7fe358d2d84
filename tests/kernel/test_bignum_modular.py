"""Every back end that this processor can run, against gmpy2."""

import math
import os
import random
import subprocess
import sys

import gmpy2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selftrust._kernel import bignum
from selftrust.errors import UsageError

Modulus, Naturals = bignum.Modulus, bignum.Naturals

# Around a word, a limb of either size, and the last sizes that fit one, two or three tiles.
SIZES = [2, 3, 51, 52, 53, 57, 58, 59, 63, 64, 65, 128, 256, 257, 516, 517, 518, 519, 776, 777]
SIZES += [1024, 1036, 1037, 1040, 1041, 1562, 1563]
LENGTHS = st.sampled_from([0, 1, 2, 7, 8, 9, 17])
EXPONENT_WIDTHS = st.sampled_from([1, 2, 5, 6, 7, 12, 25, 64, 65])


def patterned(bits):
    """Numbers below 2^bits: uniform ones, and ones with long runs of ones and zeros."""
    seeds = st.integers(0, 2**32)
    uniform = seeds.map(lambda seed: random.Random(seed).getrandbits(bits))
    runs = seeds.map(lambda seed: int(gmpy2.mpz_rrandomb(gmpy2.random_state(seed), bits)))
    return uniform | runs | st.sampled_from([0, 1, 2**bits - 1, 2 ** (bits - 1)])


@st.composite
def moduli(draw):
    """A Modulus, its value, and its root if it is a square, or else its value again."""
    bits = draw(st.sampled_from(SIZES))
    root = draw(patterned(bits)) | 1 << (bits - 1) | 1
    if draw(st.booleans()):
        return Modulus.square_of(root), root * root, root
    return Modulus(root), root, root


def on_every_path(check):
    """Make a test of a property. pytest-twisted cannot run a `given` test under two parameters."""

    def test(path):
        @settings(max_examples=40, deadline=None)
        @given(moduli(), LENGTHS, st.data())
        def run(chosen, length, data):
            assert chosen[0].path == path
            check(*chosen, length, data)

        run()

    return test


def draw_numbers(data, value, root, length):
    bits = data.draw(st.sampled_from([1, 64, value.bit_length(), 3 * value.bit_length() + 600]))
    edges = [root - 1, root, root + 1, value - root, value - 1, value, value + 1]
    number = patterned(bits) | st.sampled_from(edges)
    return data.draw(st.lists(number, min_size=length, max_size=length))


def draw_exponents(data, length):
    bits = data.draw(EXPONENT_WIDTHS)
    values = data.draw(st.lists(patterned(bits), min_size=length, max_size=length))
    return values, Naturals.from_ints(values, bits)


@on_every_path
def test_residues_products_and_quotients(modulus, value, root, length, data):
    xs, ys = (draw_numbers(data, value, root, length) for _ in range(2))
    x, y = Naturals.from_ints(xs), Naturals.from_ints(ys)
    assert modulus.reduce(x).to_ints() == [gmpy2.f_mod(a, value) for a in xs]
    products = [gmpy2.mul(a, b) % value for a, b in zip(xs, ys, strict=True)]
    assert modulus.multiply(x, y).to_ints() == products
    if value != root:
        assert modulus.quotient(x).to_ints() == [gmpy2.f_div(a % value, root) for a in xs]


@on_every_path
def test_powers(modulus, value, root, length, data):
    bases = draw_numbers(data, value, root, length)
    es, exponents = draw_exponents(data, length)
    expected = [gmpy2.powmod(base, e, value) for base, e in zip(bases, es, strict=True)]
    assert modulus.power(Naturals.from_ints(bases), exponents).to_ints() == expected


@on_every_path
def test_powers_from_a_table(modulus, value, root, length, data):
    [base] = draw_numbers(data, value, root, 1)
    es, exponents = draw_exponents(data, length)
    table = modulus.fixed_base(base, exponents.bits + data.draw(st.sampled_from([0, 1, 9])))
    assert table.power(exponents).to_ints() == [gmpy2.powmod(base, e, value) for e in es]


def test_one_exponent_or_one_base_for_all(path):
    value = 2**89 - 1
    modulus, numbers = Modulus(value), Naturals.random(11, 100)
    xs = numbers.to_ints()
    assert modulus.power(numbers, 77).to_ints() == [pow(x, 77, value) for x in xs]
    assert modulus.power(77, numbers).to_ints() == [pow(77, x, value) for x in xs]
    assert modulus.multiply(77, numbers).to_ints() == [77 * x % value for x in xs]
    assert len(modulus.power(numbers[:0], 77)) == len(modulus.power(77, numbers[:0])) == 0


def test_every_entry_of_a_table_in_a_batch_of_many_tasks(path):
    root = 2**127 - 1
    es = [*range(64), *range(0, 64 * 64, 64), *range(4000, 4075)]
    powers = Modulus.square_of(root).fixed_base(3, 12).power(Naturals.from_ints(es))
    assert powers.to_ints() == [gmpy2.powmod(3, e, root * root) for e in es]


@pytest.mark.parametrize("bits", [1, 8, 30, 256, 1024, 9000])
def test_exponents_that_call_for_each_size_of_window(path, bits):
    value, bases, exponents = 2**61 - 1, Naturals.random(8, 61), Naturals.random(8, bits)
    pairs = zip(bases.to_ints(), exponents.to_ints(), strict=True)
    assert Modulus(value).power(bases, exponents).to_ints() == [pow(b, e, value) for b, e in pairs]


@pytest.mark.parametrize("root", [3, 5, 9, 15])
def test_all_products_modulo_a_tiny_square(path, root):
    pairs = [(a, b) for a in range(root**2) for b in range(0, root**2, 1 + root // 3)]
    x, y = (Naturals.from_ints(column) for column in zip(*pairs, strict=True))
    assert Modulus.square_of(root).multiply(x, y).to_ints() == [a * b % root**2 for a, b in pairs]


@pytest.mark.parametrize(
    ("bits", "power"), [(2048, 2), (3072, 1), (4096, 1), (4096, 2), (16384, 1), (32768, 2)]
)
def test_large_moduli_with_all_ones_limbs(path, bits, power):
    """Limbs of all ones bring the column sums closest to overflow."""
    root = 2**bits - 1 - 2 ** (bits // 2)
    value = root**power
    modulus = Modulus(root) if power == 1 else Modulus.square_of(root)
    bases = [value - 1, 2**modulus.bits - 1, random.Random(bits).randrange(value)]
    powers = modulus.power(Naturals.from_ints(bases), 3)
    assert powers.bits == bits * power
    assert powers.to_ints() == [gmpy2.powmod(base, 3, value) for base in bases]


TWO, THREE = Naturals.from_ints([3, 5]), Naturals.from_ints([3, 5, 7])
REFUSED = {
    "zero": lambda: Modulus(0),
    "one": lambda: Modulus.square_of(1),
    "even": lambda: Modulus(2**64),
    "negative": lambda: Modulus(-7),
    "too large": lambda: Modulus(2**32768 + 1),
    "two moduli": lambda: Modulus(TWO),
    "no modulus": lambda: Modulus(TWO[:0]),
    "lengths": lambda: Modulus(7).power(TWO, THREE),
    "quotient without a root": lambda: Modulus(9).quotient(4),
    "two bases": lambda: Modulus(7).fixed_base(TWO, 8),
    "empty table": lambda: Modulus(7).fixed_base(2, 0),
    "huge table": lambda: Modulus(7).fixed_base(2, 2**24),
    "beyond the table": lambda: Modulus(7).fixed_base(2, 8).power(256),
    "unknown path": lambda: bignum.use_path("abacus"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_misuse_is_refused(case):
    with pytest.raises(UsageError):
        REFUSED[case]()


@pytest.mark.parametrize(
    ("setting", "expected"), [("1", "portable"), ("0", bignum.available_paths()[0])]
)
def test_the_environment_can_force_the_portable_path(setting, expected):
    program = (
        "from selftrust._kernel import bignum; m = bignum.Modulus.square_of(1009);"
        "print(bignum.active_path(), m.path, *m.power(2, 1000).to_ints())"
    )
    environment = {**os.environ, "SELFTRUST_PORTABLE": setting}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.split() == [expected, expected, str(pow(2, 1000, 1009**2))]


@pytest.mark.parametrize(("length", "width"), [(0, 3), (1, 1), (9, 130), (300, 130), (300, 67)])
def test_a_product_and_a_sum_for_each_bit_of_the_selectors(path, length, width):
    draw = random.Random(length + width).getrandbits
    root = draw(200) | 1 << 199 | 1
    numbers = [2**448 - 1 - draw(k % 449) for k in range(length)]
    selectors = [draw(width) | 1 for _ in range(length)]
    subsets = [
        [number for number, bits in zip(numbers, selectors, strict=True) if bits >> bit & 1]
        for bit in range(width)
    ]
    numbers, selectors = Naturals.from_ints(numbers, 448), Naturals.from_ints(selectors, width)
    products = Modulus.square_of(root).vartime_bit_products(numbers, selectors)
    assert products.to_ints() == [math.prod(subset) % root**2 for subset in subsets]
    assert numbers.bit_sums(selectors).to_ints() == list(map(sum, subsets))


def test_selectors_do_not_broadcast():
    numbers, selector = Naturals.from_ints([2, 3]), Naturals.from_ints([1])
    with pytest.raises(UsageError, match="as many selectors"):
        numbers.bit_sums(selector)
    with pytest.raises(UsageError, match="as many selectors"):
        Modulus(7).vartime_bit_products(numbers, selector)
