"""Numbers and tables past a limit are refused before they are allocated, under the caps."""

from selftrust._kernel import bignum
from selftrust.errors import UsageError
from selftrust.groups import exponentiation
from tests.limits.rows import cases, past, refused

Modulus, Naturals = bignum.Modulus, bignum.Naturals


@past("The kernel's modulus")
def test_a_modulus():
    assert Modulus(2**32768 - 1).bits == 32768
    for bits in (32768, 10**7):
        with refused(UsageError, "32,?768 bits"):
            Modulus(1 << bits | 1)


@past("The width of")
def test_a_width():
    widest = Naturals.from_ints([1], 2**24)
    assert widest.bits == 2**24
    for make in (
        lambda: Naturals.random(10**6, 2**24 + 1),
        lambda: Naturals.from_ints([1 << 2**24]),
        lambda: widest.resize(2**40),
        lambda: widest * widest,
    ):
        with refused(UsageError, "1 to 16777216 bits"):
            make()


@past("The kernel's table")
def test_the_table_of_a_fixed_base():
    with refused(UsageError, "more than a gibibyte"):
        Modulus(2**4096 - 1).fixed_base(2, 10**6)


TABLES = "The tables of an"
METHODS = {
    "comb": (TABLES, lambda a: exponentiation.vartime_comb(a, 2, bits=2048, h=24, v=1)),
    "k-ary": (TABLES, lambda a: exponentiation.vartime_k_ary(a, [2, 3], k=24)),
    "sliding window": (TABLES, lambda a: exponentiation.vartime_sliding_window(a, [2], k=10**9)),
}


@cases(METHODS)
def test_the_tables_of_a_method(name):
    with refused(UsageError, "more than 2 GiB of memory; use"):
        METHODS[name][1](exponentiation.ModularArithmetic(2**2048 - 1))
