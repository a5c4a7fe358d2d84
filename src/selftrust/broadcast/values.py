"""The encoding of what a program broadcasts: bytes, or a value that JSON can hold."""

import json
import math
import operator
from collections.abc import Iterable
from typing import Any

from selftrust.broadcast.crusader import MAX_BROADCAST
from selftrust.errors import InputError, UsageError

MAX_NESTING = 100
MAX_JSON = 4 * 2**20
"""Less than for bytes, since a decoded value can take thirty times the room."""
_BYTES, _JSON = b"b", b"j"
_TOO_LONG = f"as JSON it is longer than {MAX_JSON >> 20} MiB; send bytes"


def encode_value(value: object) -> bytes:
    if isinstance(value, bytes | bytearray | memoryview):
        if memoryview(value).nbytes >= MAX_BROADCAST:
            raise UsageError(f"a broadcast must be shorter than {MAX_BROADCAST >> 20} MiB")
        return _BYTES + value
    try:
        _check_structure(value)
        text = json.dumps(value, allow_nan=False, default=_plain, separators=(",", ":")).encode()
        _parse(text)  # What a receiver refuses, it takes for cheating.
    except (TypeError, ValueError) as error:
        raise UsageError(f"a broadcast takes bytes or a JSON-like value: {error}") from None
    return _JSON + text


def decode_value(data: bytes) -> Any:
    kind, content = data[:1], data[1:]
    if kind == _BYTES:
        return content
    try:
        if kind != _JSON:
            raise ValueError("unknown kind")
        return _parse(content)
    except (ValueError, RecursionError):
        raise InputError("its broadcast is neither bytes nor a JSON value within limits") from None


def _parse(text: bytes) -> Any:
    if len(text) > MAX_JSON:
        raise ValueError(_TOO_LONG)
    value = json.loads(text.decode("ascii"))
    _check_structure(value)
    return value


def _check_structure(value: object, depth: int = 0, room: int = MAX_JSON) -> int:
    """Refuse what JSON would silently change, and nesting that only some Pythons could read.

    It gives the most that can be left of `room` bytes. A value that holds one list many times is
    small in memory and vast as text, so its length is bounded before any of it is written.
    """
    if depth > MAX_NESTING:
        raise ValueError(f"it is nested more than {MAX_NESTING} deep")
    items: Iterable[object] = ()
    if isinstance(value, int):
        room -= value.bit_length() // 4
    elif isinstance(value, str):
        room -= len(value)
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError("a number is not finite")
    elif isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise ValueError("the keys of a dict must be strings")
        items, room = value.values(), room - len(value) - sum(map(len, value))
    elif isinstance(value, list | tuple):
        items, room = value, room - len(value)
    else:
        room -= math.prod(getattr(value, "shape", ()))
    if room < 0:
        raise ValueError(_TOO_LONG)
    for item in items:
        room = _check_structure(item, depth + 1, room)
    return room


def _plain(value: Any) -> object:
    """A NumPy number or array as Python's own."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__index__"):
        return operator.index(value)
    raise TypeError(f"a {type(value).__name__} is neither")
