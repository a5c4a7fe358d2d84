"""The order of a campaign's runs, and what a resumed one does."""

import socket

import pytest

from selftrust.bench.plan import fingerprint, plan, remaining
from tests.bench.campaign.rig import MUL, OWN, commit, read

FUNCTION = "async def f(rt, timer): pass\n"


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path, "a", {"bench.py": FUNCTION, "c.toml": ""})
    commit(tmp_path, "b", {"other": ""})
    return tmp_path


def names(runs):
    return " ".join(f"{r.case.parties}{r.case.revision.label}{r.repeat}" for r in runs)


def test_revisions_are_adjacent_and_every_other_pass_goes_backwards(repository):
    text = 'revision = ["a", "b"]\nrepeats = 2\n' + MUL + "parties = [2, 3]\nwarmup = 1\n"
    runs = plan(read(repository, text + MUL + 'parties = 4\nrepeats = 3\nrevision = "a"'))
    assert names(runs) == "2a0 2b0 3a0 3b0 2a1 2b1 3a1 3b1 4a1 4a2 3b2 3a2 2b2 2a2 4a3"


def test_compared_revisions_draw_the_same_hosts(repository):
    text = 'revision = ["a", "b"]\n' + MUL + "parties = [2, 3]"
    runs = plan(read(repository, text))
    seeds = {(run.case.parties, run.repeat, run.seed) for run in runs}
    assert len(seeds) == len({run.seed for run in runs}) == 10
    assert {run.seed for run in runs}.isdisjoint(
        run.seed for run in plan(read(repository, "seed = 1\n" + text))
    )


def test_only_cases_with_work_left_are_warmed_up_again(tmp_path):
    campaign = read(tmp_path, MUL + "parties = [2, 3, 4]\nrepeats = 2\nwarmup = 2")
    two, three, four = (case.key for case in campaign.cases)
    done = {(two, 1): True, (two, 2): False, (three, 1): True, (four, 0): False}
    assert names(remaining(plan(campaign), done)) == "30 30 41 42 32"


def test_what_the_fingerprint_ignores(repository, monkeypatch):
    (repository / "c.toml").write_text(OWN)
    commit(repository, "c", {"c.toml": OWN})
    clean = read(repository, OWN)
    (repository / "bench.py").write_bytes(FUNCTION.replace("\n", "\r\n").encode())
    edited = read(repository, "# a comment\n" + OWN)
    assert edited.cases[0].revision.commit == clean.cases[0].revision.commit + "+"
    assert (fingerprint(edited), edited.cases[0].key) == (fingerprint(clean), clean.cases[0].key)

    before = fingerprint(read(repository, OWN, hosts="abcd"))
    monkeypatch.setattr(socket, "gethostname", lambda: "another")
    assert fingerprint(read(repository, OWN, hosts="abc")) == before


def test_what_the_fingerprint_covers(repository, monkeypatch):
    changes = ["", "repeats = 4\n", "seed = 1\n", "parties = 2\n", 'hosts = ["a", "b", "c"]\n']
    marks = [fingerprint(read(repository, change + OWN)) for change in changes]
    for change in (
        lambda: (repository / "bench.py").write_text(FUNCTION + "x = 1"),
        lambda: commit(repository, "c", {"other": "changed"}),
        lambda: monkeypatch.setattr(socket, "gethostname", lambda: "another"),
        lambda: monkeypatch.setattr("selftrust.bench.plan.version", lambda name: "9.9"),
    ):
        change()
        marks.append(fingerprint(read(repository, OWN)))
    assert len(set(marks)) == len(marks)
