"""The greatest and the least elements, for every kind of secret that can be compared."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Self

from selftrust.errors import UsageError
from selftrust.runtime import Secret, concatenate, if_else, shapes
from selftrust.runtime.public import Public
from selftrust.runtime.tensor import Tensor

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


class Ordered(Secret):
    """A kind of secret whose elements stand in the order of the integers that hold them."""

    __slots__ = ()

    @abstractmethod
    def _integers(self) -> "SecureInt":
        """This secret's own tensor as integers, with their bounds."""

    def max(self) -> Self:
        """The greatest element: size − 1 comparisons, in ⌈log2 size⌉ stages."""
        return self._like(_tournament(self._integers(), with_position=False)._tensor)

    def min(self) -> Self:
        """The least element, at the cost of `max`."""
        return self._like(-_tournament(-self._integers(), with_position=False)._tensor)

    def argmax(self) -> "SecureInt":
        """The flat position of the greatest element, from 0; the first on a tie. As `max`."""
        return _tournament(self._integers(), with_position=True)

    def argmin(self) -> "SecureInt":
        """The flat position of the least element, from 0; the first on a tie. As `max`."""
        return _tournament(-self._integers(), with_position=True)


def _tournament(x: "SecureInt", with_position: bool) -> "SecureInt":
    if not x.size:
        raise UsageError("an empty array has no greatest or least element")
    flat = shapes.Selection((x.size,), range(x.size))
    columns = [x._like(x._tensor.select(flat))]
    if with_position:
        positions = Public.of(range(x.size))
        columns.append(x._covering([positions])(Tensor.constant(x._scheduler, positions)))
    while (count := len(columns[0])) > 1:
        left, right, odd = (
            slice(0, count - 1, 2),
            slice(1, count, 2),
            slice(count // 2 * 2, None),
        )
        right_wins = columns[0][right] > columns[0][left]
        columns = [
            concatenate([if_else(right_wins, column[right], column[left]), column[odd]])
            for column in columns
        ]
    return columns[-1][0]
