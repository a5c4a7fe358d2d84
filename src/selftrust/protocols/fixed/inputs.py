"""Reading a party's own fixed-point input."""

from fractions import Fraction
from typing import Any

from selftrust.errors import InputError, UsageError
from selftrust.protocols.fixed.constants import Constant
from selftrust.protocols.fixed.limits import decimal
from selftrust.runtime.public import Public


def scaled_input(value: Any, bits: int, fraction_bits: int, signed: bool) -> Public:
    """The value in units of 2^−fraction_bits. An error never quotes the value."""
    try:
        scaled = Constant.of(value).scaled(fraction_bits)
    except (TypeError, UsageError) as error:
        raise InputError(f"this party's input cannot be used: {error}") from None
    low = -(1 << bits - 1) if signed else 0
    end = low + (1 << bits)
    if not all(low <= number < end for number in scaled.values):
        first, beyond = (decimal(Fraction(x, 1 << fraction_bits)) for x in (low, end))
        raise InputError(
            f"this party's input, once rounded, is outside the declared range from {first} to "
            f"below {beyond}; correct it, or have all parties declare more bits"
            + ("" if signed else " or signed=True")
        )
    return scaled
