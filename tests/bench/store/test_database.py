import math
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pytest

from selftrust.bench.model import PHASES, Case, Cost, Outcome, Published, Revision
from selftrust.bench.store import open_database
from selftrust.errors import SelftrustError
from tests.bench.samples import failure, outcome, sample, success

CASE = Case("mul", 3)


def begin(database, fingerprint="f", **keywords):
    return database.begin("name", "note", fingerprint, [CASE], 2, **keywords)


def test_everything_comes_back_as_it_was_stored(url):
    case = Case(
        "b.py:f'; DROP TABLE x; --",
        2,
        Revision("HEAD", "ab" * 20 + "+", datetime(2026, 3, 4, 5, 6, 7, tzinfo=UTC)),
        {"checks": "eager", "without": [3]},
        {"z": [1, 2.5], "a": "λ\0%s", "huge": 2**200, "limit": math.inf},
        "Título",
        "a note",
        (Published("a paper", 0.0274, 0.0001), Published("another", 7, metric="count")),
    )
    costs = {
        phase: Cost(n + 0.1, None if n else 1e-9, n, 2**62 + n, 2**40 + n, None if n else 2**35)
        for n, phase in enumerate(PHASES)
    }
    samples = (sample(1, costs=costs, operations=2**50), sample(3, figures={"count": 0.1}))
    started = datetime(2026, 1, 1, 1, 2, 3, 456789, timezone(timedelta(hours=9)))
    made = Outcome(started, ("n1", "n3"), samples)
    with (
        open_database(url, create=True) as database,
        database.begin("ü", "why", "f", [case, CASE], 5) as execution,
    ):
        execution.add(case, 1, made)
    with open_database(url, create=False) as database:
        first, second = database.cases()
        [campaign] = database.campaigns()
    assert all(getattr(first.case, name) == getattr(case, name) for name in vars(case))
    assert list(first.case.params) == list(case.params)
    assert [(run.repeat, run.outcome) for run in first.runs] == [(1, made)]
    assert (second.case.key, list(second.runs)) == (CASE.key, [])
    assert first.campaign == campaign
    assert (campaign.name, campaign.note, campaign.planned_runs) == ("ü", "why", 5)


def test_error_output_may_hold_anything(url):
    with open_database(url, create=True) as database, begin(database) as execution:
        execution.add(CASE, 1, failure("a\0b", "\udcff é\n"))
        [run] = database.cases()[0].runs
    assert (run.outcome.error, run.outcome.output) == (r"a\x00b", "\\udcff é\n")


def test_only_an_unfinished_campaign_with_the_same_fingerprint_resumes(url):
    with open_database(url, create=True) as database:
        with begin(database) as execution:
            execution.add(CASE, 0, failure())
            execution.add(CASE, 0, failure())
            execution.add(CASE, 1, success())
        with begin(database, "other") as other:
            assert (other.id, other.resumed, other.done) == (2, False, {})
        with begin(database) as execution:
            assert (execution.id, execution.resumed) == (1, True)
            assert execution.done == {(CASE.key, 0): False, (CASE.key, 1): True}
            execution.finish()
        with begin(database) as again, begin(database, "other", fresh=True) as fresh:
            assert (again.id, again.resumed, fresh.id, fresh.resumed) == (3, False, 4, False)
        with begin(database, "other") as latest:
            assert latest.id == 4
            campaigns = database.campaigns()
        assert [record.campaign.id for record in database.cases([4, 2])] == [2, 4]
        assert database.cases([]) == []
    assert [c.state for c in campaigns] == ["finished", "interrupted", "interrupted", "running"]
    assert (campaigns[0].succeeded_runs, campaigns[0].failed_runs) == (1, 2)


def test_a_run_is_stored_once_and_whole(url):
    first = success(seconds=1.0)
    with open_database(url, create=True) as database, begin(database) as execution:
        execution.add(CASE, 1, first)
        execution.add(CASE, 1, first)
        with pytest.raises(SelftrustError, match="has this run already"):
            execution.add(CASE, 1, success(seconds=2.0))
        with pytest.raises(SelftrustError, match=r"(?i)^database .*unique[^\n]*$"):
            execution.add(CASE, 2, outcome(sample(1), sample(1)))
        assert [run.outcome for run in database.cases()[0].runs] == [first]


def test_a_campaign_that_is_held_is_not_resumed(url):
    with (
        open_database(url, create=True) as one,
        open_database(url, create=True) as two,
        begin(one) as first,
        begin(two) as second,
        begin(one) as third,
    ):
        assert [first.id, second.id, third.id] == [1, 2, 3]


COORDINATOR = """
import subprocess, sys
import alembic.command
from tests.bench.samples import open_database, success
from selftrust.bench.model import Case

case = Case("mul", 3)
print(flush=True)
input()
with open_database(sys.argv[1], create=True) as db, db.begin("n", "", "f", [case], 2) as execution:
    child = subprocess.Popen(["cat"], close_fds=False)
    for repeat in range(1, 11):
        execution.add(case, repeat, success())
    print(execution.id, flush=True)
    child.wait()
"""


@pytest.mark.services
def test_coordinators_that_start_together_and_are_killed(url, pytestconfig):
    """Each leaves a child behind, which must not keep its campaign locked."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    command = [sys.executable, "-c", COORDINATOR, url]
    with (
        subprocess.Popen(command, cwd=pytestconfig.rootpath, **pipes) as one,
        subprocess.Popen(command, cwd=pytestconfig.rootpath, **pipes) as two,
    ):
        assert one.stdout.readline() == two.stdout.readline() == b"\n"
        for process in (one, two):
            process.stdin.write(b"\n")
        numbers = [int(process.stdout.readline()) for process in (one, two)]
        assert sorted(numbers) == [1, 2]
        os.kill(one.pid, signal.SIGKILL)
        one.wait()
        with open_database(url, create=True) as database, begin(database) as execution:
            assert (execution.id, len(execution.done)) == (numbers[0], 10)
            assert [each.succeeded_runs for each in database.campaigns()] == [10, 10]
