"""The interface of a secret: what `open`, `stack` and `if_else` accept."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

from selftrust.errors import UsageError
from selftrust.runtime import shapes
from selftrust.runtime.public import Public
from selftrust.runtime.shapes import Shape
from selftrust.runtime.tensor import Tensor

if TYPE_CHECKING:
    from selftrust.runtime.scheduler import Scheduler


class Secret(ABC):
    """An immutable array of secret numbers. A single number has the shape `()`.

    A kind of secret is an array of field elements together with a way to read them.
    """

    __slots__ = ("_tensor",)
    __hash__: ClassVar[None] = None  # type: ignore[assignment]
    __array_ufunc__: ClassVar[None] = None
    """NumPy leaves `array + secret` to the secret."""

    _generality: ClassVar[int]
    """Where kinds meet, the result is of the most general one."""
    _integral: ClassVar[bool] = True
    """Whether the field elements are the numbers themselves, so that kinds can be mixed as such."""
    _tensor: Tensor

    @classmethod
    def _unwrapped(cls, values: Sequence[Any]) -> tuple[list[Any], Callable[[Any], Any]]:
        """Values among which this kind leads, as integral operands, and the way back to it."""
        return [as_operand(value) for value in values], lambda result: result

    @abstractmethod
    def _like(self, tensor: Tensor) -> Self:
        """A secret of this kind whose elements are some of this one's, rearranged."""

    @classmethod
    @abstractmethod
    def _covering(cls, items: Sequence["Secret | Public"]) -> Callable[[Tensor], Self]:
        """Makes secrets of this kind, each of whose elements is an element of one of `items`."""

    @abstractmethod
    def _combination(self, tensor: Tensor, weights: Iterable[tuple[int, int]]) -> Self:
        """A secret of this kind whose elements are sums of this one's, times public integers.

        `weights` has the totals of the positive and of the negative factors in each sum.
        """

    @abstractmethod
    def _decode(self, values: list[int]) -> list[Any]:
        """The numbers that these field elements stand for."""

    @abstractmethod
    def _check_condition(self) -> None:
        """Raise if this secret cannot be the condition of `if_else`."""

    @abstractmethod
    def __mul__(self, other: Any) -> Any: ...

    def sum(self, axis: int | None = None) -> Self:
        """The sum of all elements, or the sums along an axis. It is local."""
        terms = self.size if axis is None else self.shape[shapes.as_axis(self.shape, axis)]
        return self._combination(self._tensor.sum(axis), [(terms, 0)])

    @property
    def _scheduler(self) -> "Scheduler":
        return self._tensor.scheduler

    @property
    def shape(self) -> Shape:
        return self._tensor.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a single secret has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return (self[k] for k in range(len(self)))

    def __getitem__(self, key: Any) -> Self:
        if any(isinstance(part, Secret) for part in (key if type(key) is tuple else [key])):
            raise TypeError("an index must be public; choose between secrets with if_else")
        return self._like(self._tensor.select(shapes.index(self.shape, key)))

    def __pos__(self) -> Self:
        return self

    def __pow__(self, exponent: int) -> Self:
        """A public power, by squaring: under two triples an element for each bit of it."""
        exponent = operator.index(exponent)
        if exponent < 0:
            raise UsageError("a secret can be raised only to a power of 0 or more")
        if exponent == 0:
            one = Public([1] * self.size, self.shape)
            return self._covering([one])(Tensor.constant(self._scheduler, one))
        if exponent == 1:
            return self
        half = self ** (exponent // 2)
        result: Self = half * half
        return result * self if exponent % 2 else result

    def __matmul__(self, other: Any) -> Any:
        """NumPy's matrix product. Of two secrets it takes one round and a triple a term."""
        return _matmul(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return _matmul(other, self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a secret is neither true nor false; choose with if_else(condition, a, b), "
            "or open it first with `await rt.open(...)`"
        )

    def __int__(self) -> NoReturn:
        raise TypeError("a secret is no number until it is opened; use `await rt.open(...)`")

    __float__ = __int__

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("a secret cannot be put into a NumPy array; join secrets with stack()")

    def sort(self) -> NoReturn:
        raise TypeError("secrets are immutable, so sort() cannot work in place")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of shape {self.shape}>"


def _matmul(left: Any, right: Any) -> Any:
    left, right = (x if isinstance(x, Secret) else _as_array(x) for x in (left, right))
    if not left.ndim or not right.ndim or left.shape[-1] != right.shape[-min(right.ndim, 2)]:
        raise UsageError(f"shapes {left.shape} and {right.shape} have no matrix product")
    if right.ndim == 1:
        return (left * right).sum(-1)
    if left.ndim == 1:
        return (left[:, None] * right).sum(-2)
    return (left[..., None] * right[..., None, :, :]).sum(-2)


def _as_array(value: Any) -> Any:
    import numpy

    public = Public.of(value)
    return numpy.array(public.values, dtype=object).reshape(public.shape)


def as_operand(value: Any) -> Secret | Public:
    """A secret or public array from what a program passes, which may be a list of secrets."""
    if isinstance(value, Secret | Public):
        return value
    if isinstance(value, list | tuple) and secrets_in(value):
        return join(value, axis=0, new_axis=True)
    return Public.of(value)


def secrets_in(values: Iterable[Any]) -> list[Secret]:
    """The secrets among the values, and in lists among them."""
    found = []
    for value in values:
        if isinstance(value, list | tuple):
            found += secrets_in(value)
        elif type(value) is not int and isinstance(value, Secret):
            found.append(value)
    return found


def unwrapped(values: Sequence[Any]) -> tuple[list[Secret | Public], Callable[[Any], Any]]:
    """What a program passes, as integral operands in one unit, and the way back to its kind.

    Anything that only adds, chooses or moves elements can work on the operands.
    """
    return most_general(secrets_in(values))._unwrapped(values)


def most_general(items: Sequence[Secret | Public]) -> Secret:
    """A secret among `items` that has the kind of their combination."""
    secrets = [item for item in items if isinstance(item, Secret)]
    if not secrets:
        raise UsageError("at least one of the values must be a secret")
    return max(secrets, key=lambda secret: secret._generality)


def raw(item: Secret | Public) -> Tensor | Public:
    """The field elements of an operand of integer arithmetic."""
    if not isinstance(item, Secret):
        return item
    if not item._integral:
        raise TypeError(
            "a SecureFixed cannot stand for a Share or an integer here; "
            "take x.floor() or round(x) first"
        )
    return item._tensor


def join(values: Sequence[Any], axis: int, new_axis: bool) -> Secret:
    """The values as one array, joined along an axis that they have or along a new one."""
    items, wrap = unwrapped(values)
    lead = most_general(items)
    sizes = [item.shape for item in items]
    if new_axis:
        axis = shapes.as_axis((1, *sizes[0]), axis)
        if len(set(sizes)) > 1:
            raise UsageError(f"cannot stack shapes {' and '.join(map(str, dict.fromkeys(sizes)))}")
        sizes = [(*shape[:axis], 1, *shape[axis:]) for shape in sizes]
    selection = shapes.joined(sizes, axis)
    flat = Tensor.end_to_end(lead._scheduler, [raw(item) for item in items])
    joined: Secret = wrap(lead._covering(items)(flat.select(selection)))
    return joined
