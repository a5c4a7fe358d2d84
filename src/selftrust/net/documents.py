"""Small, versioned TOML files, read in whatever encoding an editor has left them."""

import base64
import codecs
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import tomli_w

from selftrust.blobs.reading import HOLE
from selftrust.disk import StrPath
from selftrust.errors import InputError, UsageError

Table = Mapping[str, Any]

_LARGEST_FILE = 1 << 20
_CHUNK = 1 << 21
# The mark of UTF-32 begins with that of UTF-16, so it comes first.
_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
# What mail programs and word processors do to a card that is pasted into them.
_TYPOGRAPHY = {"\u00a0": "a no-break space"} | dict.fromkeys("“”„", "a curly quotation mark")
_DEEPEST, _MOST_BITS = 64, 14_000
_KEY_PART = r"""[ \t]*(?:[\w-]+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*')[ \t]*\."""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}){{{_DEEPEST}}}", re.MULTILINE)


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a file's name, or a place in it, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def read_text(path: StrPath, limit: int = _LARGEST_FILE) -> str:
    """A small text file's contents, with no byte-order mark and with \\n for every line end."""
    try:
        with open(path, "rb") as file, located(path):
            return decode_text(b"".join(_chunks(file, limit)))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _chunks(file: BinaryIO, limit: int) -> Iterator[bytes]:
    """One read of `limit` bytes would take all that memory, however short the file is."""
    too_large = f"the file is far too large, at over {limit:,} bytes; is it the right one?"
    if os.fstat(file.fileno()).st_size > limit:
        raise InputError(too_large)
    start = 0
    while chunk := file.read(_CHUNK):
        if start + len(chunk) > limit:
            raise InputError(too_large)
        if (hole := chunk.find(HOLE)) >= 0:
            raise InputError(f"it is blank from byte {start + hole:,} on; is it the right file?")
        start += len(chunk)
        yield chunk


def encoding_of(start: bytes) -> str:
    """That of a text which begins so. It decodes a byte-order mark as a character."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if start.startswith(mark)), None)
    if encoding is None and 0 in start[:2]:
        encoding = "utf-16-be" if start[0] == 0 else "utf-16-le"
    return encoding or "utf-8"


def decode_text(data: bytes) -> str:
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not Unicode text; save the file as UTF-8") from None
    return re.sub("\r+\n?", "\n", text.lstrip("\ufeff"))


def parse_toml(text: str, most_bits: float = _MOST_BITS) -> dict[str, Any]:
    """As `tomllib.loads`, with a `ValueError` for what no error message could quote.

    A key of many parts is refused first, since the parser's cost grows with their square.
    """
    too_deep = ValueError("a value is too long or too deeply nested")
    if _LONG_KEY.search(text):
        raise too_deep
    table = tomllib.loads(text)
    level: list[Any] = [table]
    for _ in range(_DEEPEST):
        if any(type(value) is int and value.bit_length() > most_bits for value in level):
            break
        nests = (value for value in level if isinstance(value, dict | list))
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
        if not level:
            return table
    raise too_deep


def write_new(path: Path, text: str, mode: int) -> None:
    """Create a file that has `mode` from its first moment. Nothing is ever overwritten."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    except OSError as error:
        raise UsageError(f"cannot create {path}: {error.strerror}") from None
    try:
        with open(descriptor, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(descriptor)
    except OSError as error:
        path.unlink()
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


@dataclass(frozen=True)
class Format:
    """A kind of file. Its documents begin with `format` and `version`."""

    name: str
    version: int
    secret: bool = False
    """Whether errors must quote nothing from the file."""
    cure: str = ""
    """Where to find such a file, for someone who has given one of another kind."""

    @property
    def head(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    def dumps(self, table: Table) -> str:
        return tomli_w.dumps({**self.head, **table})

    def loads(self, text: str, keys: Collection[str]) -> Table:
        """A document's table, which has no keys but `keys`."""
        table = self.parse(text)
        self.check(table.pop("format", None), table.pop("version", None))
        if self.secret and not table.keys() <= set(keys):
            raise InputError(f"there is a key other than {', '.join(keys)}")
        refuse_other_keys(table, keys)
        return table

    def check(self, name: object, version: object) -> None:
        """Refuse another format, and a version that cannot be read."""
        if name != self.name:
            if isinstance(name, str) and re.fullmatch("selftrust-[a-z]{1,20}", name):
                problem = f"this is a {name} file, where a {self.name} file is needed"
                raise InputError(f"{problem}; {self.cure}" if self.cure else problem)
            raise InputError(f'this is not a {self.name} file: it lacks format = "{self.name}"')
        if type(version) is not int or version < 1:
            raise InputError("version must be a positive whole number")
        if version > self.version:
            raise InputError(
                f"this is version {version} of {self.name}, and this selftrust reads only up to "
                f"version {self.version}; upgrade selftrust"
            )

    def refuse_later(self, table: object) -> None:
        """For parsed JSON, whose other faults are for its reader to name."""
        match table:
            case {"format": self.name, "version": int(version)} if version > self.version:
                self.check(self.name, version)

    def labels(self, path: StrPath) -> bool:
        """Whether a file says that it has this format, whatever else is wrong with it."""
        try:
            return self.parse(read_text(path)).get("format") == self.name
        except InputError:
            return False

    def parse(self, text: str, most_bits: float = _MOST_BITS) -> dict[str, Any]:
        try:
            return parse_toml(text, most_bits)
        except tomllib.TOMLDecodeError as error:
            raise InputError(self._explain(text, str(error))) from None
        except (RecursionError, ValueError):
            raise InputError("not valid TOML: a value is too long or too deeply nested") from None

    def _explain(self, text: str, complaint: str) -> str:
        place = re.search(r"\(at line (\d+), column (\d+)\)$", complaint)
        if place is None:
            return "not valid TOML" if self.secret else f"not valid TOML: {complaint}"
        line, column = map(int, place.groups())
        culprit = text.split("\n")[line - 1][column - 1 : column]
        if culprit in _TYPOGRAPHY:
            return f"line {line} has {_TYPOGRAPHY[culprit]}; type a plain one in its place"
        return f"not valid TOML {place[0]}" if self.secret else f"not valid TOML: {complaint}"


def refuse_other_keys(table: Table, keys: Collection[str]) -> None:
    for key in table:
        if key not in keys:
            raise InputError(f"there is no key {key!r}; the keys are {', '.join(keys)}")


def text_field(table: Table, key: str) -> str:
    if key not in table:
        raise InputError(f"{key} is missing")
    value = table[key]
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotation marks")
    return value


def base64_field(table: Table, key: str) -> bytes:
    try:
        return base64.b64decode("".join(text_field(table, key).split()), validate=True)
    except ValueError:
        raise InputError(f"{key} is damaged: it is not base64") from None
