"""Rows that sum up the others, and would win any auction if they were taken for data."""

import re
from collections.abc import Sequence
from fractions import Fraction

from selftrust.apps.tables.columns import NumberColumn
from selftrust.apps.tables.header import has_letter
from selftrust.apps.tables.numbers import MARK_NAMES
from selftrust.apps.tables.text import quoted
from selftrust.errors import InputError

_TOTAL = re.compile(
    r"(?:(?:grand |sub-? ?|sous-)?total[est]?|totaal|totaux|total général|sum|somme|i alt"
    r"|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|(?:gesamt)?ergebnis|कुल|योग)\s?:?",
    re.IGNORECASE,
)
# Above the last row, these are likelier to be data.
_MEAN = re.compile(r"(?:average|mean|mittelwert|durchschnitt|moyenne)\s?:?", re.IGNORECASE)


def drop_total(lines: list[int], columns: list[list[str]]) -> int | None:
    """Remove a last row that is provably a total, and give its line. Refuse any other summary."""
    last = len(lines) - 1
    labelled = {n for column in columns for n, c in enumerate(column) if _TOTAL.fullmatch(c)}
    for n in sorted(labelled | {last}):
        label = next((column[n] for column in columns if has_letter(column[n])), "")
        # A label that only repeats the one above it is a value of its column.
        if _MEAN.fullmatch(label) and any(label in column[:n] for column in columns):
            continue
        if _TOTAL.fullmatch(label) and n == last > 0 and any(_adds_up(lines, c) for c in columns):
            for column in columns:
                column.pop()
            return lines.pop()
        if _TOTAL.fullmatch(label) or (n == last and _MEAN.fullmatch(label)):
            raise InputError(
                f"line {lines[n]}: {quoted(label)} seems to sum up other rows; "
                "remove the row, or if it is data, give it another name"
            )
    return None


def _adds_up(lines: Sequence[int], cells: Sequence[str]) -> bool:
    if not cells[-1]:
        return False
    for mark in MARK_NAMES:
        try:
            *parts, total = NumberColumn("", lines, [c or "0" for c in cells]).values(mark, set)
        except InputError:
            continue
        if sum(map(Fraction, parts)) == Fraction(total):
            return True
    return False
