"""tools/scaling.py still runs, and the page has its rows. No time is judged."""

import re

import pytest

from tests.limits.test_page import ROOT
from tools.scaling_cases import CASES


def test_the_page_has_a_row_for_each_case():
    page = (ROOT / "docs/limits.md").read_text().partition("\n## Ten times")[2]
    rows = re.findall(r"^\| (.*?) \| (.*?) \| ([\d,]+) \|", page, re.M)
    assert rows == [(case.work, case.grows, f"{case.size:,}") for case in CASES]


@pytest.mark.services
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.work}: {case.grows}")
def test_a_case_runs_twice_on_one_input(case):
    work = case.prepare(6)
    assert work()
    assert work()
