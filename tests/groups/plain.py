"""Curves and modular groups on gmpy2, one number at a time: the oracle for the kernel's."""

import itertools
import math

from gmpy2 import mpz, powmod

from selftrust.errors import InputError
from selftrust.groups.field_group import FieldGroup


def numbers(data, width):
    return [int.from_bytes(data[i : i + width], "little") for i in range(0, len(data), width)]


def paired(left, right):
    if len(left) == 1 or len(right) == 1:
        return itertools.product(left, right)
    return zip(left, right, strict=True)


class Vector:
    def __init__(self, group, items):
        self.group, self.items = group, list(items)

    def like(self, items):
        return type(self)(self.group, items)

    def __len__(self):
        return len(self.items)

    def __eq__(self, other):
        return self.items == other.items

    def __getitem__(self, key):
        return self.like(self.items[key] if isinstance(key, slice) else [self.items[key]])

    def take(self, indices):
        return self.like(self.items[i] for i in indices.to_ints())


class PlainScalars(Vector):
    def __init__(self, group, items):
        super().__init__(group, (int(item) % group.order for item in items))

    def _with(self, other):
        return paired(self.items, [other] if isinstance(other, int) else other.items)

    def __add__(self, other):
        return self.like(a + b for a, b in self._with(other))

    def __sub__(self, other):
        return self.like(a - b for a, b in self._with(other))

    def __mul__(self, other):
        return self.like(a * b for a, b in self._with(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return self * -1

    def sum(self):
        return self.like([sum(self.items)])

    def dot(self, other):
        return (self * other).sum()

    def inverse(self):
        return self.like(pow(a, -1, self.group.order) for a in self.items)

    def running_products(self):
        return self.like(itertools.accumulate(self.items, lambda a, b: a * b % self.group.order))

    def recurrence(self, factors):
        x = [0]
        for term, factor in zip(self.items, factors.items, strict=True):
            x.append((term + factor * x[-1]) % self.group.order)
        return self.like(x[1:])

    def to_ints(self):
        return list(self.items)

    def to_bytes(self):
        return b"".join(a.to_bytes(self.group.scalar_size, "little") for a in self.items)


class PlainElements(Vector):
    def __mul__(self, other):
        return self.like(self.group.multiply(a, b) for a, b in paired(self.items, other.items))

    def __truediv__(self, other):
        return self * other**-1

    def __pow__(self, exponents):
        exponents = self.group.scalars([exponents]) if isinstance(exponents, int) else exponents
        return self.like(self.group.power(a, x) for a, x in paired(self.items, exponents.items))

    def product(self):
        return math.prod((self[i] for i in range(len(self))), start=self.like([self.group.one]))

    def multi_power(self, exponents):
        assert len(exponents) == len(self)
        return (self**exponents).product()

    vartime_multi_power = multi_power

    def fixed_base(self):
        return self

    def to_bytes(self):
        return self.group.to_coordinates(self)


class PlainGroup(FieldGroup):
    def __init__(self, modulus, order, generator):
        self.name, self.modulus, self.order = "a plain group", modulus, order
        self.scalar_size = -(-order.bit_length() // 8)
        self.element_size = self.coordinates * self.coordinate_size
        self.generator = PlainElements(self, [generator])

    def scalars(self, values):
        return PlainScalars(self, values)

    def zeros(self, count):
        return self.scalars([0] * count)

    def reduce_scalars(self, data, width):
        return self.scalars(numbers(data, width))

    def decode_scalars(self, data):
        values = numbers(data, self.scalar_size)
        if any(value >= self.order for value in values):
            raise InputError("a scalar is not below the group's order")
        return self.scalars(values)

    def concatenate_scalars(self, parts):
        return self.scalars(item for part in parts for item in part.items)

    def concatenate_elements(self, parts):
        return PlainElements(self, (item for part in parts for item in part.items))

    def vartime_power(self, elements, exponent):
        return elements**exponent

    def to_coordinates(self, elements):
        rows = (number for item in elements.items for number in self.split(item))
        return b"".join(int(row).to_bytes(self.coordinate_size, "little") for row in rows)

    def from_coordinates(self, data):
        rows = iter(numbers(data, self.coordinate_size))
        return PlainElements(self, map(self.checked, *[rows] * self.coordinates))

    decode_elements = from_coordinates

    # The oracle has no use for these.
    accumulator = hash_to_group = _find_challenges = _challenges_hold = None
    vartime_embed = extract = None


class PlainModular(PlainGroup):
    coordinates, one = 1, 1

    def multiply(self, a, b):
        return a * b % self.modulus

    def power(self, a, exponent):
        return powmod(a, exponent, self.modulus)

    def split(self, a):
        return [a]

    def checked(self, a):
        if not 0 < a < self.modulus or self.power(a, self.order) != 1:
            raise InputError("a number is not in the group")
        return a

    def vartime_derive_elements(self, data, width):
        cofactor = (self.modulus - 1) // self.order
        return PlainElements(self, (self.power(z, cofactor) for z in numbers(data, width)))


class PlainCurve(PlainGroup):
    coordinates, one = 2, None

    def __init__(self, modulus, a, b, order, generator):
        super().__init__(modulus, order, generator)
        self.a, self.b, self.infinity = a, b, [256**self.coordinate_size - 1] * 2

    def multiply(self, first, second):
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2), p = first, second, mpz(self.modulus)
        if x1 == x2 and (y1 + y2) % p == 0:
            return None
        rise, run = (3 * x1 * x1 + self.a, 2 * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * powmod(run, -1, p) % p
        x = (slope * slope - x1 - x2) % p
        return x, (slope * (x1 - x) - y1) % p

    def power(self, point, exponent):
        result = None
        for bit in f"{exponent:b}":
            result = self.multiply(result, result)
            result = self.multiply(result, point) if bit == "1" else result
        return result

    def split(self, point):
        return point or self.infinity

    def checked(self, x, y):
        if [x, y] == self.infinity:
            return None
        if max(x, y) >= self.modulus or y * y % self.modulus != self.y_squared(x):
            raise InputError("a point is not on the curve")
        return x, y

    def y_squared(self, x):
        return (x**3 + self.a * x + self.b) % self.modulus

    def vartime_derive_elements(self, data, width):
        p, points = self.modulus, []
        for z in numbers(data, width):
            square = self.y_squared(z)
            if powmod(square, (p - 1) // 2, p) == 1:
                y = square_root(square, p)
                points.append((z % p, min(y, p - y)))
        return PlainElements(self, points)


def square_root(square, p):
    """Cipolla's method."""
    t = next(t for t in itertools.count() if powmod(t * t - square, (p - 1) // 2, p) == p - 1)
    a, b, w = mpz(1), mpz(0), t * t - square
    for bit in f"{(p + 1) // 2:b}":
        a, b = (a * a + b * b * w) % p, 2 * a * b % p
        if bit == "1":
            a, b = (a * t + b * w) % p, (a + b * t) % p
    return a


P256 = PlainCurve(
    2**256 - 2**224 + 2**192 + 2**96 - 1,
    -3,
    0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
    0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    (
        0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
        0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
    ),
)
