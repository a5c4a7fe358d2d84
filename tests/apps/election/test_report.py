import csv
import io
import json
from types import SimpleNamespace

import pytest

from selftrust.apps.election import page, report
from selftrust.apps.election.contest import METHODS, Contest
from selftrust.apps.election.methods import count
from selftrust.apps.election.outcome import Count, Result
from tests.bench.browser import browser, visit  # noqa: F401

NAMES = ("=1+1", "<script>alert(1)</script>", "ليلى " + "W" * 50)
ELECTION = SimpleNamespace(name="<b>Board</b>", fingerprint="ab" * 32, tally="mixed")


def result(*methods):
    contests = [Contest(m, NAMES, m, seats=2 if m == "stv" else 1) for m in methods]
    return Result(18, 1, tuple(count(c, {(0, 1): 9, (1,): 4, (2,): 5}) for c in contests))


def rows(found):
    return list(csv.DictReader(io.StringIO(report.to_csv(found).decode("utf-8-sig"))))


def test_json_is_flat_for_one_contest_and_has_exact_decimals():
    found = report.to_json(result("stv"))
    assert (found["ballots"], found["rejected"], found["quota"]) == (18, 1, 7)
    assert json.dumps(list(found["rounds"][1].values())) == "[7, 5.99998, 5]"
    assert json.dumps(found["exhausted"]) == "[0, 2e-05]"
    assert list(report.to_json(result(*METHODS))) == ["ballots", "rejected", "contests"]


def test_names_stay_text_in_the_csv():
    found = rows(result(*METHODS))
    assert {row["candidate"] for row in found} == {"", "'=1+1", *NAMES[1:]}
    assert "0.00002" in [row["votes"] for row in found]


def test_text_has_the_winner_and_the_rounds():
    lines = report.to_text(result("irv")).splitlines()
    assert "Elected: =1+1" in lines
    assert "      9        9  =1+1" in lines


def test_a_winner_without_rounds():
    only = Result(3, 0, (Count(Contest("Chair", NAMES, "irv"), 3, 0, (1,), ()),))
    assert [row["winner"] for row in rows(only)] == ["no", "yes", "no"]
    assert "ties" not in report.to_json(only)
    assert b"Only the winner was opened" in page.render(ELECTION, only)


@pytest.mark.parametrize("method", METHODS)
def test_a_winner_of_blank_ballots_comes_with_a_caution(method):
    blank = Result(2, 0, (count(Contest("Chair", NAMES, method), {(): 2}),))
    for found, cautioned in ((blank, True), (result(method), False)):
        assert ("Caution: no ballot counts for anyone" in report.to_text(found)) == cautioned
        assert (b"no ballot counts for anyone" in page.render(ELECTION, found)) == cautioned


@pytest.mark.services
def test_a_page_of_forty_candidates_stays_readable(browser, tmp_path):  # noqa: F811
    contest = Contest(ELECTION.name, [f"Name {n}" for n in range(40)], "irv")
    found = Result(40, 1, (count(contest, [(n,) for n in range(40)]),))
    (path := tmp_path / "results.html").write_bytes(page.render(ELECTION, found))
    browser.set_window_size(400, 900)
    visit(browser, path)
    text = browser.execute_script("return document.body.innerText")
    assert [n for n in range(1, 40) if f"\nRound {n}\n" in text] == [1, 35, 36, 37, 38, 39]
    assert "Ties were decided in 39 rounds" in text
    assert "Tie decided" not in text
    assert "if its voter has voted again" in text
    assert text.count(ELECTION.name) == 1
    browser.execute_script("document.querySelector('.scroll').scrollLeft = 2000")
    assert browser.find_element("css selector", "tbody th").location["x"] >= 0


@pytest.mark.services
def test_the_page_in_a_browser(browser, tmp_path):  # noqa: F811
    path = tmp_path / "results.html"
    path.write_bytes(page.render(ELECTION, result(*METHODS)))
    browser.set_window_size(400, 900)
    assert visit(browser, path) == ([], [])
    assert browser.find_element("tag name", "h1").text == ELECTION.name
    text = browser.find_element("tag name", "main").text
    assert all(each in text for each in (*NAMES, ELECTION.fingerprint))
    assert not browser.find_elements("tag name", "script")
    assert browser.find_element("css selector", "rect.elected").size["width"] > 100
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
