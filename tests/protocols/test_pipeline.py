"""Batches that overlap."""

from functools import partial

import pytest

from selftrust import CheatingDetected, SetupMismatch
from selftrust.protocols.triples import distilled, generate, insecure
from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.pipeline import overlap
from selftrust.runtime.party import Party
from tests.parties import SMALL, agreed, run


def run_jobs(monkeypatch, job, count, log):
    """`job(lane, make_way, number)`, so many times. `log` gets each party's deliveries."""
    replenish = insecure.InsecureSource.replenish

    async def with_jobs(source, party, needs, *, foreseen):
        async def deliver(number):
            log[party.me].append(f"delivered {number}")

        await overlap(party, [partial(job, number=k) for k in range(count)], deliver)
        await replenish(source, party, needs, foreseen=foreseen)

    monkeypatch.setattr(insecure.InsecureSource, "replenish", with_jobs)
    run(2, lambda rt: rt.preprocess(triples=1))


def test_two_run_at_a_time_and_results_keep_their_order(monkeypatch):
    log = {1: [], 2: []}

    async def job(lane, make_way, number):
        log[lane.me].append(f"started {number}")
        await lane.rounds.sync()
        make_way()
        for _ in range(9 if number == 0 else 1):
            await lane.rounds.sync()
        log[lane.me].append(f"ended {number}")
        return number

    run_jobs(monkeypatch, job, 3, log)
    expected = ["started 0", "started 1", "ended 1", "ended 0", "delivered 0", "started 2"]
    assert log[1] == log[2] == [*expected, "delivered 1", "ended 2", "delivered 2"]


@pytest.mark.parametrize("failing", [0, 1])
def test_a_failure_in_one_batch_stops_the_other_and_starts_no_more(monkeypatch, failing):
    log = {1: [], 2: []}

    async def job(lane, make_way, number):
        try:
            make_way()
            for _ in range(3 if number == failing else 50):
                await lane.rounds.sync()
            if number == failing:
                raise CheatingDetected("a bad batch")
            return number
        finally:
            log[lane.me].append(f"cleaned up {number}")

    with pytest.raises(CheatingDetected, match="a bad batch"):
        run_jobs(monkeypatch, job, 4, log)
    assert sorted(log[1]) == sorted(log[2]) == ["cleaned up 0", "cleaned up 1"]


@pytest.fixture
def tiny_batches(monkeypatch):
    monkeypatch.setattr(distilled, "batching", lambda peers: Batching(1, 1, largest=1))


@pytest.mark.parametrize("other", [1, 3])
def test_parties_that_ask_for_different_amounts_are_told_so(tiny_batches, other):
    with pytest.raises(SetupMismatch, match="diverged"):
        run(2, lambda rt: rt.preprocess(triples=2 if rt.id == 1 else other), **SMALL)


def test_a_request_is_one_task_whatever_its_batches(tiny_batches, monkeypatch):
    reports, initialize = [], Party.__init__

    def watched(party, *arguments):
        initialize(party, *arguments)
        if party.me == 1:
            party.progress = lambda task, done: reports.append((task, done))

    monkeypatch.setattr(Party, "__init__", watched)
    run(2, lambda rt: rt.preprocess(triples=3), **SMALL)
    tasks, fractions = zip(*reports, strict=True)
    assert set(tasks) == {"making 3 triples\n--preprocessing packed is far faster"}
    assert list(fractions) == sorted(fractions)
    assert (fractions[0], *fractions[-2:]) == (0, 0.99, 1)
    assert sum(fraction >= 0.99 for fraction in fractions) == 2


def test_distilled_calls_are_made_and_tested_in_slices(monkeypatch):
    async def main(rt):
        x = rt.input(1, 7)
        return await rt.open(x * x), rt.stats.preprocessing.rounds

    _, whole = agreed(2, main, **SMALL)
    monkeypatch.setattr(generate, "SLICE", 5)
    square, sliced = agreed(2, main, **SMALL)
    assert square == 49
    assert sliced > whole
