"""Every method gives the powers that GMP and the kernel give, and refuses bad arguments."""

import math
import random
import subprocess
import sys
from functools import partial

import gmpy2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selftrust.errors import UsageError
from selftrust.groups import exponentiation as ex
from selftrust.groups import get_group

GROUP = get_group("ristretto255")
N = gmpy2.next_prime(3 << 126) * gmpy2.next_prime(7 << 125)
MODULI = {"one": 1, "odd": 2**127 - 1, "even": 10**30, "power of two": 2**64, "paillier": N * N}
SMALL = ex.ModularArithmetic(1009)

# Each method with its parameter, and the values of it that are tried with up to three bases.
PRODUCTS = {
    ex.vartime_k_ary: ("k", range(1, 9)),
    ex.vartime_k_ary_matrix: ("k", range(1, 6)),
    ex.vartime_sliding_window: ("k", range(1, 6)),
    ex.vartime_fractional_window: ("entries", range(1, 18)),
    ex.vartime_haenni_product: ("m", range(1, 5)),
}
FIXED = {
    ex.vartime_comb: lambda bits, rows, n: {"bits": bits, "h": rows, "v": n},
    ex.vartime_haenni_fixed_base: lambda bits, rows, n: {"bits": bits, "k": rows, "m": n},
}
each_product = pytest.mark.parametrize("method", PRODUCTS)
each_fixed = pytest.mark.parametrize("method", FIXED)
each_modulus = pytest.mark.parametrize("modulus", MODULI.values(), ids=MODULI)


def variants(method):
    name, values = PRODUCTS[method]
    return [partial(method, **{name: value}) for value in values]


