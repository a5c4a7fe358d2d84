"""Rows that sum up the others, and would win any auction if they were taken for data."""

import re
from collections.abc import Sequence
from decimal import MAX_PREC, localcontext

from selftrust.apps.tables.columns import NumberColumn
from selftrust.apps.tables.header import has_letter
from selftrust.apps.tables.numbers import MARK_NAMES
from selftrust.apps.tables.text import quoted
from selftrust.errors import InputError

_WORDS = (
    r"(?:(?:grand |sub-? ?|sous-)?total[est]?|totaal|totaux|total général|sum|somme|i alt|razem"
    r"|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|(?:gesamt)?ergebnis|कुल|योग|итого|合计|合計)"
)
_TOTAL = re.compile(rf"{_WORDS}(?: ?\(.*\))?\s?:?", re.IGNORECASE)
_MENTION = re.compile(rf"(?<!\w){_WORDS}(?!\w)", re.IGNORECASE)
# Above the last row, these are likelier to be data.
_SUMMARY = re.compile(r"average|mean|mittelwert|durchschnitt|moyenne|.*:", re.IGNORECASE)

Columns = Sequence[list[str]]


def settle_totals(lines: list[int], columns: Columns) -> str | None:
    """Remove a last row that is provably a total, and refuse other summaries. Gives a note."""
    note = None
    if _ends_in_total(lines, columns):
        note = f"line {lines.pop()} is the total of the rows above, and is left out"
        for column in columns:
            column.pop()
    rows = {n for column in columns for n, cell in enumerate(column) if _TOTAL.fullmatch(cell)}
    summaries = [n for n in sorted(rows) if _TOTAL.fullmatch(_label(columns, n))]
    label = _label(columns, -1)
    # A label that stands above too is one of its column's values.
    if _SUMMARY.fullmatch(label) and sum(column.count(label) for column in columns) == 1:
        summaries.append(-1)
    if summaries:
        raise InputError(
            f"line {lines[summaries[0]]}: {quoted(_label(columns, summaries[0]))} seems to sum up "
            "other rows; remove the row, or if it is data, give it another name"
        )
    if not note and _MENTION.search(label):
        note = f"line {lines[-1]}: {quoted(label)} counts as data; if it is a total, remove it"
    return note


def _label(columns: Columns, row: int) -> str:
    return next((column[row] for column in columns if has_letter(column[row])), "")


def _ends_in_total(lines: Sequence[int], columns: Columns) -> bool:
    label = _label(columns, -1)
    # The sum of one row is any row that ties with it, so that takes a plain label.
    fewest = 1 if _TOTAL.fullmatch(label) else 2
    # AutoSum leaves the other cells of its row empty.
    nameless = any(not column[-1] and all(map(has_letter, column[:-1])) for column in columns)
    return (
        len(lines) > fewest
        and bool(nameless or _MENTION.search(label))
        and any(_adds_up(lines, column) for column in columns)
    )


def _adds_up(lines: Sequence[int], cells: Sequence[str]) -> bool:
    for mark in MARK_NAMES:
        try:
            *parts, total = NumberColumn("", lines, [c or "0" for c in cells]).values(mark, set)
        except InputError:
            continue
        with localcontext(prec=MAX_PREC):
            if sum(map(bool, parts)) >= min(2, len(parts)) and total == sum(parts) != 0:
                return True
    return False
