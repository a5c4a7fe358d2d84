"""Which columns of a spreadsheet make up which contest."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from selftrust.apps.election.files import cells, lists
from selftrust.apps.election.files.rules import broken
from selftrust.apps.election.files.sheet import Sheet
from selftrust.apps.tables.header import has_letter
from selftrust.apps.tables.text import quoted

RANKS, CANDIDATES = LAYOUTS = ("ranks", "candidates")
_GRID = re.compile(r"(.*)\[([^\[\]]+)\]")
_ODD_NUMBER = re.compile(r"[-+]?\d{1,3}(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
_PREFIXED = re.compile(r"(.+?)(?::| - | – )(.+)")


@dataclass
class Group:
    """One contest's columns: from the first rank to the last, or one for each candidate."""

    name: str
    layout: str
    columns: list[int] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)


def find_contests(sheet: Sheet, layout: str | None, notes: list[str]) -> list[Group]:
    titles = sheet.titles
    marks_in = cache(lambda row: Counter(map(cells.mark_of, sheet.rows[row].cells[1:])))
    free = [
        column
        for column, title in enumerate(titles)
        if title and not cells.is_weight(title)
        if not cells.is_detail(title) or _is_namesake(sheet, column, marks_in)
    ]
    groups = [] if layout == CANDIDATES else _numbered_ranks(sheet, free, layout)
    ranked = {column for group in groups for column in group.columns}
    rest = [n for n in free if n not in ranked]
    if layout != RANKS:
        marked = [n for n in rest if layout == CANDIDATES or _holds_marks(sheet, n)]
        if not layout:
            marked = [n for n in marked if not _is_question(sheet, n, len(marked) == 1)]
        groups += _grids(titles, marked)
        if not groups and any(any(sheet.values[n]) for n in marked):
            groups = _plain_candidates(titles, marked)
    if not groups:
        groups = _unnumbered_ranks(sheet, rest, layout, notes)
    used = {column for group in groups for column in group.columns}
    untitled = [n for n, title in enumerate(titles) if not title and n > 0]
    for column in sorted({*free, *untitled} - used):
        if not any(sheet.values[column]):
            continue
        if cells.is_bare_rank(titles[column]) and len(used) == len(groups):
            _refuse_rows_of_marks(sheet, column)
        cure = "; if it is a contest, end its title with Rank 1" if titles[column] else ""
        notes.append(f"column {column + 1} ({quoted(titles[column])}) is not counted{cure}")
    return sorted(groups, key=lambda group: min(group.columns))


def _refuse_rows_of_marks(sheet: Sheet, column: int) -> None:
    """With a row for each voter and candidate, every later choice would count as a ballot."""
    if all(cells.mark_of(cell) is not None for cell in sheet.values[column]):
        raise broken(
            sheet.line,
            f"the column {quoted(sheet.titles[column])} suggests a row for each mark; "
            "give each ballot one row, with a column for each rank or for each candidate",
        )


def _is_question(sheet: Sheet, column: int, alone: bool) -> bool:
    """Whether Yes and No are the column's candidates. As marks, they would elect its title."""
    answers = {cell.casefold() for cell in sheet.values[column] if not cells.is_nothing(cell)}
    asks = alone or sheet.titles[column].endswith(("?", "？"))
    return asks and bool(answers) and answers <= {"yes", "no", "y", "n"}


def _is_namesake(sheet: Sheet, column: int, marks_in: Callable[[int], Counter[int | None]]) -> bool:
    """Whether "Ward" or "No" heads a candidate: unlike a detail, it has marks and gaps.

    `marks_in` counts those of a row, without its first cell.
    """
    marks = {cells.mark_of(cell) for cell in sheet.values[column]}
    if sheet.titles[column].casefold() not in ("ward", "no") or None in marks:
        return False
    if cells.UNMARKED in marks and len(marks) > 1:
        return True
    # On complete rankings, a candidate's rank is one that no other column of the row has.
    return len(sheet.rows) > 1 and all(
        0 < (mark := cells.mark_of(row.cells[column]) or 0) <= len(sheet.titles)
        and marks_in(at)[mark] == (column > 0)
        for at, row in enumerate(sheet.rows)
    )


