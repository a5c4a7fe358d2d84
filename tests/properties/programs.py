"""Random programs on secrets, each beside the same program on Python's own numbers."""

import math
import random
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from selftrust import BoundError, SecureFixed, SecureInt

SHAPES = [(), (), (1,), (2,), (3,), (5,), (2, 2), (1, 3), (3, 1), (2, 1, 2)]
NARROW = [1, 2, 3, 4, 5, 7, 8, 9, 12]
WIDE = [16, 31, 32, 33, 63, 64, 65, 90, 100, 101, 102, 103, 124, 183, 184, 185, 186, 249, 250]
LARGEST_ARRAY = 12
ALWAYS_FITS = 48
"""Operands up to this width may cause no `BoundError`, except in the steps of `GROWING`."""
GROWING = ("power", "multiply_out")
ATTEMPTS = 100


@dataclass
class Value:
    name: str
    given: Any
    """What the program holds: a secret, or a public value in one of the forms that users write."""
    exact: Any
    """The numbers that it should stand for, as an array of `int` or `Fraction`."""
    point: int | None = None
    """The fraction bits of a `SecureFixed`."""

    def __post_init__(self):
        self.exact = np.array(self.exact, dtype=object)

    @property
    def shape(self):
        return self.exact.shape

    @property
    def is_secret(self):
        return isinstance(self.given, SecureInt | SecureFixed)

    @property
    def width(self):
        ends = self.given.bounds if self.is_secret else self.exact.ravel().tolist()
        return int(max(map(abs, ends)) * 2 ** (self.point or 0)).bit_length()


def each(function, *arrays):
    """`function` of Python's numbers, applied with broadcasting."""
    return np.array(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)


def nearest(exact, point):
    if point is None:
        return exact
    return each(lambda x: Fraction(math.floor(x * 2**point + Fraction(1, 2)), 2**point), exact)


def finest(*values):
    return max((value.point for value in values if value.point is not None), default=None)


