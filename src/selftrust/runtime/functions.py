"""Functions of secrets of any kind."""

from collections.abc import Iterable
from typing import Any

from selftrust.errors import UsageError
from selftrust.runtime.public import Public
from selftrust.runtime.secret import (
    Secret,
    as_operand,
    join,
    most_general,
    raw,
    secrets_in,
    unwrapped,
)
from selftrust.runtime.tensor import Tensor


def stack(items: Iterable[Any], axis: int = 0) -> Any:
    """Secrets and public numbers of one shape, joined along a new axis. It is local."""
    return join(list(items), axis, new_axis=True)


def concatenate(items: Iterable[Any], axis: int = 0) -> Any:
    """Arrays joined along an axis that they have. It is local."""
    return join(list(items), axis, new_axis=False)


def if_else(condition: Any, a: Any, b: Any) -> Any:
    """`a` where the condition is 1 and `b` where it is 0, without showing which.

    It takes one round and one triple an element, unless the condition or both choices are public.
    """
    chooser = as_operand(condition)
    if isinstance(chooser, Secret):
        chooser._check_condition()
    elif not set(chooser.values) <= {0, 1}:
        raise UsageError("the condition of if_else must be 0 or 1")
    if secrets_in([a, b]):
        choices, wrap = unwrapped([a, b])
    elif isinstance(chooser, Secret):
        choices, wrap = chooser._unwrapped([a, b])
    else:
        return _public_choice(condition, a, b)
    items = [chooser, *choices]
    return wrap(most_general(items)._covering(choices)(_choose(*map(raw, items))))


def _choose(condition: Tensor | Public, a: Tensor | Public, b: Tensor | Public) -> Tensor:
    if isinstance(a, Tensor):
        return (a - b) * condition + b
    if isinstance(b, Tensor):
        return (-b + a) * condition + b
    assert isinstance(condition, Tensor)
    return condition * a - condition * b + b


def _public_choice(condition: Any, a: Any, b: Any) -> Any:
    import numpy

    return numpy.where(condition, numpy.array(a, object), numpy.array(b, object)).tolist()
