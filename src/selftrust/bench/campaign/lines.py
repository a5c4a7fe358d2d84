"""Finds the line of a key in valid TOML, which `tomllib` does not tell."""

import tomllib
from collections.abc import Iterator
from typing import Any

Keys = tuple[str | int, ...]
"""The way from the top of a document to a value: keys of tables and places in lists."""


def line_of(text: str, keys: Keys) -> int | None:
    """The line that sets the value, or else the nearest table or list around it."""
    lines = text.split("\n")
    lengths: dict[Keys, int] = {}
    table: Keys = ()
    found, depth = None, 0
    for start, end, parsed in _statements(lines):
        is_header = lines[start].lstrip().startswith("[")
        if is_header:
            table = _enter(parsed, lengths)
        whole = table if is_header else (*table, *_chain(parsed)[0])
        shared = next(
            (n for n, (a, b) in enumerate(zip(whole, keys, strict=False)) if a != b),
            min(len(whole), len(keys)),
        )
        if shared > depth:
            found, depth = start + 1, shared
            if not is_header and shared == len(whole) < len(keys):
                found += _offset(lines[start:end], keys[shared])
    return found


def _statements(lines: list[str]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """A statement is the shortest run of lines that parses."""
    start = 0
    for end, line in enumerate(lines, 1):
        if end - start > 1 and not any(closer in line for closer in ("]", "}", '"""', "'''")):
            continue
        if (parsed := _parse(lines[start:end])) is not None:
            if parsed:
                yield start, end, parsed
            start = end


def _parse(lines: list[str]) -> dict[str, Any] | None:
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError:
        return None


def _chain(value: Any) -> tuple[Keys, Any]:
    """The parts of a dotted key, and its value."""
    keys: Keys = ()
    while isinstance(value, dict) and len(value) == 1:
        [(key, value)] = value.items()
        keys += (key,)
    return keys, value


def _enter(header: dict[str, Any], lengths: dict[Keys, int]) -> Keys:
    """The table that a header opens. `lengths` counts the tables of each [[list]] so far."""
    names, value = _chain(header)
    table: Keys = ()
    for position, name in enumerate(names, 1):
        table += (name,)
        if position == len(names) and isinstance(value, list):
            lengths[table] = lengths.get(table, 0) + 1
        if table in lengths:
            table += (lengths[table] - 1,)
    return table


def _offset(lines: list[str], index: str | int) -> int:
    """On which of a list's lines an item ends."""
    for offset in range(len(lines) if isinstance(index, int) else 0):
        _, items = _chain(_parse([*lines[: offset + 1], "]"]))
        if isinstance(items, list) and len(items) > int(index):
            return offset
    return len(lines) - 1 if isinstance(index, int) else 0
