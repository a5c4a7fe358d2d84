"""docs/limits.md has all the figures of the code, and a capped test goes past each."""

import importlib
import re
from pathlib import Path

import pytest

from tests.limits.figures import NOT_FOR_USERS, ROWS, Derived
from tests.limits.rows import NO_REFUSAL

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/limits.md").read_text().partition("\n## Ten times")[0]
LINES = re.findall(r"^\| (.*?) \| (.*?) \| (.*) \|$", PAGE, re.M)
TABLE = [line for line in LINES if line[0] != "What"]

UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "MB": 10**6, "GB": 10**9}
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FIGURE = re.compile(rf"(?<![\w-])([0-9]+(?:,[0-9]{{3}})*)([{RAISED}]*)(?: ([KMG]i?B))?")
LIKE_A_LIMIT = re.compile("(^|_)(MAX|MOST|LIMIT|LARGEST|LONGEST|DEEPEST|HIGHEST|FARTHEST)(_|$)")


def figures_in(cell):
    plain = str.maketrans(RAISED, "0123456789")
    return [
        int(digits.replace(",", "")) ** int(power.translate(plain) or 1) * UNITS[unit]
        for digits, power, unit in FIGURE.findall(cell)
    ]


def constant(name):
    module, _, last = name.rpartition(".")
    if not name.startswith("kernel."):
        return getattr(importlib.import_module(f"selftrust.{module}"), last)
    source = ROOT.joinpath("kernel/src", *module.split(".")[1:]).with_suffix(".rs").read_text()
    number, shift = re.search(rf"const {last}: \w+ = ([\d_]+)(?: << (\d+))?;", source).groups()
    return int(number) << int(shift or 0)


def value(source):
    if isinstance(source, Derived):
        return source.rule(constant(source.name))
    if callable(source):
        return source()
    [agreed] = set(map(constant, source.split()))
    return agreed


def constants_like_limits():
    for root, prefix, suffix, definition in [
        ("src/selftrust", [], "py", r"^ *([A-Z_][A-Z0-9_, ]*)(?::[^=\n]+)? = "),
        ("kernel/src", ["kernel"], "rs", r"\bconst ([A-Z0-9_]+):"),
    ]:
        for path in (ROOT / root).rglob(f"*.{suffix}"):
            module = [*prefix, *path.relative_to(ROOT / root).with_suffix("").parts]
            names = ", ".join(re.findall(definition, path.read_text(), re.M)).split(", ")
            yield from (".".join([*module, name]) for name in filter(LIKE_A_LIMIT.search, names))


def start_of(title):
    return max((start for start in ROWS if title.startswith(start)), key=len, default=title)


def test_the_page_has_the_rows_that_are_checked():
    assert sorted(start_of(title) for title, *_ in TABLE) == sorted(ROWS)


def test_each_figure_is_that_of_the_code():
    stated = {start_of(title): figures_in(cell) for title, cell, _ in TABLE}
    assert stated == {start: list(map(value, sources)) for start, sources in ROWS.items()}


def marks_of(test):
    for mark in getattr(test, "pytestmark", ()):
        yield mark
        for case in mark.args[1] if mark.name == "parametrize" else ():
            yield from getattr(case, "marks", ())


def test_a_capped_test_goes_past_each_row():
    tested = set()
    for path in Path(__file__).parent.glob("test_*.py"):
        for name, test in vars(importlib.import_module(f"tests.limits.{path.stem}")).items():
            marks = marks_of(test) if name.startswith("test_") else ()
            tested.update(row for mark in marks if mark.name == "past" for row in mark.args)
    assert tested == set(ROWS), "give each row a test with the mark `past`; see rows.py"


def test_only_rows_that_promise_no_refusal_are_excused_from_one():
    promise = re.compile(r"[Rr]efus|Error|cheating|failed|\b4\d\d\b")
    others = {start_of(title) for title, _, effect in TABLE if not promise.search(effect)}
    assert NO_REFUSAL.keys() <= others


@pytest.fixture(scope="module")
def without_a_row():
    sources = [getattr(source, "name", source) for row in ROWS.values() for source in row]
    named = {name for source in sources if isinstance(source, str) for name in source.split()}
    return set(constants_like_limits()) - named


def test_no_limit_lacks_a_row(without_a_row):
    excused = set(" ".join(NOT_FOR_USERS.values()).split())
    missing = {name for name in without_a_row if not {name, name.split(".")[-1]} & excused}
    assert not missing, "add a row to docs/limits.md and figures.py, or a reason to NOT_FOR_USERS"


def test_no_excuse_outlives_its_constant(without_a_row):
    known = without_a_row | {name.split(".")[-1] for name in without_a_row}
    assert set(" ".join(NOT_FOR_USERS.values()).split()) - known == set()
