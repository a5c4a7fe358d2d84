"""Secret integers whose range is proved at input and tracked through arithmetic."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, overload

from selftrust.errors import BoundError, InputError, UsageError
from selftrust.protocols.integers import binary, bounds, shifts
from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.integers.comparison import IsNonNegative, IsZero
from selftrust.protocols.integers.masking import widest
from selftrust.protocols.integers.operands import bounds_of
from selftrust.protocols.integers.ordering import Ordered
from selftrust.runtime import Runtime, Secret, Share, if_else, shapes
from selftrust.runtime.inputs import read_input, record_input
from selftrust.runtime.operations import Input
from selftrust.runtime.players import Players, as_players, is_one
from selftrust.runtime.public import Public, as_integer
from selftrust.runtime.secret import as_operand, raw
from selftrust.runtime.tensor import Tensor

MAX_BITS = 250
"""Magnitudes below 2^250 decode unambiguously in every group that shares can use."""
_BIT = Bounds(0, 1)


class SecureInt(Ordered):
    """An array of secret integers, all within the public `bounds`.

    Arithmetic costs what it does on `Share`. An operation that could overflow raises `BoundError`
    when it is written, whatever the secret values are.

    A comparison gives 0 or 1. If the difference of its operands has m bits, `<`, `<=`, `>` and
    `>=` take about 2.3·m triples (74 for 32 bits), and `==` and `!=` take 2m − 1, each in
    2 + ⌈log2 m⌉ rounds. Above 101 bits add 65 triples.
    """

    __slots__ = ("_bits", "_bounds")
    _generality = 10
    _bounds: Bounds
    _bits: "SecureInt | None"
    """What `to_bits` gives, if that is known already."""

    def __init__(self) -> None:
        raise UsageError("a SecureInt comes from SecureInt.input or from arithmetic")

    @classmethod
    def _of(cls, tensor: Tensor, interval: Bounds) -> Self:
        self = cls.__new__(cls)
        self._tensor, self._bounds, self._bits = tensor, _fitting(interval), None
        return self

    @overload
    @classmethod
    def input(
        cls,
        rt: Runtime,
        inputters: int,
        value: Any = None,
        *,
        bits: int,
        signed: bool = False,
        shape: int | Sequence[int] = (),
    ) -> Self: ...

    @overload
    @classmethod
    def input(
        cls,
        rt: Runtime,
        inputters: Iterable[int],
        value: Any = None,
        *,
        bits: int,
        signed: bool = False,
        shape: int | Sequence[int] = (),
    ) -> list[Self]: ...

    @classmethod
    def input(
        cls,
        rt: Runtime,
        inputters: Players,
        value: Any = None,
        *,
        bits: int,
        signed: bool = False,
        shape: int | Sequence[int] = (),
    ) -> Self | list[Self]:
        """As `Runtime.input`, with a proof that the value has `bits` bits, its sign included.

        It takes two rounds and no triples.
        """
        if not isinstance(rt, Runtime):
            raise UsageError("the runtime comes first: SecureInt.input(rt, inputters, value, ...)")
        bits = as_integer(bits)
        if not 1 <= bits <= MAX_BITS:
            raise BoundError(f"an input has 1 to {MAX_BITS} bits, not {bits}")
        low = -(1 << (bits - 1)) if signed else 0
        interval = Bounds(low, low + (1 << bits) - 1)
        owners, sizes = as_players(inputters, rt.players, "inputters"), shapes.as_shape(shape)
        values = read_input(value, sizes) if rt.id in owners else []
        if not all(low <= number <= interval.high for number in values):
            raise InputError(
                f"this party's input is outside the declared range {low} to {interval.high}; "
                "correct it, or have all parties declare other bits or signed=True"
            )

        offsets = [number - low for number in values]
        tensors = [record_input(rt._scheduler, Input(i, bits), offsets, sizes) for i in owners]
        secrets = [cls._of(x + Public([low], ()) if low else x, interval) for x in tensors]
        return secrets[0] if is_one(inputters) else secrets

    @property
    def bounds(self) -> Bounds:
        """The least and the greatest value that any element can have."""
        return self._bounds

    def as_share(self) -> Share:
        """The same values as field elements, without bounds. It is local."""
        return Share(self._tensor)

    def __repr__(self) -> str:
        return f"<SecureInt of shape {self.shape}, from {self._bounds.low} to {self._bounds.high}>"

    def _within(self, low: int, high: int) -> Self:
        """The same values, of which the caller knows that they are in this range too.

        Masks are sized by bounds, so it must hold for all inputs and all random choices.
        """
        return self._of(
            self._tensor, Bounds(max(low, self._bounds.low), min(high, self._bounds.high))
        )

    def _like(self, tensor: Tensor) -> Self:
        return self._of(tensor, self._bounds)

    @classmethod
    def _covering(cls, items: Sequence[Secret | Public]) -> Callable[[Tensor], Self]:
        interval = bounds.covering(end for item in items for end in bounds_of(item))
        return lambda tensor: cls._of(tensor, interval)

    def _combination(self, tensor: Tensor, weights: Iterable[tuple[int, int]]) -> Self:
        low, high = self._bounds
        ends = [(low * up + high * down, high * up + low * down) for up, down in weights]
        return self._of(tensor, bounds.covering(end for pair in ends for end in pair))

    def _integers(self) -> Self:
        return self

    def _decode(self, values: list[int]) -> list[int]:
        low, order = self._bounds.low, self._scheduler.group.order
        return [low + (value - low) % order for value in values]

    def _check_condition(self) -> None:
        _check_bit(self._bounds)

    # Arithmetic. With a more general kind of secret, the result is of that kind.

    def __add__(self, other: Any) -> "SecureInt":
        if _is_other_kind(other := as_operand(other)):
            return other + self  # type: ignore[no-any-return]
        interval = bounds.of_sum(self._bounds, bounds_of(other))
        return self._of(self._tensor + raw(other), interval)

    __radd__ = __add__

    def __sub__(self, other: Any) -> "SecureInt":
        if _is_other_kind(other := as_operand(other)):
            return -other + self  # type: ignore[no-any-return]
        interval = bounds.of_difference(self._bounds, bounds_of(other))
        return self._of(self._tensor - raw(other), interval)

    def __rsub__(self, other: Any) -> "SecureInt":
        return (-self).__add__(other)

    def __neg__(self) -> "SecureInt":
        return self._of(-self._tensor, Bounds(-self._bounds.high, -self._bounds.low))

    def __mul__(self, other: Any) -> "SecureInt":
        if _is_other_kind(other := as_operand(other)):
            return other * self  # type: ignore[no-any-return]
        left, right = self._bounds, bounds_of(other)
        if other is self:
            left = right = bounds.of_magnitude(left)
        interval = _fitting(bounds.of_product(left, right))  # Before a triple is bespoken.
        return self._of(self._tensor * raw(other), interval)

    __rmul__ = __mul__

    # Comparisons.

    def __ge__(self, other: Any) -> "SecureInt":
        return self._minus(other)._is_non_negative()

    def __gt__(self, other: Any) -> "SecureInt":
        return (self._minus(other) - 1)._is_non_negative()

    def __le__(self, other: Any) -> "SecureInt":
        return 1 - self.__gt__(other)

    def __lt__(self, other: Any) -> "SecureInt":
        return 1 - self.__ge__(other)

    def __eq__(self, other: Any) -> "SecureInt":  # type: ignore[override]
        difference = self._minus(other)
        low, high = difference._bounds
        if low > 0 or high < 0 or low == high:
            return difference._constant_bit(low == high == 0)
        m = difference._comparable(bounds.of_magnitude(difference._bounds))
        return self._of(difference._tensor.apply(IsZero(m)), _BIT)

    def __ne__(self, other: Any) -> "SecureInt":  # type: ignore[override]
        return 1 - self.__eq__(other)

    def _minus(self, other: Any) -> "SecureInt":
        if _is_other_kind(other := as_operand(other)):
            raise TypeError("a Share has no range, so a SecureInt cannot be compared with it")
        return self.__sub__(other)

    def _is_non_negative(self) -> "SecureInt":
        low, high = self._bounds
        if low >= 0 or high < 0:
            return self._constant_bit(low >= 0)
        return self._of(self._tensor.apply(IsNonNegative(self._comparable(self._bounds))), _BIT)

    def _constant_bit(self, bit: bool) -> "SecureInt":
        return self._of(
            Tensor.constant(self._scheduler, Public([bit] * self.size, self.shape)), _BIT
        )

    def _comparable(self, interval: Bounds) -> int:
        m, limit = max(1, bounds.width(interval)), widest(self._scheduler.group) - 1
        if m > limit:
            raise BoundError(
                f"this comparison is of numbers that could differ by {m} bits, and the most is "
                f"{limit}; declare fewer bits, or clip(low, high) before multiplying"
            )
        return m

    # Bits and shifts.

    @classmethod
    def from_bits(cls, bits: Any, signed: bool = False) -> "SecureInt":
        """The integers whose bits are along the last axis, lowest first. It is local.

        With `signed` they are in two's complement. The result keeps the bits, so that its
        `to_bits`, its right shifts and its side of `&`, `|` and `^` are free.
        """
        operand = as_operand(bits)
        if not isinstance(operand, SecureInt):
            raise TypeError("from_bits takes a SecureInt of zeros and ones, or a list of them")
        return binary.compose(operand, signed)

    def to_bits(self, count: int | None = None) -> "SecureInt":
        """The bits along a new last axis, lowest first; in two's complement if any could be < 0.

        There are as many as the bounds need, or `count`. All k bits take 2k − 3 triples in k
        rounds, once; the lowest m of more take 2m − 1 in m + 1.
        """
        return binary.decompose(self, count)

    def __lshift__(self, amount: Any) -> "SecureInt":
        """x·2^amount. By a public amount it is local."""
        return shifts.left(self, as_integer(amount))

    def __rshift__(self, amount: Any) -> "SecureInt":
        """⌊x / 2^amount⌋. By a public m it costs what a comparison of m bits does."""
        return shifts.right(self, as_integer(amount))

    # Logic on values of 0 or 1. With two secrets, each takes one triple an element.

    def __invert__(self) -> "SecureInt":
        self._check_condition()
        return 1 - self

    def __and__(self, other: Any) -> "SecureInt":
        return self * self._bit_like(other)

    def __or__(self, other: Any) -> "SecureInt":
        return self._of((self + (other := self._bit_like(other)) - self * other)._tensor, _BIT)

    def __xor__(self, other: Any) -> "SecureInt":
        return self._of((self + (other := self._bit_like(other)) - 2 * self * other)._tensor, _BIT)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def _bit_like(self, other: Any) -> Secret | Public:
        """`other` as an operand, once both are known to be 0 or 1."""
        operand = as_operand(other)
        if _is_other_kind(operand):
            raise TypeError("a Share has no range, so it cannot be used in logic")
        _check_bit(self._bounds)
        _check_bit(bounds_of(operand))
        return operand

    # What is built from comparisons.

    def __abs__(self) -> "SecureInt":
        """One comparison and one more triple an element."""
        return self._of(if_else(self >= 0, self, -self)._tensor, bounds.of_magnitude(self._bounds))

    def clip(self, low: int | None = None, high: int | None = None) -> "SecureInt":
        """Each element moved into the range, which becomes the bounds. Up to two comparisons."""
        least = self._bounds.low if low is None else as_integer(low)
        most = self._bounds.high if high is None else as_integer(high)
        if low is not None and high is not None and least > most:
            raise UsageError(f"clip needs low <= high, not {low} and {high}")
        clipped, ends = self, list(self._bounds)
        if least > self._bounds.low:
            clipped += (self < least) * (least - self)
            ends = [max(end, least) for end in ends]
        if most < self._bounds.high:
            clipped += (self > most) * (most - self)
            ends = [min(end, most) for end in ends]
        return self._of(clipped._tensor, Bounds(*ends))


def _fitting(interval: Bounds) -> Bounds:
    if (needed := bounds.width(interval)) > MAX_BITS:
        raise BoundError(
            f"this result could need {needed} bits, and a SecureInt holds {MAX_BITS}; "
            "declare fewer bits, or narrow an operand with clip(low, high)"
        )
    return interval


def _check_bit(interval: Bounds) -> None:
    if interval.low < 0 or interval.high > 1:
        raise BoundError(
            f"a condition must be 0 or 1, but this one ranges from {interval.low} to "
            f"{interval.high}; use a comparison, and combine conditions with &, |, ^ and ~"
        )


def _is_other_kind(operand: Any) -> bool:
    return isinstance(operand, Secret) and not isinstance(operand, SecureInt)
