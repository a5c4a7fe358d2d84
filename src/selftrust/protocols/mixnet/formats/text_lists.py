"""Reads a list in any of the formats that are text, a few rows at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from selftrust.blobs import Blob
from selftrust.errors import InputError
from selftrust.groups import Elements
from selftrust.groups.field_group import FieldGroup
from selftrust.protocols.mixnet import chunks
from selftrust.protocols.mixnet.bytetree import TreeReader
from selftrust.protocols.mixnet.elgamal import PublicKey
from selftrust.protocols.mixnet.formats import decimal, trees
from selftrust.protocols.mixnet.formats.json_stream import json_values
from selftrust.protocols.mixnet.formats.layout import Layout
from selftrust.protocols.mixnet.formats.text import text_pieces, whole_lines

_OPENING = 1 << 14
"""The characters that tell a format: three of the longest numbers."""


def read_text(name: str, data: Blob, key: PublicKey, halves: int) -> Iterator[list[Elements]]:
    """The columns of each few rows, which are checked. There is at least one row."""
    values, to_tree = _values(name, data, key, halves)
    layout: Layout | None = None
    rows: list[bytes] = []
    lines: list[int] = []
    size, is_start = -1, True
    for line, value in values:
        try:
            tree = to_tree(value)
        except InputError as error:
            raise InputError(f"{name}: line {line}: {error}") from None
        if layout is None or len(tree) != size:
            layout = _layout_of(TreeReader(f"{name}: line {line}", tree), key, halves, layout)
            size = layout.size
        elif len(rows) * size >= chunks.CHUNK_BYTES // 4:
            yield layout.read(name, rows, lines, is_start=is_start)
            rows, lines, is_start = [], [], False
        rows.append(tree)
        lines.append(line)
    if layout is None:
        raise InputError(f"{name}: it has no rows")
    yield layout.read(name, rows, lines, is_start=is_start)


def _layout_of(row: TreeReader, key: PublicKey, halves: int, first: Layout | None) -> Layout:
    """That of the first row. A later row comes here only if its size differs, which is a fault."""
    found, size = Layout.detect(row, key.group, halves, key.key_width, array=False), len(row.data)
    if size != found.size:
        raise row.fault(f"the row is {'cut short' if size < found.size else 'too long'}")
    if first is not None:
        raise row.fault(
            f"the row has width {found.width}, but the first has width {first.width}; "
            "all senders must use the same width"
        )
    return found


def _values(
    name: str, data: Blob, key: PublicKey, halves: int
) -> tuple[Iterable[tuple[int, Any]], Callable[[Any], bytes]]:
    """Each row with its line, and what makes a tree of one."""
    pieces = _trimmed(text_pieces(name, data))
    text = _opening(pieces)
    if _is_seqjson(text, key.group):
        items = _unclosed(name, chain([text.replace("[", " ", 1)], pieces))
        return json_values(name, items), trees.from_json
    if re.match(r'\s*[\[{"]', text):
        if not decimal.holds(key.group, key.key_width):
            raise InputError(
                f"{name}: the json format is only for modular groups with key width 1, and the "
                f"key has width {key.key_width} in {key.group.name}"
            )
        # Read as one wide row, a list of everybody's ciphertexts would not be shuffled at all.
        if halves == 2 and re.match(r"\s*\[[^\]\n]*\n", text):
            raise InputError(
                f"{name}: a list spans several lines, but in the json format a list is one wide "
                "row; write each row on a line of its own, with no list around them"
            )
        to_tree = decimal.ciphertext_tree if halves == 2 else decimal.plaintext_tree
        return json_values(name, chain([text], pieces)), partial(to_tree, key.group)
    if halves == 1 and text:
        raise InputError(f"{name}: it holds no group elements, as raw, json and seqjson files do")
    if re.match(r"\s*[^\s0]", text):
        raise InputError(
            f"{name}: it does not start as raw, native, json or seqjson ciphertexts do; "
            "`selftrust mix encrypt` makes those from messages"
        )
    runs = whole_lines(name, chain([text], pieces))
    lines = enumerate(chain.from_iterable(run.split("\n") for run in runs), 1)
    return ((number, line) for number, line in lines if line.strip()), trees.from_hex


def _is_seqjson(text: str, group: FieldGroup) -> bool:
    if re.match(r"\s*\[\s*[\[\]]", text):
        return True
    if not re.match(r'\s*\[\s*"', text) or text.count("[") > 1:
        return False
    # One list of strings may also be a row of json plaintexts, whose numbers have no fixed length.
    numbers = text.split('"')[1:-1:2]
    return all(len(number) == 2 * group.coordinate_size for number in numbers)


def _opening(pieces: Iterator[str]) -> str:
    """Take pieces until they tell the format."""
    parts, size = [], 0
    while size < _OPENING and (piece := next(pieces, "")):
        parts.append(piece)
        size += len(piece if size else piece.lstrip())
    return "".join(parts)


def _trimmed(text: Iterable[str]) -> Iterator[str]:
    """The text without the white space at its end."""
    blanks: list[str] = []
    for piece in text:
        if kept := piece.rstrip():
            yield "".join([*blanks, kept])
            blanks.clear()
        blanks.append(piece[len(kept) :])


def _unclosed(name: str, text: Iterable[str]) -> Iterator[str]:
    """The text without the bracket that ends it. Its last piece comes only if that is there."""
    last = ""
    for piece in text:
        yield last
        last = piece
    if not last.endswith("]"):
        raise InputError(f"{name}: it is cut short: its list does not end with ]")
    yield last[:-1]
