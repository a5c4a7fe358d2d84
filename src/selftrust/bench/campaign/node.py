"""A value of the campaign file that knows where it stands, so that it can say what is wrong."""

import difflib
import json
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from selftrust.bench.campaign.lines import Keys, line_of
from selftrust.bench.terminal import plain
from selftrust.errors import InputError, UsageError

T = TypeVar("T")

_LONGEST_QUOTE = 60


class Mistake(InputError):
    """Its message has the place already."""


@dataclass(frozen=True)
class Node:
    value: Any
    origin: str
    """The file's name, or the flag that has given the value."""
    document: str = ""
    keys: Keys = ()

    @property
    def key(self) -> str:
        return next((key for key in reversed(self.keys) if isinstance(key, str)), "the value")

    @property
    def line(self) -> int | None:
        return line_of(self.document, self.keys)

    def mistake(self, message: str) -> Mistake:
        line = self.line
        place = self.origin if line is None else f"{self.origin}, line {line}"
        return Mistake(plain(f"{place}: {message}"))

    def must_be(self, wanted: str, choices: Collection[str] = ()) -> Mistake:
        near = nearest(self.value, choices) if isinstance(self.value, str) else None
        hint = f"; did you mean {near!r}?" if near else ""
        return self.mistake(f"{self.key} must be {wanted}, not {quote(self.value)}{hint}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this place to the errors of other checks."""
        try:
            yield
        except Mistake:
            raise
        except (InputError, UsageError) as error:
            raise self.mistake(str(error)) from None

    def _child(self, key: str | int) -> Self:
        return replace(self, value=self.value[key], keys=(*self.keys, key))

    def table(self, spelling: Callable[[str], str] = str) -> dict[str, Self]:
        """The children, by their keys as `spelling` gives them."""
        if not isinstance(self.value, dict):
            raise self.must_be("a table, as in { key = value }")
        children: dict[str, Self] = {}
        for key in self.value:
            child = self._child(key)
            if (first := children.setdefault(spelling(key), child)) is not child:
                raise child.mistake(f"{key} and {first.key} are the same key; keep one")
        return children

    def items(self) -> list[Self]:
        """The items of a list. Anything else stands for a list of one."""
        if not isinstance(self.value, list):
            return [self]
        if not self.value:
            raise self.mistake(f"{self.key} is an empty list; give it a value, or leave it out")
        return [self._child(index) for index in range(len(self.value))]

    def axis(self, read: Callable[[Self], T]) -> list[T]:
        """The items as `read` gives them, of which no two may be the same."""
        values: dict[str, T] = {}
        for item in self.items():
            value = read(item)
            if (mark := json.dumps(value, sort_keys=True)) in values:
                raise item.mistake(f"{self.key} has {quote(item.value)} twice")
            values[mark] = value
        return list(values.values())

    def text(self, *, may_be_empty: bool = False) -> str:
        if not isinstance(self.value, str):
            raise self.must_be("text in quotation marks")
        if not may_be_empty and not self.value.strip():
            raise self.mistake(f"{self.key} is empty")
        return str(self.storable())

    def whole(self, low: int, high: int) -> int:
        if type(self.value) is not int or not low <= self.value <= high:
            raise self.must_be(f"a whole number from {low} to {high}")
        return self.value

    def number(self) -> float:
        if type(self.value) not in (int, float) or not abs(self.value) <= sys.float_info.max:
            raise self.must_be("a number")
        return float(self.value)

    def storable(self) -> Any:
        """The value, which JSON and every database can hold."""
        try:
            encoded = json.dumps(self.value, allow_nan=False)
        except TypeError:
            raise self.mistake(f"{self.key} has a date or a time; put it in quotes") from None
        except ValueError:
            raise self.mistake(f"{self.key} has nan, inf or far too long a number") from None
        if "\\u0000" in encoded.replace("\\\\", ""):
            raise self.mistake(f"{self.key} has a NUL character, which cannot be stored")
        return self.value


def refuse_unknown(
    table: Mapping[str, Node], known: Collection[str], where: str, advice: Mapping[str, str] = {}
) -> None:
    """`advice` has what to say of keys that are to be expected, but are wrong here."""
    for name, node in table.items():
        if name in known:
            continue
        if name in advice:
            raise node.mistake(f"{node.key} {advice[name]}")
        raise node.mistake(f"there is no key {quote(node.key)} {where}; {suggest(name, known)}")


def nearest(name: str, known: Collection[str], cutoff: float = 0.6) -> str | None:
    folded = {each.casefold(): each for each in known}
    near = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=cutoff)
    return folded[near[0]] if near else None


def suggest(name: str, known: Collection[str]) -> str:
    near = nearest(name, known)
    return f"did you mean {near!r}?" if near else f"there are: {', '.join(known) or 'none'}"


def quote(value: Any) -> str:
    """A value for a message: short, and much as TOML writes it."""
    try:
        if isinstance(value, str | float):
            text = repr(value)
        else:
            text = json.dumps(value, ensure_ascii=False, default=str)
    except ValueError:
        return "so long a number"
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
