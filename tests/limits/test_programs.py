"""What a program asks for past a limit is refused when it is written, under the caps."""

import itertools
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pytest

from selftrust import BoundError, SecureFixed, SecureInt, UsageError, concatenate
from selftrust.errors import SelftrustError
from tests.limits.rows import capped, cases, past, refused
from tests.parties import agreed, run
from tests.protocols.integers.ranges import secret


def nested(depth):
    value = 1
    for _ in range(depth):
        value = [value]
    return value


def cycle():
    value = []
    value.append(value)
    return value


def fixed(rt):
    return SecureFixed.input(rt, 1, 1.5, bits=32, fraction_bits=16)


def wide(rt, bits):
    return secret(rt, [1], 0, 2**bits - 1)


VAST = 1 << 3_400_000
"""It has a million digits."""

ARRAY = "An array of secrets"
MEMORY = (ARRAY, UsageError, r"more than [\d,]+ [MG]iB, and this machine has [\d,]+ MiB; work on")
NUMPY = (ARRAY, UsageError, "Unable to allocate")
AXES = ("An array's axes", SelftrustError, "at most 64 axes")
HELD = ("A `SecureInt`", BoundError, "a SecureInt holds 250")
OVERFLOW = ("A `SecureInt`", BoundError, "could overflow")
OPERAND = ("A compared difference", BoundError, "186 bits.*185")
DIVISOR = ("A divisor", BoundError, "176 bits.*175")
JSON = ("A JSON-like", UsageError)
INPUT = ("A client's input", UsageError)
PAST = {
    "random": (*MEMORY, lambda rt, x: rt.random_share(shape=10**12)),
    "input": (*MEMORY, lambda rt, x: SecureInt.input(rt, 1, None, bits=8, shape=(10**6, 10**6))),
    "empty rows": (*MEMORY, lambda rt, x: rt.random_share(shape=(10**12, 0))),
    "vast shape": (*MEMORY, lambda rt, x: rt.random_share(shape=VAST)),
    "outer sum": (*MEMORY, lambda rt, x: x.repeat(10**4)[:, None] + x.repeat(10**4)),
    "matrix product": (*MEMORY, lambda rt, x: x.repeat(10**4)[:, None] @ np.ones((1, 10**4), int)),
    "broadcast_to": (*MEMORY, lambda rt, x: np.broadcast_to(x, (10**12, 3))),
    "concatenate": (*MEMORY, lambda rt, x: concatenate([x.repeat(10**4)] * 1000)),
    "range": (*MEMORY, lambda rt, x: x + range(10**12)),
    "repeated row": (*MEMORY, lambda rt, x: x + [[0] * 10**5] * 10**5),
    "public view": (*MEMORY, lambda rt, x: x + np.broadcast_to(0, (10**12, 3))),
    "to_bits": (*MEMORY, lambda rt, x: x.to_bits(10**9)),
    "repeat": (*NUMPY, lambda rt, x: x.repeat(10**12)),
    "tile": (*NUMPY, lambda rt, x: np.tile(x, 10**12)),
    "index": (*NUMPY, lambda rt, x: x.repeat(10**4)[None][np.zeros(10**6, int)]),
    "65 axes": (*AXES, lambda rt, x: rt.random_share(shape=(1,) * 65)),
    "deep list": (*AXES, lambda rt, x: rt.input(1, nested(10**4))),
    "cyclic list": (*AXES, lambda rt, x: rt.input(1, cycle())),
    "power": (*HELD, lambda rt, x: x ** (10**18)),
    "shift": (*HELD, lambda rt, x: x << 10**18),
    "sum": (*HELD, lambda rt, x: x + VAST),
    "round": (*OVERFLOW, lambda rt, x: round(fixed(rt), 10**9)),
    "factor": (*OVERFLOW, lambda rt, x: fixed(rt) * VAST),
    "251 bits": (*HELD[:2], "1 to 250 bits", lambda rt, x: SecureInt.input(rt, 1, 0, bits=251)),
    "comparison": (*OPERAND, lambda rt, x: wide(rt, 186) < 1),
    "dividend": (*OPERAND, lambda rt, x: wide(rt, 186) // 3),
    "remainder": (*OPERAND, lambda rt, x: wide(rt, 186) % 3),
    "shifted": (*OPERAND, lambda rt, x: wide(rt, 186) >> 1),
    "root": (*OPERAND, lambda rt, x: wide(rt, 186).isqrt()),
    "bits": (*OPERAND, lambda rt, x: wide(rt, 186).to_bits()),
    "logic": (*OPERAND, lambda rt, x: wide(rt, 186) ^ 5),
    "secret divisor": (*DIVISOR, lambda rt, x: x // wide(rt, 176)),
    "public divisor": (*DIVISOR, lambda rt, x: wide(rt, 185) // (2**175 + 1)),
    "89 bits": (
        *("`fraction_bits`", BoundError, "0 to 88"),
        lambda rt, x: SecureFixed.input(rt, 1, 0, bits=100, fraction_bits=89),
    ),
    "receivers": (
        *("Parties", UsageError, "party 3 cannot be among"),
        lambda rt, x: rt.open(x, itertools.count(1)),
    ),
    "long broadcast": (
        *("A broadcast of bytes", UsageError, "shorter than 64 MiB"),
        lambda rt, x: rt.broadcast(1, None, bytes(64 << 20)),
    ),
    "broadcast with no room for a copy": (
        *("A broadcast of bytes", UsageError, "shorter than 64 MiB"),
        lambda rt, x: rt.broadcast(1, None, bytes(200 << 20)),
    ),
    "long JSON": (*JSON, "longer than 4 MiB", lambda rt, x: rt.broadcast(1, None, "a" * 2**22)),
    "one row, often": (
        *JSON,
        "4 MiB",
        lambda rt, x: rt.broadcast(1, None, [[2**40] * 999] * 10**6),
    ),
    "one text, often": (*JSON, "4 MiB", lambda rt, x: rt.broadcast(1, None, ["a" * 10**6] * 10**6)),
    "view": (*JSON, "4 MiB", lambda rt, x: rt.broadcast(1, None, np.broadcast_to(0, 10**12))),
    "deep JSON": (*JSON, "more than 100 deep", lambda rt, x: rt.broadcast(1, None, nested(101))),
    "wide input": (*INPUT, "1 to 250 bits", lambda rt, x: rt.inbox("sale", bits=251)),
    "wide event": (*INPUT, "1 to 16,384", lambda rt, x: rt.inbox("sale", bits=1, shape=16_385)),
    "large event": (
        *("A roll, or an event", UsageError, "1 to 1,000,000"),
        lambda rt, x: rt.inbox("sale", bits=1, capacity=1_000_001),
    ),
}
AT = {
    "64 axes": lambda rt, x: rt.random_share(shape=(1,) * 64),
    "a million": lambda rt, x: rt.random_share(shape=10**6),
    "100 levels": lambda rt, x: rt.broadcast(1, None, nested(100)),
    "4 MiB": lambda rt, x: rt.broadcast(1, None, {"a": "b" * (2**22 - 8)}),
    "250 bits": lambda rt, x: wide(rt, 249) * 2,
    "88 bits": lambda rt, x: SecureFixed.input(rt, 1, 0, bits=100, fraction_bits=88),
    "operand and divisor": lambda rt, x: wide(rt, 185) // (2**175 - 1),
    "largest event": lambda rt, x: rt.inbox("sale", bits=1, shape=16_384, capacity=1_000_000),
}


class Recorded(Exception):
    """Ends a program before any of its work is done."""


def record(operation):
    async def main(rt):
        if rt.id == 2:
            await rt.synchronize()
        operation(rt, SecureInt.input(rt, 1, [1, 2, 3], bits=8, shape=3))
        raise Recorded

    run(2, main)


@cases(PAST)
def test_an_operation_past_a_limit(name):
    _, kind, words, operation = PAST[name]
    with refused(kind, words), suppress(Recorded):
        record(operation)


@capped
@pytest.mark.parametrize("name", AT)
def test_an_operation_at_a_limit(name):
    with pytest.raises(Recorded):
        record(AT[name])


@past("A value that is compared")
def test_a_wider_value_takes_more_triples():
    def triples(bits):
        async def main(rt):
            assert await rt.open(wide(rt, bits) >> 1) == [0]
            return rt.stats.online.triples

        return agreed(2, main)

    assert triples(101) == triples(102) < triples(103) - 64


@past("A public `Decimal`")
def test_a_far_exponent_is_not_written_out():
    async def main(rt):
        x = fixed(rt)
        tiny, vast = Decimal("1e-999999999"), Decimal("1e999999999")
        with refused(BoundError, "could overflow"):
            x * vast
        return await rt.open(x + tiny)

    assert agreed(2, main) == 1.5
