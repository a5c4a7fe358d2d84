import dataclasses
from datetime import UTC, datetime

import pytest

from selftrust import InputError
from selftrust.apps.election.definition import Election
from selftrust.net import Address
from tests.apps.election.rig import Polling, contest

NOON = datetime(2030, 1, 31, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def election():
    return Polling(closes=NOON).election


def test_a_definition_comes_back_from_its_file(election, tmp_path):
    election.save(tmp_path / "club.toml")
    assert Election.load(tmp_path / "club.toml").digest == election.digest


@pytest.mark.parametrize(
    "change",
    [
        {"name": "Guild"},
        {"nonce": "0"},
        {"threshold": 3},
        {"min_ballots": 2},
        {"tally": "secret"},
        {"closes": NOON.replace(second=1)},
        {"opens": NOON.replace(hour=8)},
        {"contests": [contest(shared_ranks="cut")]},
        {"contests": [contest(candidates=("Bo", "Ann", "Cy"))]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_the_fingerprint_covers_each_setting(election, change):
    changed = dataclasses.replace(election, **change)
    assert Election.from_toml(changed.to_toml()).digest == changed.digest != election.digest


@pytest.mark.parametrize("field", ["key", "roll", "roster"])
def test_the_fingerprint_covers_all_keys(election, field):
    other = getattr(Polling().election, field)
    assert dataclasses.replace(election, **{field: other}).digest != election.digest


def test_the_fingerprint_leaves_out_the_addresses(election):
    addresses = [Address("localhost", port) for port in (8441, 8442, 8443)]
    moved = Election.from_toml(dataclasses.replace(election, addresses=addresses).to_toml())
    assert (moved.digest, list(moved.addresses)) == (election.digest, addresses)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"threshold": 4}, "threshold must be a whole number from 1 to 3"),
        ({"opens": NOON}, "open before it closes"),
        ({"reveal": "winner"}, "only a secret count by irv"),
        ({"tally": "secret", "contests": [contest("stv")]}, "stv has no secret count"),
        ({"contests": [contest(), contest()]}, "same name"),
    ],
)
def test_what_cannot_be_counted_is_refused(election, change, message):
    with pytest.raises(InputError, match=message):
        dataclasses.replace(election, **change)


@pytest.mark.parametrize(
    ("method", "ranking", "normal"),
    [
        ("irv", [2, [1, 0]], ((2,), (0, 1))),
        ("approval", [2, 0], ((0, 2),)),
        ("approval", [], ()),
        ("plurality", [2, 0], ((2,),)),
        ("plurality", [[0, 1], 2], ()),
    ],
)
def test_a_ballot_holds_only_what_its_method_reads(method, ranking, normal):
    assert contest(method).normal_form(ranking) == normal


@pytest.mark.parametrize("ranking", [[0, 0], [3], [-1], [0, 1, 2]])
def test_a_ranking_that_is_none_is_refused(ranking):
    with pytest.raises(InputError):
        contest(max_marks=2).normal_form(ranking)
