import math
import random
import statistics

import pytest

from selftrust.bench.model import PHASES, Case, Cost, Published
from selftrust.bench.report import render
from selftrust.bench.report.costs import mean_costs
from selftrust.bench.summary import run_values
from tests.bench.report.pages import page, plots, rows, text, texts
from tests.bench.report.results import campaign, revision
from tests.bench.samples import failure, outcome, sample, success

TIME = "Time for one operation"


def test_a_row_has_the_slowest_partys_time_for_one_operation_beside_the_published_one():
    runs = [
        outcome(sample(1, 0.1, operations=100), sample(2, seconds, operations=100))
        for seconds in (0.2, 0.3, 0.7)
    ]
    case = Case("mul", 2, published=[Published("A paper", 0.016, 0.0001)])
    report = page(campaign({case: runs}))
    assert rows(report.find(".//table")) == [
        {
            "Runs": "3",
            f"{TIME}/Mean": "4.00 ms",
            f"{TIME}/Deviation": "± 2.65 ms",  # The root of (4 + 1 + 9) / 2.
            "Published A paper/Value": "16.0 ± 0.1 ms",
            "Published A paper/Ratio": "0.250×",
            "Cost/CPU": "1.25 ms",
            "Cost/Rounds": "4",
            "Cost/Sent": "10 B",
            "Cost/Memory": "60.0 MB",
            "Set-up/Time": "250 ms",
            "Set-up/Rounds": "3",
            "Set-up/Sent": "700 B",
        }
    ]
    assert "other hardware" in text(report)


def test_preprocessing_is_shown_apart():
    run = success(3, 5.0, preprocessing=4.0, operations=10, figures={"depth": 7.0})
    report = page(campaign({Case("mul", 3): [run]}))
    [total], [apart] = map(rows, report.iter("table"))
    assert total[f"{TIME}/Mean"] == "500 ms"
    assert f"{TIME}/Deviation" not in total
    assert total["Recorded/depth"] == "7"
    assert [apart[f"{phase}/Time"] for phase in ("Online", "Preprocessing", "Set-up")] == [
        "100 ms",
        "400 ms",
        "250 ms",
    ]
    assert (apart["Online/Sent"], apart["Preprocessing/Sent"]) == ("100 B", "5.00 kB")
    assert "other hardware" not in text(report)


def test_common_settings_are_said_once_and_the_others_get_columns():
    results = {
        Case("mul", 3, options={"security": security}, params={"count": 5}): [failure()]
        for security in (40, 8)
    }
    section = page(campaign(results)).find(".//section")
    assert texts(section, "ul[@class='settings']/li") == ["benchmark mul", "parties 3", "count 5"]
    assert [row["security"] for row in rows(section.find(".//table"))] == ["8", "40"]


def test_a_campaign_says_where_and_on_what_it_ran():
    report = page(campaign({Case("mul", 2, revision("v1", 0)): [1.0]}, note="On the LAN."))
    article = report.find(".//article[@id='campaign-1']")
    assert dict(zip(texts(article, "dl/dt"), texts(article, "dl/dd"), strict=True)) == {
        "State": "finished 1 of 1 planned run succeeded",
        "Started": "2026-03-02 09:30 UTC, from desk",
        "Finished": "2026-03-02 09:50 UTC",
        "Hosts": "n1, n2",
        "Processors": "Imaginary 3000",
        "Kernel path": "portable",
        "selftrust": "0.1.0",
        "Python": "3.11.7",
        "Commits": "v1 0000000eeeee of 2026-03-01 09:30 UTC",
    }
    assert texts(article, "p") == ["On the LAN."]


def test_failures_and_missing_runs_are_told_apart():
    crash = failure("party 2: boom", "\x1b[31mTraceback\x1b[0m \0\udcff")
    results = {Case("mul", 2): [1.0, crash], Case("mul", 3): [crash, crash], Case("mul", 4): []}
    records = campaign(results, finished=False)
    report = page(records)
    assert [(row["Runs"], row[f"{TIME}/Mean"]) for row in rows(report.find(".//table"))] == [
        ("1, and 1 failed", "1.00 s"),
        ("2 failed", "–"),
        ("not run", "–"),
    ]
    assert texts(report, ".//ul[@class='failures']/li") == [
        "party 2: boom parties = 2: repeat 2 OutputTraceback \ufffd\ufffd",
        "party 2: boom parties = 3: repeat 1, repeat 2 OutputTraceback \ufffd\ufffd",
    ]
    assert [details.attrib for details in report.iter("details")] == [{}, {}]
    assert "interrupted 3 failed runs 1 of 14 planned runs succeeded" in text(report)
    assert not plots(report)


def test_costs_are_the_means_that_the_other_commands_use():
    draw = random.Random(1).randint

    def run(parties):
        def cost():
            return Cost(*(draw(1, 99) if n not in (1, 5) or draw(0, 5) else None for n in range(6)))

        samples = [
            sample(party, operations=draw(1, 9), costs={phase: cost() for phase in PHASES})
            for party in range(parties)
        ]
        return outcome(*samples) if draw(0, 3) else failure()

    records = campaign({Case("f", n): [run(n) for _ in range(n % 5)] for n in range(1, 10)})
    for phase in PHASES:
        for metric, means in mean_costs(records, phase).items():
            expected = [
                statistics.fmean(run_values(r, metric, phase) or [math.nan]) for r in records
            ]
            assert means == pytest.approx(expected, nan_ok=True)


def test_no_results():
    assert "There are no results yet" in render([])