def edges(bits):
    top = 1 << (bits - 1)
    return [0, 1, 2, 2 * top - 1, top, top + 1, 1 << (bits // 2), random.Random(0).randrange(top)]


def reference(bases, exponents, modulus):
    pairs = zip(bases, exponents, strict=True)
    return math.prod(gmpy2.powmod(g, e, modulus) for g, e in pairs) % modulus


@each_product
@each_modulus
def test_products_of_edge_exponents(method, modulus):
    bases = [3**200, -7]
    for variant in variants(method):
        evaluate = variant(ex.ModularArithmetic(modulus), bases)
        for exponents in [(a, b) for a in edges(41) for b in edges(18)]:
            assert evaluate(exponents) == reference(bases, exponents, modulus)


@each_product
@pytest.mark.parametrize("bases", [[], [0], [N], [5, 5, N + 1]], ids=["none", "0", "N", "three"])
def test_other_numbers_of_bases(method, bases):
    for variant in variants(method):
        evaluate = variant(ex.ModularArithmetic(N * N), bases)
        for start in range(8):
            exponents = (edges(70) * 2)[start : start + len(bases)]
            assert evaluate(exponents) == reference(bases, exponents, N * N)


@each_product
def test_any_product(method):
    @settings(max_examples=40, deadline=None)
    @given(
        st.sampled_from(variants(method)[:3]),
        st.lists(st.tuples(st.integers(), st.integers(0, 2**200)), max_size=4),
        st.integers(1, 2**200),
    )
    def check(variant, terms, modulus):
        bases, exponents = [g for g, _ in terms], [e for _, e in terms]
        evaluate = variant(ex.ModularArithmetic(modulus), bases)
        assert evaluate(exponents) == reference(bases, exponents, modulus)

    check()


@pytest.mark.parametrize("m", range(1, 12))
def test_a_product_with_many_subtasks(m):
    rng = random.Random(m)
    bases = [rng.randrange(N * N) for _ in range(23)]
    exponents = [rng.getrandbits(5 * i) for i in range(23)]
    evaluate = ex.vartime_haenni_product(ex.ModularArithmetic(N * N), bases, m=m)
    assert evaluate(exponents) == reference(bases, exponents, N * N)


@each_product
def test_products_in_ristretto255(method):
    bases = GROUP.g ** GROUP.derive_scalars(b"bases", 2)
    numbers = [*edges(256), GROUP.order, GROUP.order - 1]
    for variant in variants(method):
        evaluate = variant(ex.GroupArithmetic(GROUP), bases)
        for exponents in [(0, 0), *zip(numbers, numbers[3:] + numbers[:3], strict=True)]:
            expected = bases.multi_power(GROUP.scalars(exponents))
            assert evaluate(exponents).to_bytes() == expected.to_bytes()
        assert variant(ex.GroupArithmetic(GROUP), [])([]).to_bytes() == bytes(32)


@each_fixed
@pytest.mark.parametrize("bits", range(1, 8))
def test_every_shape_with_every_short_exponent(method, bits):
    for rows in range(1, bits + 1):
        for n in range(1, math.ceil(bits / rows) + 1):
            evaluate = method(SMALL, 11, **FIXED[method](bits, rows, n))
            assert all(evaluate(e) == gmpy2.powmod(11, e, 1009) for e in range(1 << bits))


@each_fixed
@each_modulus
def test_fixed_bases_with_edge_exponents(method, modulus):
    for rows in range(1, 9):
        for n in range(1, 8):
            evaluate = method(ex.ModularArithmetic(modulus), -(3**99), **FIXED[method](67, rows, n))
            assert all(evaluate(e) == gmpy2.powmod(-(3**99), e, modulus) for e in edges(67))


@each_fixed
def test_fixed_bases_in_ristretto255(method):
    base = GROUP.hash_to_group(b"base")
    for rows in range(1, 7):
        for n in (1, 2, 5):
            evaluate = method(ex.GroupArithmetic(GROUP), base, **FIXED[method](253, rows, n))
            for e in [*edges(253), GROUP.order]:
                assert evaluate(e).to_bytes() == (base ** GROUP.scalars([e])).to_bytes()


@each_product
def test_an_arithmetic_of_ones_own(method):
    class Addition(ex.Arithmetic):
        identity = 0

        def multiply(self, x, y):
            return x + y

    assert variants(method)[2](Addition(), [1000, 1])([123, 456]) == 123456


@each_product
def test_bad_products(method):
    name, _ = PRODUCTS[method]
    evaluate = method(SMALL, [2, 3], **{name: 2})
    with pytest.raises(UsageError, match="negative"):
        evaluate([1, -1])
    for exponents in ([], [1], [1, 2, 3]):
        with pytest.raises(UsageError, match="it takes 2 exponents"):
            evaluate(exponents)
    with pytest.raises(TypeError):
        evaluate([1, 2.0])
    with pytest.raises(UsageError, match=f"{name} must be at least 1"):
        method(SMALL, [2, 3], **{name: 0})
    with pytest.raises(UsageError, match="memory"):
        method(SMALL, range(100), **{name: 10**18})


@each_fixed
def test_bad_fixed_bases(method):
    evaluate = method(SMALL, 2, **FIXED[method](10, 3, 2))
    with pytest.raises(UsageError, match="negative"):
        evaluate(-1)
    with pytest.raises(UsageError, match="of 10 bits, not 11"):
        evaluate(1024)
    for shape in [(0, 1, 1), (10, 0, 1), (10, 1, 0), (10, 11, 1), (10, 3, 5)]:
        with pytest.raises(UsageError, match=r"must be at (least|most)"):
            method(SMALL, 2, **FIXED[method](*shape))
    with pytest.raises(UsageError, match="memory"):
        method(SMALL, 2, **FIXED[method](2048, 40, 40))


def test_the_memory_limit_follows_the_size_of_an_element():
    with pytest.raises(UsageError, match="memory"):
        ex.vartime_k_ary(ex.ModularArithmetic(1 << 2**23), [3], k=12)
    assert ex.vartime_k_ary(SMALL, [3], k=12)([2]) == 9


def test_bad_arithmetic():
    for modulus in (0, -5):
        with pytest.raises(UsageError, match="positive"):
            ex.ModularArithmetic(modulus)
    with pytest.raises(TypeError):
        ex.vartime_k_ary(SMALL, [2.5], k=1)
    with pytest.raises(TypeError, match="element of the group"):
        ex.vartime_k_ary(ex.GroupArithmetic(GROUP), [2], k=1)
    with pytest.raises(UsageError, match="one element"):
        ex.vartime_k_ary(ex.GroupArithmetic(GROUP), [GROUP.g ** GROUP.zeros(2)], k=1)


def test_every_method_warns_of_its_timing():
    assert {name for name in ex.__all__ if name.startswith("vartime_")} == {
        method.__name__ for method in PRODUCTS | FIXED
    }
    for method in PRODUCTS | FIXED:
        assert "For public exponents, study and benchmarks." in method.__doc__


def test_groups_import_neither_these_methods_nor_gmpy2():
    code = "import sys, selftrust.groups; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "selftrust.groups" in modules
    assert not {"gmpy2", ex.__name__} & set(modules)
