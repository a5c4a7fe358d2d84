"""What every group's vectors can do. The kernel implements these interfaces.

Vectors are immutable. A single scalar or element is a vector of one, and in an elementwise
operation it stands for as many copies as are needed; other unequal lengths raise `ValueError`.
Time does not depend on the scalars unless the method's name starts with `vartime_` or Python
integers go in or out.
"""

from typing import Protocol

from selftrust._kernel import Indices


class Scalars(Protocol):
    """Numbers modulo the group's order. `+`, `-` and `*` are elementwise and accept an `int`."""

    def __len__(self) -> int: ...
    def __getitem__(self, key: int | slice, /) -> "Scalars": ...
    def __add__(self, other: "Scalars | int", /) -> "Scalars": ...
    def __radd__(self, other: int, /) -> "Scalars": ...
    def __sub__(self, other: "Scalars | int", /) -> "Scalars": ...
    def __rsub__(self, other: int, /) -> "Scalars": ...
    def __mul__(self, other: "Scalars | int", /) -> "Scalars": ...
    def __rmul__(self, other: int, /) -> "Scalars": ...
    def __neg__(self) -> "Scalars": ...

    def to_bytes(self) -> bytes:
        """Each scalar in `scalar_size` little-endian bytes."""

    def to_ints(self) -> list[int]:
        """Each scalar as an integer from 0 to the order less one."""

    def take(self, indices: Indices, /) -> "Scalars":
        """The scalars at these positions."""

    def tile(self, times: int, /) -> "Scalars":
        """The whole vector, so many times over."""

    def sum(self) -> "Scalars":
        """The sum, as a vector of one."""

    def running_products(self) -> "Scalars":
        """The product of the first scalar, of the first two, and so on."""

    def recurrence(self, factors: "Scalars", /) -> "Scalars":
        """x with x[0] = self[0] and x[i] = self[i] + factors[i]·x[i − 1]."""

    def dot(self, other: "Scalars", /) -> "Scalars":
        """The inner product, as a vector of one."""

    def matmul(self, other: "Scalars", inner: int, /) -> "Scalars":
        """The product of a matrix of `inner` columns and one of `inner` rows, all by rows."""

    def transpose(self, columns: int, /) -> "Scalars":
        """The transpose of a matrix of so many columns, stored by rows."""

    def bits(self, count: int, /) -> "Scalars":
        """The lowest `count` bits, as a matrix whose row j holds bit j of every scalar."""

    def inverse(self) -> "Scalars":
        """Each scalar's inverse. A zero raises `ZeroDivisionError`."""

    def vartime_sqrt(self) -> "Scalars":
        """Each scalar's smaller square root. A scalar that has none raises `ValueError`."""

    def vartime_count_zeros(self) -> int:
        """How many of the scalars are zero."""


class Accumulator(Protocol):
    """A vector of sums that starts at zero. Adding a term costs only that term's length."""

    def add(self, terms: Scalars, start: int = 0, /) -> None:
        """Add the terms to consecutive sums."""

    def scatter(self, terms: Scalars, indices: Indices, /) -> None:
        """Add term k to the sum at position `indices[k]`."""

    def finish(self) -> Scalars:
        """Hand over the sums, which leaves the accumulator empty."""


class Elements(Protocol):
    """Members of the group. `*`, `/` and `**` are elementwise."""

    def __len__(self) -> int: ...
    def __getitem__(self, key: int | slice, /) -> "Elements": ...
    def __mul__(self, other: "Elements", /) -> "Elements": ...
    def __truediv__(self, other: "Elements", /) -> "Elements": ...
    def __pow__(self, exponents: Scalars | int, /) -> "Elements": ...

    def to_bytes(self) -> bytes:
        """Each element in its canonical encoding of `element_size` bytes."""

    def take(self, indices: Indices, /) -> "Elements":
        """The elements at these positions."""

    def product(self) -> "Elements":
        """The product, as a vector of one."""

    def multi_power(self, exponents: Scalars, /) -> "Elements":
        """The product of each element raised to its exponent: a multi-scalar multiplication."""

    def vartime_multi_power(self, exponents: Scalars, /) -> "Elements":
        """As `multi_power` and faster, for public exponents only."""

    def fixed_base(self) -> "FixedBase":
        """A table for raising this single element to many powers."""


class FixedBase(Protocol):
    """One element with a precomputed table."""

    def __pow__(self, exponents: Scalars | int, /) -> Elements: ...
