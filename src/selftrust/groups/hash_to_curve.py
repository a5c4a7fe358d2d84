"""RFC 9380's hash to a curve, on Python's integers, and so for public messages.

P-256, P-384, P-521 and secp256k1 have the RFC's suites. The other curves have its generic map, by
Shallue and van de Woestijne, with the Z that it recommends.
"""

import itertools
from dataclasses import dataclass
from typing import TypeAlias

from selftrust._kernel import Field
from selftrust.groups.curve_constants import CURVES, Constants
from selftrust.groups.hashing import expand_message_xmd

_Point: TypeAlias = tuple[int, int]
"""x, and the lowest bit of y."""

_SIMPLIFIED_Z = {CURVES["P-256"]: -10, CURVES["P-384"]: -12, CURVES["P-521"]: -4}


@dataclass(frozen=True)
class _Equation:
    p: int
    a: int
    b: int

    def y_squared(self, x: int) -> int:
        return (x**3 + self.a * x + self.b) % self.p

    def is_square(self, number: int) -> bool:
        return pow(number, self.p // 2, self.p) <= 1

    def root(self, square: int) -> int:
        """The even one."""
        (root,) = Field(self.p).from_ints([square]).vartime_sqrt().to_ints()
        return self.p - root if root % 2 else root

    def divide(self, numerator: int, denominator: int) -> int:
        """Zero if the denominator is."""
        return denominator % self.p and numerator * pow(denominator, -1, self.p) % self.p

    def simplified_map(self, z: int, u: int) -> _Point:
        """Section 6.6.2, for a and b other than zero."""
        t = z * u * u
        inverse = self.divide(1, t * t + t)
        x = self.divide(-self.b * (1 + inverse) * z if inverse else self.b, self.a * z)
        return (x if self.is_square(self.y_squared(x)) else t * x % self.p), u % 2

    def generic_map(self, u: int) -> _Point:
        """Section 6.6.1."""
        z = next(z for n in itertools.count(1) for z in (n, -n) if self._suits(z))
        g, h = self.y_squared(z), 3 * z * z + 4 * self.a
        plus, minus = 1 + u * u * g, 1 - u * u * g
        inverse, middle = self.divide(1, plus * minus), self.divide(-z, 2)
        offset = u * minus * inverse * self.root(-g * h)
        last = z + self.divide(-4 * g, h) * (plus * plus * inverse) ** 2
        candidates = (middle - offset, middle + offset, last)
        return next(x for x in candidates if self.is_square(self.y_squared(x))) % self.p, u % 2

    def _suits(self, z: int) -> bool:
        g = self.y_squared(z)
        ratio = self.divide(-(3 * z * z + 4 * self.a), 4 * g)
        either = self.is_square(g) or self.is_square(self.y_squared(self.divide(-z, 2)))
        return ratio != 0 and self.is_square(ratio) and either


# The simplified map needs an a other than zero, so secp256k1 takes it on an isogenous curve.
_ISOGENOUS = _Equation(
    CURVES["secp256k1"].p, 0x3F8731ABDD661ADCA08A5558F0F5D272E953D363CB6F0E5D405447C01A444533, 1771
)
_ISOGENOUS_Z = -11
_KERNEL_X = _ISOGENOUS.divide(
    -0xEDADC6F64383DC1DF7C4B2D51B54225406D36B641F5E41BBC52A56612A8C6D14, 2
)


def _secp256k1_map(u: int) -> _Point:
    """Appendix E.1's isogeny in Vélu's form. Its kernel has no point over this field."""
    curve = _ISOGENOUS
    x, odd = curve.simplified_map(_ISOGENOUS_Z, u)
    y = curve.root(curve.y_squared(x)) * (-1 if odd else 1)
    v, w = 6 * _KERNEL_X**2 + 2 * curve.a, 4 * curve.y_squared(_KERNEL_X)
    d = curve.divide(1, x - _KERNEL_X)
    y = curve.divide(y * (1 - v * d**2 - 2 * w * d**3), 27)
    return curve.divide(x + v * d + w * d**2, 9), y % 2


def _map(constants: Constants, u: int) -> _Point:
    if constants == CURVES["secp256k1"]:
        return _secp256k1_map(u)
    curve = _Equation(constants.p, constants.a, constants.b)
    if constants in _SIMPLIFIED_Z:
        return curve.simplified_map(_SIMPLIFIED_Z[constants], u)
    return curve.generic_map(u)


def hash_to_points(constants: Constants, message: bytes, domain: bytes) -> bytes:
    """The two compressed points whose sum is the hash."""
    bits = constants.p.bit_length()
    hash_bits = 256 if bits <= 256 else 384 if bits <= 384 else 512
    size = -(-(bits + hash_bits // 2) // 8)
    uniform = expand_message_xmd(message, domain, 2 * size, f"sha{hash_bits}")
    numbers = (int.from_bytes(half) % constants.p for half in (uniform[:size], uniform[size:]))
    points = (_map(constants, u) for u in numbers)
    return b"".join(bytes([2 + odd]) + x.to_bytes(-(-bits // 8)) for x, odd in points)
