"""Byte trees as text: in hex, or in JSON, where a leaf is a string of hex and a node is a list."""

import json
import re
from collections.abc import Iterator

from selftrust.errors import InputError
from selftrust.protocols.mixnet import bytetree
from selftrust.protocols.mixnet.bytetree import TreeReader

DEEPEST = 8
"""No key, row or list is nested more deeply."""

_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,?\s*")


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    # Readers that differ on which of two values counts would mix different lists.
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same name twice")
    return members


# Integers stay text, since Python refuses to convert those of more than 4,300 digits.
_DECODER = json.JSONDecoder(parse_int=str, object_pairs_hook=_unique)


def from_hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        if stray := re.search(r"[^0-9a-fA-F \t\n]", text):
            raise InputError(f"{stray[0]!a} is not a hex digit") from None
        raise InputError("a hex digit is missing") from None


def json_values(name: str, text: str, start: int = 0) -> Iterator[tuple[int, object]]:
    """The values from `start` on, with or without commas between them, and each one's line."""
    line, counted, position = 1, 0, _skip(_SPACE, text, start)
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            problem = "it is cut short" if error.pos >= len(text.rstrip()) else "it is not JSON"
            raise InputError(
                f"{name}: line {error.lineno}, column {error.colno}: {problem}"
            ) from None
        except RecursionError:
            raise InputError(f"{name}: line {line}: it is nested too deeply") from None
        except ValueError as error:
            raise InputError(f"{name}: line {line}: {error}") from None
        yield line, value
        position = _skip(_COMMA, text, position)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def from_json(value: object, depth: int = 0) -> bytes:
    if isinstance(value, str):
        return bytetree.leaf(from_hex(value))
    if not isinstance(value, list):
        raise InputError("a tree may hold only lists and strings of hex")
    if depth == DEEPEST:
        raise InputError("it is nested too deeply")
    return bytetree.node(*[from_json(child, depth + 1) for child in value])


def to_json(reader: TreeReader, indent: str = "") -> str:
    """The reader's next tree, laid out as Verificatum does it."""
    if reader.at_leaf():
        return f'{indent}"{reader.leaf().hex()}"'
    children = ",\n".join([to_json(reader, indent + "  ") for _ in range(reader.node())])
    return f"{indent}[\n{children}\n{indent}]"
