import hashlib
import sys
import time

import pytest
import pytest_twisted

from selftrust import UsageError
from selftrust.bench.model import METRICS, PHASES
from selftrust.bench.worker.machine import name_processor
from selftrust.bench.worker.meter import Meter
from selftrust.bench.worker.timer import Timer
from selftrust.runtime.stats import PhaseStats
from selftrust.testing import run_parties


async def measured(benchmark):
    """Party 1's costs, its own statistics, and what its timer holds."""

    async def main(rt):
        meter = Meter()
        meter.attach(rt.stats)
        timer = Timer(rt, meter)
        meter.enter("untimed")
        await benchmark(rt, timer)
        return meter.finish(), rt.stats, timer._results()

    return (await run_parties(2, main))[0]


async def products(rt, timer):
    x = rt.input(1, list(range(50)), shape=50)
    await rt.preprocess(triples=20)
    x[:20] * x[:20]
    async with timer:
        x * x
    await rt.open(x[:7] * x[:7])


@pytest_twisted.ensureDeferred
async def test_work_is_booked_where_it_was_written_though_nobody_awaits_it():
    costs, stats, _ = await measured(products)
    assert set(costs) == set(PHASES)
    assert all(set(cost) == set(METRICS) for cost in costs.values())
    assert costs["timed"]["triples"] == costs["online"]["triples"] == 50
    assert costs["preprocessing"]["triples"] == 50
    assert costs["untimed"]["triples"] == 27
    assert costs["online"]["bytes_sent"] >= 50 * 2 * 32
    assert costs["preprocessing"]["cpu_seconds"] > 0
    for counter in ("rounds", "bytes_sent"):
        whole = sum(getattr(phase, counter) for phase in vars(stats).values())
        assert sum(costs[phase][counter] for phase in ("setup", "untimed", "timed")) == whole
        assert costs["setup"][counter] == getattr(stats.setup, counter) > 0


@pytest_twisted.ensureDeferred
async def test_a_revision_that_cannot_be_watched_gives_no_made_up_split(monkeypatch):
    monkeypatch.delattr(PhaseStats, "watch")
    costs, _, _ = await measured(products)
    assert costs["online"]["cpu_seconds"] is costs["preprocessing"]["peak_memory"] is None
    assert costs["timed"]["cpu_seconds"] > 0
    assert 0 < costs["preprocessing"]["wall_seconds"] < costs["timed"]["wall_seconds"]


@pytest_twisted.ensureDeferred
async def test_only_the_blocks_are_timed_and_they_add_up(monkeypatch):
    now = [0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(time, "process_time", lambda: now[0] / 2)
    meter = Meter()
    timer = Timer(None, meter)
    now[0] += 1000
    meter.enter("untimed")
    for seconds in (2, 4):
        now[0] += 100
        async with timer:
            now[0] += seconds
    costs = meter.finish()
    times = {phase: (cost["wall_seconds"], cost["cpu_seconds"]) for phase, cost in costs.items()}
    assert times == {
        "setup": (1000, 500),
        "untimed": (200, 100),
        "timed": (6, 3),
        "online": (6, 3),
        "preprocessing": (0, 0),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can reset the peak")
@pytest_twisted.ensureDeferred
async def test_each_phase_has_its_own_peak_of_memory():
    meter = Meter()
    meter.enter("untimed")
    hashlib.sha256(b"x" * 120_000_000)
    async with Timer(None, meter):
        pass
    costs = meter.finish()
    assert costs["untimed"]["peak_memory"] - costs["timed"]["peak_memory"] > 100_000_000


@pytest_twisted.ensureDeferred
async def test_misuse_is_named():
    timer = Timer(None, Meter())
    with pytest.raises(UsageError, match="timed nothing"):
        timer._results()
    with pytest.raises(UsageError, match="async with"), timer:
        pass
    with pytest.raises(UsageError, match="positive whole number"):
        timer.operations = 0
    with pytest.raises(UsageError, match="error is nan"):
        timer.record(error=float("nan"))
    async with timer:
        with pytest.raises(UsageError, match="cannot overlap"):
            await timer.__aenter__()
    timer.operations = 3
    timer.record(error=2)
    assert timer._results() == {"operations": 3, "figures": {"error": 2.0}}


def test_a_processor_is_named_with_its_numbers():
    first = "processor\t: 0\ncpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD  EPYC\n"
    assert name_processor(f"{first}\nmodel\t\t: 2\n") == "AMD EPYC (family 25, model 1)"
