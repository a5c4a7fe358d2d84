import re
from collections import Counter
from fractions import Fraction

import pytest

from selftrust.apps import read_ballots
from selftrust.apps.election.contest import METHODS, Contest
from selftrust.apps.election.methods import Runoff, count, from_pairwise, from_totals
from selftrust.errors import InputError, UsageError, VerificationError
from tests.shared import shared_json, shared_path

REAL = ["takoma-park-2007-ward5.toi", "burlington-2009-mayor.toi", "dublin-west-2002.soi"]


def contest(method, size=3, **settings):
    return Contest("Chair", tuple("abcdefghi"[:size]), method, **settings)


def letters(method, size=3, seats=1, **ballots):
    runs = {tuple("abcde".index(c) for c in order): n for order, n in ballots.items()}
    return count(contest(method, size, seats=seats), runs)


def real(name, method, **settings):
    ballots, text = Counter(), shared_path(f"data/{name}").read_text()
    for number, order in re.findall(r"(?m)^(\d+): (.*)", text):
        ranks = [re.findall(r"\d+", rank) for rank in re.findall(r"\{.*?\}|\d+", order)]
        ballots[tuple(tuple(int(c) - 1 for c in rank) for rank in ranks)] += int(number)
    expected = shared_json("data/expected.json")[name]
    return count(contest(method, len(expected["candidates"]), **settings), ballots), expected


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("rule", ["skip", "cut"])
def test_real_runoffs_have_the_expected_rounds(name, rule):
    found, expected = real(name, "irv", shared_ranks=rule)
    rounds = expected["irv_rounds"]
    if rule == "skip":
        rounds = expected.get("irv_rounds_skipping_eliminated", rounds)
    assert [{str(c + 1): n for c, n in r.totals.items()} for r in found.rounds] == rounds
    assert found.winners == (expected["irv_winner"] - 1,)


@pytest.mark.parametrize("name", REAL)
def test_real_pairwise_tables(name):
    found, expected = real(name, "schulze")
    assert list(map(list, found.pairwise)) == expected["pairwise"]
    assert found.winners == (found.condorcet_winner,) == (expected["condorcet_winner"] - 1,)


def test_dublin_west_elects_lenihan_higgins_and_burton():
    found, _ = real(REAL[2], "stv", seats=3)
    assert (found.winners, found.quota) == ((4, 3, 1), 7498)


def test_schulzes_example_of_45_voters():
    ballots = {
        "acbed": 5,
        "adecb": 5,
        "bedac": 8,
        "cabed": 3,
        "caebd": 7,
        "cbade": 2,
        "dceba": 7,
        "ebadc": 8,
    }
    found = letters("schulze", 5, seats=5, **ballots)
    assert (found.winners, found.condorcet_winner, found.tied) == ((4, 0, 2, 1, 3), None, ())


def test_an_even_cycle_is_a_reported_tie():
    found = letters("schulze", abc=1, bca=1, cab=1)
    assert (found.winners, found.tied) == ((0,), (0, 1, 2))


def test_a_transfer_value_is_cut_to_five_decimals():
    # The quota is 7, so each of nine ballots goes on at 2/9, which is cut to 0.22222.
    second = letters("stv", seats=2, ab=9, b=4, c=5).rounds[1]
    assert second.totals == {0: 7, 1: Fraction("5.99998"), 2: 5}
    assert second.exhausted == Fraction("0.00002")


def test_an_earlier_round_decides_a_tie_before_the_list_does():
    second = letters("irv", 4, a=9, b=2, c=3, db=1).rounds[1]
    assert (second.tied, second.eliminated) == ((1, 2), (1,))


@pytest.mark.parametrize("method", METHODS)
def test_the_first_listed_wins_a_full_tie_and_the_count_says_so(method):
    found = count(contest(method, 2), [[1], [0], [], None])
    assert (found.winners, found.ballots, found.invalid) == ((0,), 4, 1)
    assert (found.tied or found.rounds[0].tied) == (0, 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [1, 3])
def test_no_ballots_at_all(method, size):
    assert count(contest(method, size), []).winners == (0,)


def test_approval_counts_every_mark_and_plurality_the_first():
    assert letters("approval", ab=2, cb=1).rounds[0].totals == {0: 2, 1: 3, 2: 1}
    assert letters("plurality", ab=2, cb=1).rounds[0].totals == {0: 2, 1: 0, 2: 1}


@pytest.mark.parametrize(
    "totals", [{0: 5}, {0: -1, 1: 3}, {0: 9, 1: 9}, {0: 3, 1: 5}, {0: 5, 1: 5}]
)
def test_impossible_rounds_are_refused(totals):
    runoff = Runoff(contest("irv"), 10)
    runoff.add_round({0: 4, 1: 3, 2: 2})
    with pytest.raises(VerificationError, match="round 2"):
        runoff.add_round(totals)
    with pytest.raises(UsageError, match="no winner yet"):
        runoff.count()


def test_impossible_sums_and_weights_are_refused():
    with pytest.raises(VerificationError):
        from_totals(contest("plurality"), [2, 2, 0], 3)
    with pytest.raises(VerificationError):
        from_pairwise(contest("schulze", 2), [[0, 2], [2, 0]], 3)
    with pytest.raises(InputError, match="negative"):
        letters("irv", a=-1)


def test_falkirk_south_has_the_official_stages():
    (read,) = read_ballots(shared_path("data/falkirk-south-2021.blt")).contests
    found = count(contest("stv", 4), [ranking for ranking, n in read.ballots for _ in range(n)])
    stages = [list(each.totals.values()) for each in found.rounds]
    assert stages == [[267, 679, 1676, 1691], [733, 1694, 1844], [1903, 2019]]
    assert found.winners == (3,)


def test_exactly_the_quota_takes_no_round_for_a_transfer():
    first = letters("stv", seats=2, ab=4, b=2, c=3).rounds[0]
    assert (first.elected, first.eliminated) == ((0, 2), (1,))
