from types import SimpleNamespace

import pytest

from selftrust.apps.election.ballots import seal_ballots
from selftrust.apps.election.secret.layout import BitLayout
from selftrust.apps.election.weeding import weed
from selftrust.errors import InputError
from selftrust.protocols.ballots.validity import AtMost, Order
from tests.apps.election.rig import Polling, contest


def layout(*contests):
    return BitLayout(SimpleNamespace(contests=contests))


def test_contests_follow_one_another_with_their_rules():
    row = layout(contest("plurality"), contest("irv"), contest("approval", max_marks=2))
    assert row.rules == (AtMost(range(3), 1), Order(range(3, 9), 3), AtMost(range(9, 12), 2))
    assert row.summed == [0, 1, 2, 9, 10, 11]
    assert row.encode([(1, 0), (2, 0), (0, 2)]) == [0, 1, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1]


def test_only_a_runoff_cuts_a_ballot():
    row = layout(contest("irv", shared_ranks="cut"), contest("schulze", shared_ranks="cut"))
    assert [rule.strict for rule in row.rules] == [True, False]
    assert row.encode([((0, 1), 2)] * 2) == [0] * 6 + [0, 1, 0, 1, 0, 0]


def test_a_ballot_that_is_too_wide_is_refused():
    names = [f"c{n}" for n in range(46)]
    assert layout(contest("irv", names[:45])).width == 1980
    with pytest.raises(InputError, match="use the mixed count"):
        Polling(contest("irv", names), tally="secret")


def test_a_sealed_cycle_is_rejected_and_a_ranking_is_cast(monkeypatch):
    polling = Polling(contest("schulze"), tally="secret")
    election, keys = polling.election, polling.keys
    ballots = seal_ballots(election, keys[:1], [[(0, 1, 2)]])
    monkeypatch.setattr(BitLayout, "encode", lambda *_: [1, 0, 0, 1, 1, 0])
    box = weed(election, ballots + seal_ballots(election, keys[1:2], [[()]]))
    assert len(box.cast) == 1
    assert [(each.voter, each.reason) for each in box.rejected] == [("voter-2", "proof")]
