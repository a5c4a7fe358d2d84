"""The rows below a header, column by column."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from selftrust.apps.tables.header import Record, tidy
from selftrust.errors import InputError

# Two cells that may be one number which lost its quotation marks, as in ann,1,600.
_SPLIT_THOUSANDS = re.compile(r"(?:^|\0)\D{0,4}\d{1,3}\0\d{3}(?:\.\d+)?(?:\0|$)")
_SPLIT_DECIMALS = re.compile(r"\d\0\d")
_ADVICE = "put quotation marks around a cell that holds a {}"


def read_body(text: str, header: Record) -> tuple[list[int], list[list[str]]]:
    """The first line of each row that is not empty, and the columns up to the last title."""
    width = max(n for n, title in enumerate(header.cells, 1) if title)
    titles = header.cells[:width]
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in titles]
    lengths: list[int] = []
    for line, row in read_rows(text, header):
        if len(row) > width:
            _check_surplus(line, row, header, width)
        cells = row[:width] + [""] * (width - len(row))
        # Files that were joined repeat the header, and text copied from Markdown has a fence.
        if any(cells) and cells != titles and row != ["```"]:
            lines.append(line)
            lengths.append(len(row))
            for column, cell in zip(columns, cells, strict=True):
                column.append(cell)
    if header.separator == ",":
        _check_even(lines, columns, lengths, len(header.cells))
    return lines, columns


def read_rows(text: str, header: Record) -> Iterator[tuple[int, list[str]]]:
    """Every row below the header, also the empty ones, with the line on which it starts."""
    source = islice(io.StringIO(text), header.last_line, None)
    reader = csv.reader(source, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.last_line + 1
    try:
        for row in reader:
            yield line, [cell.strip() if cell.isascii() else _unicode(cell) for cell in row]
            line = header.last_line + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {line}: a quotation mark is not closed at the end of its cell, or the cell is "
            'far too long; inside quotation marks, write one as ""'
        ) from None


def _unicode(cell: str) -> str:
    return cell.strip() if tidy(cell) else ""


def _check_surplus(line: int, row: list[str], header: Record, width: int) -> None:
    """Let empty cells pass, and remarks in a column that has no title."""
    commas = header.separator == ","
    if len(row) <= len(header.cells):
        wrong = commas and bool(_SPLIT_DECIMALS.search("\0".join(row[width - 1 : width + 1])))
    else:
        wrong = any(row[width:]) or (commas and bool(_SPLIT_THOUSANDS.search("\0".join(row))))
    if wrong:
        advice = _ADVICE.format(repr(header.separator))
        raise InputError(
            f"line {line} has more cells than the header's {width}; {advice}, "
            "or give every column a title"
        )


def _check_even(
    lines: list[int], columns: list[list[str]], lengths: list[int], header_length: int
) -> None:
    """A split number leaves no surplus where the last cells are empty or left out."""
    shortest = min((length for length in lengths if length > 1), default=0)
    if shortest == max(lengths, default=0):
        return
    for line, length, *cells in zip(lines, lengths, *columns, strict=True):
        split = _SPLIT_DECIMALS if length > header_length else _SPLIT_THOUSANDS
        if length > shortest and split.search("\0".join(cells)):
            raise InputError(
                f"line {line} has more cells than line {lines[lengths.index(shortest)]}, and two "
                f"of them may be one number; {_ADVICE.format('comma')}, or make all rows as long"
            )
