"""The rehearsal and the forecast, against real runs."""

import dataclasses
import sys

import pytest
from twisted.internet.defer import Deferred

from selftrust import SecureInt, stack
from selftrust.launch.estimate.forecast import MODELS, Steps, forecast
from selftrust.launch.estimate.rates import Rates, measure
from selftrust.launch.estimate.rehearsal import rehearse
from selftrust.options import CHOICES, Options
from selftrust.protocols.triples import distilled, generate
from selftrust.protocols.triples.batching import Batching
from tests.parties import SOURCES, result_of, run

UNIT_RATES = Rates(*[1.0] * len(dataclasses.fields(Rates)))


def rehearsed(n, main, **options):
    mains = dict.fromkeys(range(1, n + 1), main)
    return result_of(
        Deferred.fromCoroutine(rehearse(mains, dict.fromkeys(mains, ()), Options(**options)))
    )


def here():
    return __file__, sys._getframe(1).f_lineno


async def mixed(rt):
    x, y = SecureInt.input(rt, [1, 2], 5, bits=4)
    await rt.open(x * y)
    await rt.open(x < y)
    await rt.preprocess(triples=3)
    await rt.open(stack([x, y]) * y)
    fork = rt.fork("aside")
    await fork.open(fork.random_share() ** 2)
    return rt.stats


@pytest.mark.parametrize(
    ("n", "source"),
    [(2, "distilled"), (3, "distilled"), pytest.param(3, "packed", marks=pytest.mark.services)],
)
def test_the_estimate_matches_a_real_run(n, source):
    options = SOURCES[source]
    real = run(n, mixed, **options)[0]
    rehearsal = rehearsed(n, mixed, **options)
    online = rehearsal.stats[1].online
    # The fork's random share is made on demand, and agreeing on it takes an empty round.
    assert online.rounds + 1 == real.online.rounds
    assert online.bytes_sent + 69 * (n - 1) == real.online.bytes_sent
    assert rehearsal.lines.total() == real.online.triples

    cost = forecast(
        MODELS[source], Steps(Options(**options), n - 1, UNIT_RATES), rehearsal.requests
    )
    assert (cost.rounds, cost.triples) == (real.preprocessing.rounds, real.preprocessing.triples)
    assert cost.bytes_sent == pytest.approx(real.preprocessing.bytes_sent, rel=0.03)


def test_the_estimate_counts_the_rounds_of_slices_and_lanes(monkeypatch):
    def main(rt):
        return rt.preprocess(triples=5).addCallback(lambda _: rt.stats.preprocessing.rounds)

    monkeypatch.setattr(generate, "SLICE", 3)
    monkeypatch.setattr(distilled, "batching", lambda peers: Batching(1, 1, largest=3))
    model = dataclasses.replace(MODELS["distilled"], batching=distilled.batching)
    steps = Steps(Options(**SOURCES["distilled"]), 1, UNIT_RATES)
    cost = forecast(model, steps, rehearsed(2, main).requests)
    assert cost.rounds == run(2, main, **SOURCES["distilled"])[0]


def test_the_estimate_follows_modest_batches_and_a_fork_that_is_taken_up_again(monkeypatch):
    async def main(rt):
        for k, count in enumerate([1, 1, 1, 2, 2]):
            await rt.fork("job").open(rt.fork("job").random_share(count) ** 2)
            for other in range(4):
                await rt.fork(f"{k} {other}").synchronize()
        return rt.stats.preprocessing

    monkeypatch.setattr("selftrust.runtime.names.FEW_NAMES", 1)
    monkeypatch.setattr("selftrust.protocols.triples.batching.FLUSHES_AHEAD", 2)
    monkeypatch.setattr(distilled, "batching", lambda peers: Batching(8, 8, 8, modest_guess=1))
    model = dataclasses.replace(MODELS["distilled"], batching=distilled.batching)
    steps = Steps(Options(**SOURCES["distilled"]), 1, UNIT_RATES)
    real = run(2, main, **SOURCES["distilled"])[0]
    assert real.triples == 2 + 2 + 4
    assert forecast(model, steps, rehearsed(2, main).requests).rounds == real.rounds


def test_every_real_source_has_a_model():
    assert set(MODELS) == set(CHOICES["preprocessing"]) - {"insecure"}


def test_triples_are_booked_to_the_line_that_asked_for_them():
    expected = {}

    async def squares(rt, x):
        product, expected[here()] = x * x, 2 * 3
        return await rt.open(product)

    async def main(rt):
        x = SecureInt.input(rt, 1, [1, 2, 3], bits=32, shape=3)
        less, expected[here()] = x[0] < x[1], 74
        await rt.gather(squares(rt, x), squares(rt, x), rt.open(less))
        x * x  # Nothing awaits it, so it never runs.

    rehearsal = rehearsed(3, main)
    assert rehearsal.lines == expected
    assert (rehearsal.material.triples, rehearsal.material.bits) == (42 + 6, 32)


def test_reserved_triples_that_become_bits_count_once():
    async def main(rt):
        await rt.preprocess(triples=74)
        x, y = SecureInt.input(rt, [1, 2], 5, bits=32)
        await rt.open(x < y)

    material = rehearsed(2, main).material
    assert (material.triples, material.bits) == (42, 32)


def test_every_step_is_timed():
    assert min(dataclasses.astuple(measure(Options(paillier_bits=1024)))) > 0
