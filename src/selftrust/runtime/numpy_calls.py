"""What NumPy's functions and its operators share when they are given a secret."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from selftrust.runtime.secret import Secret, as_array

_IDLE = {"out": None, "dtype": None, "where": True}
"""Arguments that ask for nothing, at these values."""
_CURES = {
    "Share": "; use SecureInt.input, which proves a range",
    "SecureInt": "; for fractions, convert it with SecureFixed(x, fraction_bits=16)",
}


def run(
    name: str, handler: Callable[..., Any] | None, args: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    """Call the stand-in for NumPy's `name`, or say why there is none for these arguments."""
    if handler is None:
        raise TypeError(
            f"{name} does not take secrets; write it with their operators and methods, "
            "or open them first with `await rt.open(...)`"
        )
    options = {key: value for key, value in options.items() if _IDLE.get(key, ...) is not value}
    if "out" in options:
        raise TypeError(
            f"{name} cannot write a secret into an array; use its result, "
            "as in `total = total + x` for `total += x`"
        )
    try:
        inspect.signature(handler).bind(*args, **options)
    except TypeError as error:
        raise TypeError(f"{name} takes other arguments with secrets: {error}") from None
    return handler(*args, **options)


def method(x: Any, name: str) -> Any:
    """A method of a secret, whose kind may lack it."""
    x = as_array(x)
    if not isinstance(x, Secret):
        raise TypeError(f"{name.strip('_')} takes a secret only as its first argument")
    if not hasattr(x, name):
        kind = type(x).__name__
        raise TypeError(f"a {kind} has no {name.strip('_')}{_CURES.get(kind, '')}")
    return getattr(x, name)
