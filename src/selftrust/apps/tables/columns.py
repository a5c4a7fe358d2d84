"""A column of numbers, which has one decimal mark and one currency."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from selftrust.apps.tables.currencies import currencies, split_unit
from selftrust.apps.tables.numbers import (
    MARK_NAMES,
    Number,
    ambiguity,
    not_written_with,
    other_mark,
    parse_number,
)
from selftrust.apps.tables.text import quoted
from selftrust.errors import InputError

# Most cells are of this form. Nothing is kept for them, so that a million rows stay cheap.
_PLAIN = re.compile(
    r"-?(?:(?P<ambiguous>[1-9][0-9]{0,2}[.,][0-9]{3})|[0-9]{1,40}(?:(?P<mark>[.,])[0-9]{1,40})?)"
)
_could_be_a_date = re.compile(r"(?:0?[1-9]|[1-3]\d)[.,](?:\d{1,2}|(?:19|20)\d\d)\.?").fullmatch


class NumberColumn:
    """Messages name the line and the column, and leave the file to the caller."""

    def __init__(self, title: str, lines: Sequence[int], cells: Sequence[str]) -> None:
        self._title, self._lines, self._cells = title, lines, cells
        self._parsed: dict[str, Number] = {}
        self._witnesses: dict[str, str] = {}
        """For each decimal mark, the first cell that allows no other."""
        self._doubtful: list[str] = []
        for cell in cells:
            if plain := _PLAIN.fullmatch(cell):
                if plain["mark"]:
                    self._witnesses.setdefault(plain["mark"], cell)
                elif plain["ambiguous"]:
                    self._doubtful.append(cell)
            elif cell not in self._parsed:
                try:
                    number = self._parsed[cell] = parse_number(cell)
                except InputError as error:
                    raise self._fault(cell, str(error)) from None
                if len(number.readings) == 1:
                    self._witnesses.setdefault(next(iter(number.readings)), cell)
                elif number.ambiguous:
                    self._doubtful.append(cell)
        self._check_currency()

    def values(self, mark: str | None, neighbours: Callable[[], set[str]]) -> list[Decimal]:
        """`neighbours` gives the decimal marks that the table's other columns show."""
        mark = mark or self._settle(neighbours)
        if cell := self._witnesses.get(other_mark(mark)):
            raise self._fault(cell, not_written_with(mark))
        return [self._value(cell, mark) for cell in self._cells]

    def _value(self, cell: str, mark: str) -> Decimal:
        if cell in self._parsed:
            return self._parsed[cell].readings[mark]
        return Decimal(cell.replace(other_mark(mark), "").replace(mark, "."))

    def marks(self) -> set[str]:
        """The decimal marks that it shows, unless it may hold days of a month or the like."""
        if all(_could_be_a_date(cell) or cell.isdecimal() for cell in self._cells):
            return set()
        return set(self._witnesses)

    def _settle(self, neighbours: Callable[[], set[str]]) -> str:
        if len(self._witnesses) == 2:
            (mark, first), (other, second) = self._witnesses.items()
            raise self._fault(
                second,
                f"this number is written for a decimal {MARK_NAMES[other]}, but the one on "
                f"line {self._line(first)} for a decimal {MARK_NAMES[mark]}; write them all alike",
            )
        if self._witnesses:
            return next(iter(self._witnesses))
        if not (doubtful := self._doubtful):
            return "."
        # Other columns can show that a mark separates thousands, but not that it is the decimal
        # mark: a German spreadsheet keeps an imported "0.25" as text, and writes 1.600 beside it.
        if len(marks := neighbours()) == 1:
            [mark] = marks
            if all(_is_whole(self._value(cell, mark)) for cell in doubtful):
                return mark
        mark, problem = ambiguity(parse_number(doubtful[0]))
        raise self._fault(
            doubtful[0],
            f"{problem}, and no other row settles it; give --decimal "
            f"{MARK_NAMES[other_mark(mark)]} for the first, "
            f"or --decimal {MARK_NAMES[mark]} for the second",
        )

    def _check_currency(self) -> None:
        unit = split_unit(self._title)[1]
        possible, first = currencies(unit), None
        for cell, number in self._parsed.items():
            if not (meant := currencies(number.currency)):
                continue
            if possible and not possible & meant:
                other = "the header" if first is None else f"line {self._line(first)}"
                problem = f"this is in another currency than {other}"
                raise self._fault(cell, f"{problem}; convert all amounts to one")
            if not possible or not possible <= meant:
                possible, first = (possible or meant) & meant, cell

    def _line(self, cell: str) -> int:
        return self._lines[self._cells.index(cell)]

    def _fault(self, cell: str, problem: str) -> InputError:
        return InputError(f"line {self._line(cell)}, column {quoted(self._title)}: {problem}")


def _is_whole(value: Decimal) -> bool:
    """Whether it was written with no decimals, so that 1.000 is not."""
    return value.as_tuple().exponent == 0


def shown_marks(lines: Sequence[int], columns: Iterable[Sequence[str]]) -> set[str]:
    """The decimal marks of those columns that hold nothing but numbers."""
    marks: set[str] = set()
    for cells in columns:
        try:
            marks |= NumberColumn("", lines, cells).marks()
        except InputError:
            continue
    return marks
