"""What the algorithms on integers need to know of an operand, be it secret or public."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from selftrust.errors import BoundError
from selftrust.protocols.integers import bounds
from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.integers.masking import widest
from selftrust.runtime import Secret, Share
from selftrust.runtime.public import Public
from selftrust.runtime.secret import as_operand, raw
from selftrust.runtime.shapes import Shape
from selftrust.runtime.tensor import Tensor

if TYPE_CHECKING:
    from selftrust.protocols.integers.secure_int import SecureInt


def as_ranged(value: Any, verb: str) -> Any:
    """`value` as an operand that has bounds. `verb` is what an error says that it cannot do."""
    if isinstance(operand := as_operand(value), Share):
        raise TypeError(f"a Share has no range, so it cannot {verb}; use SecureInt.input")
    return operand


def as_integers(like: "SecureInt", value: Any, verb: str) -> "SecureInt | Public":
    operand = as_ranged(value, verb)
    if isinstance(operand, Public | type(like)):
        return operand
    raise TypeError(f"a {type(operand).__name__} cannot {verb}; round it to an integer first")


def as_secret(like: "SecureInt", value: Any, verb: str) -> "SecureInt":
    operand = as_integers(like, value, verb)
    return constant(like, operand, operand.shape) if isinstance(operand, Public) else operand


def bounds_of(operand: Secret | Public) -> Bounds:
    if isinstance(operand, Public):
        return bounds.covering(operand.values)
    return cast("SecureInt", operand).bounds


def constant(like: "SecureInt", public: Public, shape: Shape) -> "SecureInt":
    """Public numbers, broadcast to `shape`, as a secret of the runtime that `like` is of."""
    tensor = Tensor.constant(like._scheduler, public).broadcast_to(shape)
    return like._of(tensor, bounds_of(public))


def check_width(x: "SecureInt", role: str, spare: int = 0) -> None:
    """Raise unless `x`, with `spare` more bits, can be opened under a mask."""
    needed, limit = bounds.width(x.bounds), widest(x._scheduler.group) - 1 - spare
    if needed > limit:
        raise BoundError(
            f"{role} could have {needed} bits, and the most is {limit}; "
            "declare fewer bits, or clip(low, high) before multiplying"
        )


def product(x: "SecureInt", y: Secret | Public, known: Bounds) -> "SecureInt":
    """x·y where the factors depend on each other, so that it is known to lie in less."""
    interval = bounds.fitting(bounds.common(bounds.of_product(x.bounds, bounds_of(y)), known))
    return x._of(x._tensor * raw(y), interval)


def each(public: Public, function: Callable[[int], int]) -> Public:
    return Public([function(value) for value in public.values], public.shape)
