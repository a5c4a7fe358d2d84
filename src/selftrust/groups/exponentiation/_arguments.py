"""Checks of what callers pass, made before any work is done."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

from selftrust.errors import UsageError
from selftrust.groups.exponentiation._arithmetic import Arithmetic
from selftrust.wording import counted

Exponents: TypeAlias = Iterable[SupportsIndex]

TABLE_GIB = 2


def check_parameter(name: str, value: SupportsIndex, most: int | None = None) -> int:
    """An integer from 1 to `most`."""
    number = operator.index(value)
    if number < 1:
        raise UsageError(f"{name} must be at least 1, not {number}")
    if most is not None and number > most:
        raise UsageError(f"{name} must be at most {most} here, not {number}")
    return number


def check_memory(arithmetic: Arithmetic[Any], tables: int, index_bits: int, remedy: str) -> None:
    """Refuse so many tables of 2^index_bits entries if they would fill the memory."""
    # The cap keeps an absurd window from filling the memory with its own size.
    entries = max(tables, 1) << min(index_bits, 64)
    if entries * arithmetic.element_memory > TABLE_GIB << 30:
        raise UsageError(f"the tables would take more than {TABLE_GIB} GiB of memory; {remedy}")


def check_exponent(exponent: SupportsIndex, bits: int | None = None) -> int:
    """A natural number of at most `bits` bits."""
    e = operator.index(exponent)
    if e < 0:
        raise UsageError("an exponent must not be negative")
    if bits is not None and e.bit_length() > bits:
        raise UsageError(
            f"the tables are for exponents of {counted(bits, 'bit')}, not {e.bit_length()}"
        )
    return e


def check_exponents(exponents: Exponents, count: int) -> list[int]:
    """One natural number for each of `count` bases."""
    checked = [check_exponent(exponent) for exponent in exponents]
    if len(checked) != count:
        raise UsageError(f"it takes {counted(count, 'exponent')}, one a base, not {len(checked)}")
    return checked
