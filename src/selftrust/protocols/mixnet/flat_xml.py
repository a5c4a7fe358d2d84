"""The XML of a protocol info file: <protocol> holds texts, and <party> blocks that hold texts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn
from xml.parsers import expat

from selftrust.errors import InputError

_ROOT, _PARTY = "protocol", "party"
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


def dump(texts: Mapping[str, str], parties: Sequence[Mapping[str, str]]) -> bytes:
    def elements(block: Mapping[str, str], indent: str) -> Iterator[str]:
        return (f"{indent}<{tag}>{text.translate(_ESCAPES)}</{tag}>" for tag, text in block.items())

    lines = [f"<{_ROOT}>", *elements(texts, "  ")]
    for party in parties:
        lines += [f"  <{_PARTY}>", *elements(party, "    "), f"  </{_PARTY}>"]
    return "\n".join([*lines, f"</{_ROOT}>", ""]).encode()


def parse(data: bytes) -> tuple[dict[str, str], int]:
    """The texts outside the parties' blocks, untrimmed, and the number of those blocks."""
    document = _Document()
    try:
        document.parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(f"it is not well-formed XML in UTF-8 or UTF-16: {error}") from None
    except (LookupError, ValueError):
        raise InputError("it declares an encoding that cannot be read; use UTF-8") from None
    return {tag: "".join(parts) for tag, parts in document.texts.items()}, document.parties


class _Document:
    def __init__(self) -> None:
        self.texts: dict[str, list[str]] = {}
        self.parties = 0
        self._block = self.texts
        self._path: list[str] = []
        self.parser = expat.ParserCreate()
        # Only a DTD can declare an entity, so none is ever expanded or fetched.
        self.parser.StartDoctypeDeclHandler = lambda *_: self._refuse("a DTD is not allowed")
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text

    def _start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if attributes:
            self._refuse("attributes are not allowed")
        if not self._path:
            if tag != _ROOT:
                self._refuse(f"a protocol info file starts with <{_ROOT}>")
        elif (*self._path, tag) == (_ROOT, _PARTY):
            self._block = {}
            self.parties += 1
        elif not self._in_block():
            self._refuse(f"the element {tag[:40]!a} stands where text should")
        elif tag in self._block:
            self._refuse(f"the element {tag[:40]!a} comes twice")
        else:
            self._block[tag] = []
        self._path.append(tag)

    def _end(self, _: str) -> None:
        self._path.pop()
        if self._path == [_ROOT]:
            self._block = self.texts

    def _text(self, text: str) -> None:
        if not self._in_block():
            self._block[self._path[-1]].append(text)
        elif text.strip():
            self._refuse("there is text between the elements")

    def _in_block(self) -> bool:
        return self._path in ([_ROOT], [_ROOT, _PARTY])

    def _refuse(self, problem: str) -> NoReturn:
        raise InputError(f"line {self.parser.CurrentLineNumber}: {problem}")
