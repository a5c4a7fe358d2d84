"""Lists of ciphertexts and of plaintexts. They do not name their group, so reading takes a key."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from selftrust.errors import InputError
from selftrust.groups import Elements
from selftrust.groups.field_group import FieldGroup
from selftrust.protocols.mixnet.bytetree import TreeReader
from selftrust.protocols.mixnet.elgamal import Ciphertexts, Plaintexts, PublicKey, require
from selftrust.protocols.mixnet.formats import decimal, trees
from selftrust.protocols.mixnet.formats.files import StrPath, decode_text, read_file
from selftrust.protocols.mixnet.formats.layout import Layout
from selftrust.protocols.mixnet.formats.names import check_format, is_key, is_raw
from selftrust.protocols.mixnet.messages import decode_messages, message_lines

List = TypeVar("List", Ciphertexts, Plaintexts)


def dump_ciphertexts(ciphertexts: Ciphertexts, format: str = "native") -> bytes:
    """The content of a file in one of `FORMATS`."""
    require(ciphertexts, Ciphertexts)
    group, key_width = ciphertexts.alpha.group, ciphertexts.alpha.key_width
    check_format(format, group, key_width)
    if format == "raw":
        return ciphertexts.to_bytes()
    if format.startswith("json"):
        return decimal.ciphertext_lines(ciphertexts)
    layout = Layout(group, 2, ciphertexts.width, key_width)
    if format == "seqjson":
        return _json_list(layout, ciphertexts.columns, "\n ,\n")
    return (layout.write(ciphertexts.columns).hex("\n", layout.size) + "\n").encode()


def dump_plaintexts(plaintexts: Plaintexts, format: str = "native") -> bytes:
    """The content of a file in one of `FORMATS`: raw, json and seqjson hold the group elements,
    and the others the messages."""
    require(plaintexts, Plaintexts)
    group, key_width = plaintexts.group, plaintexts.key_width
    check_format(format, group, key_width)
    if format == "raw":
        return plaintexts.to_bytes()
    if format == "json":
        return decimal.plaintext_lines(plaintexts)
    if format == "seqjson":
        # Verificatum writes no commas here.
        return _json_list(Layout(group, 1, plaintexts.width, key_width), plaintexts.columns, "\n")
    return message_lines(decode_messages(plaintexts))


def _json_list(layout: Layout, columns: Sequence[Elements], separator: str) -> bytes:
    reader = TreeReader("rows", layout.write(columns))
    rows = separator.join([trees.to_json(reader, "  ") for _ in range(len(columns[0]))])
    return f"[\n{rows}\n]".encode()


def load_ciphertexts(path: StrPath, key: PublicKey) -> Ciphertexts:
    """From a file in any of `FORMATS`, of any width. Each element is checked to be a member."""
    return parse_ciphertexts(read_file(path), key, str(path))


def parse_ciphertexts(data: bytes, key: PublicKey, name: str = "the list") -> Ciphertexts:
    """As `load_ciphertexts`, from bytes. An error begins with `name`."""
    _check_arguments(name, data, key)
    if is_raw(data):
        return _read_raw(Ciphertexts, name, data, key, 2)
    columns = _read_text(name, decode_text(name, data), key, 2)
    half = len(columns) // 2
    alpha = Plaintexts(key.group, tuple(columns[:half]), key.key_width)
    return Ciphertexts(alpha, alpha.with_columns(columns[half:]))


def load_plaintexts(path: StrPath, key: PublicKey) -> Plaintexts:
    """From a file in a format that holds group elements: raw, json or seqjson."""
    name, data = str(path), read_file(path)
    _check_arguments(name, data, key)
    if is_raw(data):
        return _read_raw(Plaintexts, name, data, key, 1)
    columns = _read_text(name, decode_text(name, data), key, 1)
    return Plaintexts(key.group, tuple(columns), key.key_width)


def _check_arguments(name: str, data: bytes, key: PublicKey) -> None:
    require(key, PublicKey)
    if is_key(data):
        raise InputError(f"{name}: it holds a public key, where a list is needed")


def _read_raw(kind: type[List], name: str, data: bytes, key: PublicKey, halves: int) -> List:
    layout = Layout.detect(TreeReader(name, data), key.group, halves, key.key_width, array=True)
    reader = TreeReader(name, data)
    try:
        rows = kind.read(reader, key.group, layout.width, key.key_width, None)
    except InputError as error:
        if "cut short" in str(error):
            raise
        raise InputError(
            f"{error}; it is damaged, or for another group than {key.group.name}"
        ) from None
    reader.end()
    return rows


def _read_text(name: str, text: str, key: PublicKey, halves: int) -> list[Elements]:
    values, to_tree = _values(name, text, key, halves)
    layout: Layout | None = None
    rows, lines, size = [], [], None
    for line, value in values:
        try:
            tree = to_tree(value)
        except InputError as error:
            raise InputError(f"{name}: line {line}: {error}") from None
        if len(tree) != size:
            reader = TreeReader(f"{name}: line {line}", tree)
            found = Layout.detect(reader, key.group, halves, key.key_width, array=False)
            if len(tree) != found.size:
                raise reader.fault(
                    f"the row is {'cut short' if len(tree) < found.size else 'too long'}"
                )
            if layout is not None:
                raise reader.fault(
                    f"the row has width {found.width}, but the first has width {layout.width}; "
                    "all senders must use the same width"
                )
            layout, size = found, found.size
        rows.append(tree)
        lines.append(line)
    if layout is None:
        raise InputError(f"{name}: it has no rows")
    return layout.read(name, rows, lines)


def _values(
    name: str, text: str, key: PublicKey, halves: int
) -> tuple[Iterable[tuple[int, Any]], Callable[[Any], bytes]]:
    """Each row with its line, and what makes a tree of one."""
    text = text.rstrip()
    if _is_seqjson(text, key.group):
        if not text.endswith("]"):
            raise InputError(f"{name}: it is cut short: its list does not end with ]")
        return trees.json_values(name, text[:-1], text.index("[") + 1), trees.from_json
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
        return trees.json_values(name, text), partial(to_tree, key.group)
    if halves == 1 and text:
        raise InputError(f"{name}: it holds no group elements, as raw, json and seqjson files do")
    if re.match(r"\s*[^\s0]", text):
        raise InputError(
            f"{name}: it does not start as raw, native, json or seqjson ciphertexts do"
        )
    lines = enumerate(text.split("\n"), 1)
    return ((number, line) for number, line in lines if line.strip()), trees.from_hex


def _is_seqjson(text: str, group: FieldGroup) -> bool:
    if re.match(r"\s*\[\s*[\[\]]", text):
        return True
    if not re.match(r'\s*\[\s*"', text) or text.count("[") > 1:
        return False
    # One list of strings may also be a row of json plaintexts, whose numbers have no fixed length.
    return all(len(number) == 2 * group.coordinate_size for number in text.split('"')[1::2])