def _holds_marks(sheet: Sheet, column: int) -> bool:
    """Half is enough, so that a slip is an error with its line, and no candidate is lost."""
    counts = Counter(row.cells[column] for row in sheet.rows if row.cells[column])
    marks = sum(
        count
        for cell, count in counts.items()
        if cells.mark_of(cell) is not None or _ODD_NUMBER.fullmatch(cell)
    )
    # A slip such as "?" or "-1" may be all that a column has. Remarks and names have words.
    worded = any(sum(map(str.isalnum, cell)) > 2 or not cell.isascii() for cell in counts)
    return 2 * marks >= counts.total() or (not worded and counts.total() == 1)


def _numbered_ranks(sheet: Sheet, columns: list[int], layout: str | None) -> list[Group]:
    found: dict[str, tuple[str, dict[int, int]]] = {}
    for column in columns:
        title = sheet.titles[column]
        if not (ranked := ("", 1) if cells.is_single_choice(title) else cells.rank_title(title)):
            continue
        name, rank = ranked
        named = any(cells.mark_of(cell) is None for cell in sheet.values[column])
        if not has_letter(title) and not named and not layout and any(sheet.values[column]):
            raise broken(
                sheet.line,
                f"the column {quoted(title)} could be a rank or a candidate; "
                f"call it Rank {rank} or Candidate {rank}",
            )
        ranks = found.setdefault(name.casefold(), (name, {}))[1]
        if rank in ranks:
            raise broken(
                sheet.line,
                f"columns {ranks[rank] + 1} and {column + 1} are both rank {rank}; "
                "start each title with its contest, as in Mayor Rank 1",
            )
        ranks[rank] = column
    return [Group(name, RANKS, [ranks[n] for n in sorted(ranks)]) for name, ranks in found.values()]


def _grids(titles: list[str], columns: list[int]) -> list[Group]:
    """Contests with titles such as "Mayor [Ann]", as Google Forms writes them."""
    groups = _by_prefix(_GRID, titles, columns)
    # "Ann [Labour]" and "Bob [Green]" are not two contests.
    return groups if any(len(group.columns) > 1 for group in groups) else []


def _plain_candidates(titles: list[str], columns: list[int]) -> list[Group]:
    groups = _by_prefix(_PREFIXED, titles, columns)
    if sum(len(group.columns) for group in groups if len(group.columns) > 1) == len(columns):
        return groups
    return [Group("", CANDIDATES, columns, [titles[column] for column in columns])]


def _by_prefix(pattern: re.Pattern[str], titles: list[str], columns: list[int]) -> list[Group]:
    groups: dict[str, Group] = {}
    for column in columns:
        if match := pattern.fullmatch(titles[column]):
            group = groups.setdefault(match[1].strip(), Group(match[1].strip(), CANDIDATES))
            group.columns.append(column)
            group.candidates.append(match[2])
    return list(groups.values())


def _unnumbered_ranks(
    sheet: Sheet, columns: list[int], layout: str | None, notes: list[str]
) -> list[Group]:
    """Columns of names. Neighbours that share a name are the ranks of one contest."""
    if not columns and sheet.titles[-1].casefold() in ("votes", "ballot"):
        columns = [len(sheet.titles) - 1]
    groups: list[Group] = []
    seen: set[str] = set()
    for column in columns:
        # Neighbours that each hold whole ballots, or answer a question, are no ranks.
        whole = any(map(lists.has_arrows, sheet.values[column])) or _is_question(
            sheet, column, True
        )
        names = {cell for cell in sheet.values[column] if not cells.is_nothing(cell)}
        if not layout and not any(map(has_letter, names)):
            continue
        if not groups or not (layout or (names & seen and not whole)):
            groups.append(Group(sheet.titles[column], RANKS))
            seen = set()
        groups[-1].columns.append(column)
        seen |= set() if whole else names
    if not groups:
        raise broken(
            sheet.line,
            "no column holds votes; give a column to each rank (Rank 1, Rank 2) "
            "or to each candidate, and a row to each ballot",
        )
    for group in groups:
        if len(group.columns) > 1:
            group.name = ""
            titles = ", ".join(quoted(sheet.titles[column]) for column in group.columns)
            if not layout:
                notes.append(f"the columns {titles} are taken as ranks, best first")
        elif len(groups) > 1 and len(sheet.values[group.columns[0]]) == len(sheet.rows) > 2:
            notes.append(
                f"no two answers to {quoted(group.name)} are alike; if it is no contest, call it ID"
            )
    return groups
