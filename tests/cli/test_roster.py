import os

import pytest

from selftrust.net import Identity, Roster
from tests.net.commands import assert_refused, invoke


@pytest.fixture(autouse=True)
def _three_parties(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ann", "bob", "cy"):
        Identity.generate(name).save(name, f"{name}.example:9001")


def test_parties_are_numbered_in_the_order_given():
    result = invoke("roster", "cy", "ann/card.toml", "bob", "--out", "roster.toml")
    roster = Roster.load("roster.toml")
    assert result.exit_code == 0
    assert [card.name for card in roster.cards] == ["cy", "ann", "bob"]
    assert "party 2 (ann) at ann.example:9001" in result.stdout
    assert all(fingerprint.hex() in result.stdout for fingerprint in roster.fingerprints)


def test_it_replaces_a_roster_but_no_other_file(tmp_path):
    invoke("roster", "ann", "bob", "--out", "roster.toml")
    assert invoke("roster", "ann", "bob", "cy", "--out", "roster.toml").exit_code == 0
    assert len(Roster.load("roster.toml")) == 3
    assert sorted(os.listdir()) == ["ann", "bob", "cy", "roster.toml"]
    key = (tmp_path / "ann/key.toml").read_bytes()
    for target in ("ann/key.toml", "ann"):
        assert_refused(invoke("roster", "ann", "bob", "--out", target), "is not a roster")
    assert (tmp_path / "ann/key.toml").read_bytes() == key
    assert_refused(invoke("roster", "ann", "bob", "--out", "absent/r.toml"), "cannot create")


def test_a_replaced_roster_is_pointed_out_if_the_parties_change():
    for _ in range(2):
        assert invoke("roster", "ann", "bob", "--out", "roster.toml").stderr == ""
    swapped = invoke("roster", "bob", "ann", "--out", "roster.toml")
    assert (swapped.exit_code, "another order: ann, bob." in swapped.stderr) == (0, True)


@pytest.mark.parametrize(
    ("cards", "words"),
    [
        (["ann"], "2 to 9 parties, not 1"),
        (["ann", "bob", "ann/card.toml"], "party 1 (ann) and party 3 (ann) have the same key"),
        (["ann", "di"], "cannot read di"),
        (["ann", "bob/key.toml"], "bob/key.toml: this is a selftrust-key file"),
    ],
)
def test_bad_cards_are_refused(cards, words):
    assert_refused(invoke("roster", *cards, "--out", "roster.toml"), words)
    assert not os.path.exists("roster.toml")
