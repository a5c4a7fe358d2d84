"""Secret field elements."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn, Self

from selftrust.errors import UsageError
from selftrust.runtime.public import Public
from selftrust.runtime.secret import Secret, as_operand, raw
from selftrust.runtime.tensor import Tensor


class Share(Secret):
    """An array of secret numbers modulo the group's order p. They open to 0..p−1.

    Sums, and products with public numbers, are local. A product of two secrets takes one round
    and one triple an element.
    """

    __slots__ = ()
    _generality = 100

    def __init__(self, tensor: Tensor) -> None:
        if not isinstance(tensor, Tensor):
            raise UsageError("a Share comes from rt.input, rt.random_share or arithmetic")
        self._tensor = tensor

    def _like(self, tensor: Tensor) -> Self:
        return type(self)(tensor)

    @classmethod
    def _covering(cls, items: Sequence[Secret | Public]) -> Callable[[Tensor], Self]:
        return cls

    def _combination(self, tensor: Tensor, weights: Iterable[tuple[int, int]]) -> Self:
        return self._like(tensor)

    def _decode(self, values: list[int]) -> list[int]:
        return values

    def _check_condition(self) -> None:
        """Nothing is known of a Share's value, so the program answers for its being 0 or 1."""

    def __add__(self, other: Any) -> "Share":
        return Share(self._tensor + raw(as_operand(other)))

    __radd__ = __add__

    def __sub__(self, other: Any) -> "Share":
        return Share(self._tensor - raw(as_operand(other)))

    def __rsub__(self, other: Any) -> "Share":
        return Share(raw(as_operand(other)) - self._tensor)

    def __neg__(self) -> "Share":
        return Share(-self._tensor)

    def __mul__(self, other: Any) -> "Share":
        return Share(self._tensor * raw(as_operand(other)))

    __rmul__ = __mul__

    def _refuse_comparison(self, other: object) -> NoReturn:
        raise TypeError(
            "a Share is any field element, so it cannot be compared; "
            "use SecureInt.input, which proves a range"
        )

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse_comparison
