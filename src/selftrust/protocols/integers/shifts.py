"""Shifts, as Python's integers have them."""

from typing import TYPE_CHECKING

from selftrust.errors import UsageError
from selftrust.protocols.integers import binary
from selftrust.protocols.integers.operands import check_width, constant
from selftrust.protocols.integers.truncation import truncated
from selftrust.runtime.public import Public

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


def left(x: "SecureInt", m: int) -> "SecureInt":
    if m < 0:
        raise UsageError(f"a shift is by 0 bits or more, not {m}")
    return x * (1 << m)


def right(x: "SecureInt", m: int) -> "SecureInt":
    if m < 0:
        raise UsageError(f"a shift is by 0 bits or more, not {m}")
    least, most = x.bounds.low >> m, x.bounds.high >> m
    if not m:
        return x
    if least == most:
        return constant(x, Public.of(least), x.shape)
    if x._bits is not None:
        kept = x._bits[..., min(m, x._bits.shape[-1] - 1) :]
        return binary.compose(kept, signed=x.bounds.low < 0)
    check_width(x, "this number to be shifted")
    if least + 1 == most:  # One comparison, which may need fewer than m bits.
        return (x >= most << m) + least
    return truncated(x, m, m)
