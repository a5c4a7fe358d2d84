"""Finding a table's separator and its header, below whatever title the file has."""

import csv
import io
import re
import statistics
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from selftrust.apps.tables.currencies import split_unit
from selftrust.apps.tables.text import quoted
from selftrust.errors import InputError

# Commas come late, as they are the likeliest to stand inside a cell.
_SEPARATORS = ";\t,|"
_DECLARATION = re.compile(r'"?sep=(?P<separator>[^\w\n"])"?[,;\t ]*\n', re.IGNORECASE)
_SAMPLE_ROWS = 200
_SAMPLE_SIZE = 1 << 20
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


class MissingColumn(InputError):
    """The header lacks the wanted column at `index`."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


class Record(NamedTuple):
    """A row of the file under one separator. It ends on line `last_line`."""

    last_line: int
    cells: list[str]
    separator: str

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def tidy(cell: str) -> str:
    """One spelling for texts that look the same: composed accents and single plain spaces."""
    return " ".join(unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).split())


def likeness(text: str) -> str:
    """The same for texts that differ only in case, in a letter's width or in a last full stop."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _key(title: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", title).casefold()).strip(" :*")


def positions(titles: Sequence[str], name: str) -> list[int]:
    """The columns of that name, or failing those, the ones that add a unit to it."""
    return _positions(titles, list(map(_key, titles)), _key(tidy(name)))


def _positions(titles: Sequence[str], keys: Sequence[str], key: str) -> list[int]:
    near = [n for n, found in enumerate(keys) if found.startswith(key)]
    return [n for n in near if keys[n] == key] or [
        n for n in near if _key(split_unit(titles[n])[0]) == key
    ]


def has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def find_header(text: str, wanted: Sequence[Sequence[str]]) -> Record:
    """The header. Each item of `wanted` lists the names that one of its columns may have."""
    declared = _DECLARATION.match(text)
    separators = declared["separator"] if declared else _SEPARATORS
    samples = [sample_rows(text, separator) for separator in separators]
    if not all(samples):
        unread = any(map(str.isalnum, text[declared.end() if declared else 0 :]))
        problem = "the first row is far too long; does it leave a quotation mark open?"
        raise InputError(problem if unread else "the file is empty")
    if not wanted:
        return _by_shape(samples)
    is_cut = len(text) > _SAMPLE_SIZE or len(samples[0]) == _SAMPLE_ROWS
    return _by_names(samples, wanted, is_cut)


def sample_rows(text: str, separator: str) -> list[Record]:
    """The first rows that are not empty."""
    skip = bool(_DECLARATION.match(text))
    lines = io.StringIO(text[:_SAMPLE_SIZE])
    if skip:
        next(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records = (Record(reader.line_num + skip, list(map(tidy, row)), separator) for row in reader)
    sample: list[Record] = []
    # Under the wrong separator, a quotation can seem to have no end.
    with suppress(csv.Error):
        sample.extend(islice((record for record in records if record.filled), _SAMPLE_ROWS))
    return sample


def _by_names(samples: list[list[Record]], wanted: Sequence[Sequence[str]], is_cut: bool) -> Record:
    wanted_keys = [[_key(tidy(name)) for name in names] for names in wanted]

    @cache
    def lacking(cells: tuple[str, ...]) -> list[Sequence[str]]:
        has = partial(_positions, cells, list(map(_key, cells)))
        pairs = zip(wanted, wanted_keys, strict=True)
        return [names for names, keys in pairs if not any(map(has, keys))]

    def missing(record: Record) -> list[Sequence[str]]:
        return lacking(tuple(record.cells))

    records = sorted((r for sample in samples for r in sample), key=lambda r: r.last_line)
    # A title may be the very word that heads a column, so rows of one cell come last.
    for record in sorted(records, key=lambda r: r.filled == 1):
        if not missing(record):
            return record
    nearest = min(records, key=lambda r: len(missing(r)))
    searched = ""
    if len(missing(nearest)) == len(wanted):
        nearest = _by_shape(samples)
        if is_cut:
            searched = f", nor in the first {_SAMPLE_ROWS} rows and {_SAMPLE_SIZE:,} characters"
    names = missing(nearest)[0]
    raise MissingColumn(
        f"line {nearest.last_line}: there is no column {either(names)} "
        f"among {listed(nearest.cells)}{searched}",
        wanted.index(names),
    )


def _by_shape(samples: list[list[Record]]) -> Record:
    """The first row that is as full as most, under the separator that best lines the rows up."""
    choices = []
    for sample in samples:
        header = _first_full(sample)
        if not any(map(has_letter, header.cells)):
            continue
        width = len(header.cells)
        fit = sum(1 if len(r.cells) == width else -1 for r in sample[sample.index(header) :])
        choices.append(((width > 1, fit), header))
    if not choices:
        line = samples[0][0].last_line
        raise InputError(f"line {line}: there is no header; add a row that names the columns")
    return max(choices, key=lambda choice: choice[0])[1]


def _first_full(sample: list[Record]) -> Record:
    usual = statistics.median_high(record.filled for record in sample)
    # Most rows may have one filled cell, as a title has: ballots with a single choice.
    if statistics.median_low(len(record.cells) for record in sample) > 1:
        usual = max(usual, 2)
    for record, below in zip(sample, [*sample[1:], sample[-1]], strict=True):
        first, *others = record.cells
        detail = record.filled == 2 and first.endswith(":") and not others[0].endswith(":")
        # A column of row numbers often has no title. One title beside it needs data right below.
        data = below.filled > 1 and not any(map(has_letter, below.cells))
        numbered = not first and (record.filled > 1 or data)
        if not detail and record.filled + numbered >= usual:
            return record
    return sample[0]


def either(names: Sequence[str]) -> str:
    *others, last = map(quoted, names)
    return f"{', '.join(others)} or {last}" if others else last


def _is_title(cell: str) -> bool:
    return has_letter(cell) and not re.search(r"\d\d", cell)


def listed(titles: Sequence[str], most: int = 12) -> str:
    """Without the numbers, which are secrets if the file has no header at all."""
    shown = [quoted(t) if _is_title(t) else "a number" for t in titles if t]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")