class Program:
    """All parties draw the same program from the seed, inputs included."""

    def __init__(self, rt, seed, widths):
        self.rt, self.random, self.widths = rt, random.Random(seed), widths
        self.values, self.lines, self.operands = [], [], []

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def edge(self, low, high):
        """An integer of the range, most often one where mistakes are made."""
        power = self.pick(1, -1) << self.random.randrange((high - low).bit_length() or 1)
        near = self.pick(low, low, high, high, 0, 0, power, self.random.randint(low, high))
        return max(low, min(high, near + self.pick(-1, 0, 0, 0, 1)))

    def array(self, shape, element):
        return np.array([element() for _ in range(math.prod(shape))], object).reshape(shape)

    def input(self, *, fixed=None, shape=None, widest=250, signed=None):
        bits = self.pick(*[w for w in self.widths if w <= widest] or [widest])
        signed = self.chance(0.5) if signed is None else signed
        shape = self.pick(*SHAPES) if shape is None else shape
        low = -(2 ** (bits - 1)) if signed else 0
        exact = self.array(shape, lambda: self.edge(low, low + 2**bits - 1))
        declared = {"bits": bits, "signed": signed, "shape": shape}
        kind, point = SecureInt, None
        if self.chance(0.5) if fixed is None else fixed:
            kind, point = SecureFixed, min(self.pick(0, 1, bits // 2, bits // 2, bits), bits, 88)
            exact, declared["fraction_bits"] = exact * Fraction(1, 2**point), point
        owner = self.pick(*self.rt.players)
        secret = kind.input(self.rt, owner, exact if owner == self.rt.id else None, **declared)
        return self.result(f"input({np.array(exact).tolist()}, {declared})", secret, exact, point)

    def secret(self, *, fixed=None, shapes=None, widest=250):
        """An earlier result that suits, or a new input."""
        suitable = [
            value
            for value in self.values
            if fixed in (None, value.point is not None)
            and (value.shape in shapes if shapes else value.exact.size <= LARGEST_ARRAY)
            and value.width <= widest
        ]
        if suitable and self.chance(0.7):
            return self.used(self.pick(*suitable[-4:]))
        return self.used(self.input(fixed=fixed, shape=self.pick(*shapes or SHAPES), widest=widest))

    def within(self, low, high, shape=None):
        """A secret integer with exactly these bounds, or narrower ones."""
        x = self.input(
            fixed=False, shape=shape, widest=(high - low).bit_length() or 1, signed=False
        )
        exact = each(lambda v: min(v + low, high), x.exact)
        secret = (x.given + low).clip(low, high)
        return self.result(f"({x.name} + {low}).clip({low}, {high})", secret, exact)

    def public(self, shape, *, real=False, nonzero=False):
        bits = min(self.pick(*self.widths), 40 if real else 70)
        exact = self.array(shape, lambda: self.edge(-(2**bits), 2**bits) or int(nonzero))
        forms = [lambda: exact, exact.tolist]
        if not real or self.chance(0.2):
            forms += [lambda: exact.astype(np.int64)[()]] * (bits < 63)
        else:
            unit = self.pick(2, 3, 7, 10, 64, 1000)
            whole, exact = exact, each(lambda v: Fraction(v, unit), exact)
            forms = [lambda: exact, exact.tolist]
            if unit in (10, 1000):
                forms.append(each(lambda v: Decimal(v) / unit, whole).tolist)
            if self.chance(0.4):
                floats = exact.astype(float)
                exact, forms = each(Fraction, floats), [lambda: floats[()], floats.tolist]
        given = self.pick(*forms)()
        return self.used(Value(repr(given), given, exact))

    def partner(self, x, *, shapes=None, fixed=None, widest=250, nonzero=False):
        """A second operand for `x`: itself, another secret or something public."""
        if shapes is None:
            if self.chance(0.1):
                return x
            shapes = [shape for shape in [x.shape, x.shape, *SHAPES] if _fits(x.shape, shape)]
        if self.chance(0.35):
            return self.public(self.pick(*shapes), real=x.point is not None, nonzero=nonzero)
        return self.secret(fixed=fixed, shapes=shapes, widest=widest)

    def axis(self, x, *, several=False):
        options = [None, *range(-x.exact.ndim, x.exact.ndim)]
        return self.pick(*options, *[(0, -1)] * (several and x.exact.ndim > 1))

    def result(self, line, secret, exact, point=None):
        self.values.append(Value(f"v{len(self.values)}", secret, exact, point))
        self.lines.append(f"{self.values[-1].name} = {line}")
        return self.values[-1]

    def step(self, operation):
        """Record the operation, with other operands for as long as they are too wide for it."""
        for _ in range(ATTEMPTS):
            self.operands = []
            try:
                return operation(self)
            except BoundError:
                widths = [max(value.width, value.point or 0) for value in self.operands]
                if max(widths) <= ALWAYS_FITS and operation.__name__ not in GROWING:
                    raise
        raise AssertionError(f"{operation.__name__} refuses all operands")

    def used(self, value):
        self.operands.append(value)
        return value

    async def check(self):
        opened = await self.rt.open([value.given for value in self.values])
        for count, (value, numbers) in enumerate(zip(self.values, opened, strict=True), 1):
            listing = "\n".join(self.lines[:count])
            secret, flat = value.given, np.array(numbers, object).ravel().tolist()
            kind, number = (SecureInt, int) if value.point is None else (SecureFixed, Fraction)
            assert (type(secret), secret.shape) == (kind, value.shape), listing
            assert getattr(secret, "fraction_bits", None) == value.point, listing
            assert numbers == value.exact.tolist(), f"{listing}\n{numbers}, not {value.exact}"
            assert all(type(x) is number for x in flat), listing
            assert all(secret.bounds.low <= x <= secret.bounds.high for x in flat), listing


def _fits(first, second):
    try:
        return math.prod(np.broadcast_shapes(first, second)) <= LARGEST_ARRAY
    except ValueError:
        return False
