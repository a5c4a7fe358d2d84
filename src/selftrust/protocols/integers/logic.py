"""`&`, `|` and `^` as Python's integers have them. Only `&` needs work: the others follow."""

from typing import TYPE_CHECKING, Any

from selftrust.protocols.integers import binary, bounds
from selftrust.protocols.integers.bounds import BIT, Bounds
from selftrust.protocols.integers.operands import as_integers, bounds_of, each
from selftrust.runtime import shapes
from selftrust.runtime.public import Public
from selftrust.runtime.secret import raw

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


_VERB = "be used in logic"


def both(x: "SecureInt", other: Any) -> "SecureInt":
    """x & y. It takes the bits that both can have, and with two secrets a round and a triple each.

    So on conditions it is one product.
    """
    y = as_integers(x, other, _VERB)
    shapes.common_shape(x.shape, y.shape)
    if bounds.is_bit(x.bounds) and bounds.is_bit(bounds_of(y)):
        return x * y
    interval = bounds.of_and(x.bounds, bounds_of(y))
    if isinstance(y, Public) and bounds_of(y).high < 0 and x._bits is None:
        cleared = both(x, each(y, int.__invert__))
        return x._of(x._tensor - cleared._tensor, interval)
    # An operand that cannot be negative has only zeros above its length, so the result does too.
    count = bounds.length(interval)
    return binary.with_bits(binary.decompose(x, count) * _bits(y, count), interval)


def either(x: "SecureInt", other: Any) -> "SecureInt":
    """x | y, at the cost of x & y."""
    y = as_integers(x, other, _VERB)
    return _sum_less_both(x, y, 1, bounds.of_or(x.bounds, bounds_of(y)))


def one_of(x: "SecureInt", other: Any) -> "SecureInt":
    """x ^ y, at the cost of x & y."""
    y = as_integers(x, other, _VERB)
    return _sum_less_both(x, y, 2, bounds.of_xor(x.bounds, bounds_of(y)))


def _sum_less_both(
    x: "SecureInt", y: "SecureInt | Public", times: int, interval: Bounds
) -> "SecureInt":
    """x + y − times·(x & y). That holds for each bit too, so bits that are at hand are kept."""
    shared, factor = both(x, y), Public.of(times)
    if all(isinstance(z, Public) or z._bits is not None for z in (x, y, shared)):
        count = bounds.length(interval)
        a, b, c = binary.decompose(x, count), _bits(y, count), binary.decompose(shared, count)
        return binary.with_bits(x._of(a._tensor + raw(b) - c._tensor * factor, BIT), interval)
    return x._of(x._tensor + raw(y) - shared._tensor * factor, interval)


def _bits(y: "SecureInt | Public", count: int) -> "SecureInt | Public":
    return binary.bits_of(y, count) if isinstance(y, Public) else binary.decompose(y, count)
