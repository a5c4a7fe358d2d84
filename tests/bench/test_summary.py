import math

import pytest

from selftrust.bench.model import PHASES, Case, Cost
from selftrust.bench.ratio import Ratio, ratio
from selftrust.bench.records import CaseRecord, RunRecord
from selftrust.bench.student import critical_value
from selftrust.bench.summary import Summary, format_value, run_values, summarise
from tests.bench.samples import failure, outcome, sample

# The expected quantiles and intervals in this file were computed with SciPy.


@pytest.mark.parametrize(
    ("confidence", "freedom", "expected"),
    [
        (0.95, 1, 12.706204736174694),
        (0.95, 4, 2.7764451051977934),
        (0.99, 2.5, 7.163728138948783),
        (0.5, 30, 0.6827556933212927),
        (0.99999, 1, 63661.977231105084),
        (0.95, 99999, 1.9599877077718442),
    ],
)
def test_quantiles(confidence, freedom, expected):
    assert critical_value(confidence, freedom) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("a", "b", "confidence", "expected"),
    [
        (
            [1.0, 1.1, 0.9, 1.05, 0.97],
            [1.3, 1.5, 1.2],
            0.95,
            (1.3254175196306879, 1.0541712722474663, 1.6664574795314413),
        ),
        (
            [10, 12],
            [30, 20, 25, 41, 22, 28],
            0.99,
            (2.4555682814442625, 1.2929250919900988, 4.6637006445237335),
        ),
    ],
)
def test_welch_intervals(a, b, confidence, expected):
    found = ratio(a, b, confidence)
    assert (found.value, found.low, found.high) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([10, 10, 10], [11, 11], Ratio(10, 11, 1.1, 1.1, 1.1)),
        ([2], [3, 3], Ratio(2, 3, 1.5)),
        ([0, 0], [0, 0], Ratio(0, 0, 1)),
        ([0, 0], [1, 3], Ratio(0, 2, math.inf)),
        ([0, 4], [0, 0], Ratio(2, 0, 0)),
        ([-1, -1], [2, 2], Ratio(-1, 2, None)),
    ],
)
def test_ratios_without_a_spread_or_a_logarithm(a, b, expected):
    assert ratio(a, b, 0.95) == expected


def test_summaries():
    found = summarise([9, 1, 2, 4])
    assert (found.count, found.mean, found.median) == (4, 4, 3)
    assert (found.low, found.high, found.deviation) == pytest.approx(
        (-1.663204705733679, 9.66320470573368, 3.559026084010437)
    )
    assert summarise([]) is None
    assert summarise([2.0]) == Summary(1, 2.0, None, 2.0, None, None)
    assert summarise([0.1] * 3) == Summary(3, 0.1, 0, 0.1, 0.1, 0.1)


def test_a_run_gives_one_value():
    def party(number, cost, **figures):
        return sample(number, operations=10, costs=dict.fromkeys(PHASES, cost), figures=figures)

    both = outcome(party(1, Cost(1, 2, 3, 40, 50, 9), n=1), party(2, Cost(5, 4, 7, 80, 50, 6), n=2))
    blind = outcome(party(1, Cost(1, None, 1, 10, 10, None)))
    runs = [RunRecord(n, n, each) for n, each in enumerate([both, failure(), blind], 1)]
    record = CaseRecord(None, Case("mul", 2), runs)
    expected = {
        "wall_seconds": [0.5, 0.1],
        "cpu_seconds": [pytest.approx(0.3)],
        "rounds": [7, 1],
        "bytes_sent": [6, 1],
        "triples": [5, 1],
        "peak_memory": [9],
        "n": [1.5],
        "absent": [],
    }
    assert {metric: run_values(record, metric) for metric in expected} == expected
    assert run_values(record, "wall_seconds", "setup") == [5, 1]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((0.0274, "wall_seconds"), "27.4 ms"),
        ((0.0274, "wall_seconds", 0.00031), "27.4 ± 0.3 ms"),
        ((0.99996, "cpu_seconds"), "1.00 s"),
        ((0.0001, "wall_seconds"), "100 µs"),
        ((4321.0, "wall_seconds"), "4321 s"),
        ((0.0, "wall_seconds"), "0 s"),
        ((1.2e6, "bytes_sent"), "1.20 MB"),
        ((64.0, "bytes_sent"), "64 B"),
        ((0.25, "bytes_sent"), "0.250 B"),
        ((123456.0, "rounds"), "123456"),
        ((-2.5, "own"), "-2.50"),
        ((1e-30, "own"), "1e-30"),
    ],
)
def test_formats(arguments, text):
    assert format_value(*arguments) == text
