"""NumPy's universal functions on secrets. `array + secret` comes this way too."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from selftrust.runtime.numpy_calls import method, run
from selftrust.runtime.secret import Secret, as_array, most_general
from selftrust.runtime.shapes import Axes


def call(ufunc: Any, how: str, inputs: Sequence[Any], options: Mapping[str, Any]) -> Any:
    name = ufunc.__name__
    if how == "__call__":
        if name in _ELEMENTWISE and not options:
            return _ELEMENTWISE[name](*inputs)
        return run(f"numpy.{name}", _ELEMENTWISE.get(name), inputs, options)
    handler = None
    if how == "reduce" and name in _REDUCTIONS:
        handler = _reduction(_REDUCTIONS[name])
    elif how == "accumulate" and name == "add":
        handler = _running_sums
    elif how == "outer" and name in _ELEMENTWISE:
        handler = _outer(_ELEMENTWISE[name])
    return run(f"numpy.{name}.{how}", handler, inputs, options)


def _binary(function: Callable[[Any, Any], Any], reflected: str) -> Callable[[Any, Any], Any]:
    def apply(left: Any, right: Any) -> Any:
        # With an array on the left, the operator itself would lead back here.
        if isinstance(left, Secret):
            return function(left, right)
        result = method(right, f"__{reflected}__")(left)
        if result is NotImplemented:
            raise TypeError(f"a {type(right).__name__} has no {function.__name__} with an array")
        return result

    return apply


def _unary(name: str) -> Callable[[Any], Any]:
    return lambda x: method(x, name)()


def _rounded(name: str, x: Any) -> Any:
    return x if x._integral else method(x, name)()


def _extreme(name: str) -> Callable[[Any, Any], Any]:
    def apply(left: Any, right: Any) -> Any:
        lead = most_general([x for x in (left, right) if isinstance(x, Secret)])
        return method(lead, name)(right if lead is left else left)

    return apply


def truth(x: Any) -> Any:
    """1 where an element is not zero."""
    x = as_array(x)
    return method(x, "_truth")() if isinstance(x, Secret) else x != 0


def _logical(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: function(truth(left), truth(right))


def _reduction(name: str) -> Callable[..., Any]:
    def apply(array: Any, axis: Axes = 0, *, keepdims: bool = False) -> Any:
        return method(array, name)(axis, keepdims=keepdims)

    return apply


def _running_sums(array: Any, axis: int = 0) -> Any:
    return array.cumsum(operator.index(axis))


def _outer(function: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    def apply(left: Any, right: Any) -> Any:
        left, right = as_array(left), as_array(right)
        return function(left.reshape(left.shape + (1,) * right.ndim), right)

    return apply


_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "add": _binary(operator.add, "radd"),
    "subtract": _binary(operator.sub, "rsub"),
    "multiply": _binary(operator.mul, "rmul"),
    "matmul": _binary(operator.matmul, "rmatmul"),
    "divide": _binary(operator.truediv, "rtruediv"),
    "floor_divide": _binary(operator.floordiv, "rfloordiv"),
    "remainder": _binary(operator.mod, "rmod"),
    "divmod": _binary(divmod, "rdivmod"),
    "power": _binary(operator.pow, "rpow"),
    "left_shift": _binary(operator.lshift, "rlshift"),
    "right_shift": _binary(operator.rshift, "rrshift"),
    "bitwise_and": _binary(operator.and_, "rand"),
    "bitwise_or": _binary(operator.or_, "ror"),
    "bitwise_xor": _binary(operator.xor, "rxor"),
    "less": _binary(operator.lt, "gt"),
    "less_equal": _binary(operator.le, "ge"),
    "greater": _binary(operator.gt, "lt"),
    "greater_equal": _binary(operator.ge, "le"),
    "equal": _binary(operator.eq, "eq"),
    "not_equal": _binary(operator.ne, "ne"),
    "maximum": _extreme("_maximum"),
    "minimum": _extreme("_minimum"),
    "logical_and": _logical(operator.and_),
    "logical_or": _logical(operator.or_),
    "logical_xor": _logical(operator.xor),
    "logical_not": lambda x: 1 - truth(x),
    "negative": operator.neg,
    "positive": operator.pos,
    "square": lambda x: x * x,
    "sign": lambda x: (x > 0) - (x < 0),
    "absolute": _unary("__abs__"),
    "invert": _unary("__invert__"),
    "sqrt": _unary("sqrt"),
    "floor": partial(_rounded, "floor"),
    "ceil": partial(_rounded, "ceil"),
    "trunc": partial(_rounded, "trunc"),
    "rint": partial(_rounded, "round"),
}
_REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "maximum": "max",
    "minimum": "min",
    "logical_and": "all",
    "logical_or": "any",
}
