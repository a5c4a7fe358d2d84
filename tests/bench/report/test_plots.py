import importlib
import re
from collections import Counter

import matplotlib
import pytest

from selftrust.bench.model import Case, Published
from selftrust.bench.report import render
from selftrust.bench.report.charts import plan
from selftrust.bench.report.grid import Estimate, Grid
from selftrust.bench.report.scales import value_scales
from tests.bench.report.pages import page, parse, plots, text, texts
from tests.bench.report.results import HOSTILE, campaign, hostile, revision, security_grid
from tests.bench.samples import success

TIME = "Time for one operation"


def charts(results):
    return plan(Grid(campaign(results)))


def heights(path):
    return [float(y) for y in re.findall(r"[ML] \S+ (\S+)", path.get("d"))]


def test_points_error_bars_and_published_figures_lie_where_the_scale_says():
    results = {
        Case("mul", parties, published=[Published("A paper", theirs)]): runs
        for parties, runs, theirs in [(2, [0.001, 0.002, 0.003], 0.007), (3, [0.004], 0.009)]
    }
    [plot] = plots(page(campaign(results)))
    assert {"0", "2 ms", "8 ms", "parties"} <= set(texts(plot, ".//text"))
    paths = [path for path in plot.iter("path") if path.get("clip-path") and path.get("d")]
    zero, two, *_ = (heights(path)[0] for path in paths if "#e4e7eb" in path.get("style"))
    drawn = [
        ([round(2 * (y - zero) / (two - zero), 2) for y in heights(path)], "dash" in style)
        for path in paths
        if "#1b64b0" in (style := path.get("style"))
    ]
    assert sorted(drawn) == [([1, 3], False), ([2, 4], False), ([7, 9], True)]


def test_axes_that_vary_together_leave_no_point_alone():
    planned = charts(security_grid())
    assert [chart.x.name for chart in planned] == ["parties", "count", "security"]
    for chart in planned:
        lines = [series.rows for panel in chart.panels for series in panel.series]
        assert {len(line) for line in lines} == {len(chart.x.labels)}
        assert sorted(row for line in lines for row in line) == list(range(72))
    assert planned[0].legend == ["count = 5", "count = 10", "count = 30"]
    assert planned[0].panels[2].title == "security = 21, d = 5, lam = 0.5"


def test_no_line_joins_different_benchmarks_or_categories():
    for results in (
        {Case("mul", 2): [1.0], Case("open", 3): [2.0]},
        {Case("f", 2, params={"n": n, "kind": kind}): [1.0] for n, kind in enumerate("ab")},
    ):
        assert [chart.x for chart in charts(results)] == [None]


def test_a_setting_that_changes_part_way_starts_a_new_line():
    sizes = [(1, 1), (10, 1), (100, 2), (1000, 2)]
    [chart] = charts({Case("f", 2, params={"n": n, "k": k}): [1.0] for n, k in sizes})
    assert (chart.x.name, chart.legend) == ("n", ["k = 1", "k = 2"])


def test_a_recorded_figure_is_plotted_if_it_has_published_values():
    run = success(1, figures={"multiplications": 90.0, "other": 1.0})
    published = [Published("A paper", 100, metric="multiplications")]
    results = {Case("f", 1, params={"n": n}, published=published): [run] for n in (1, 10)}
    assert [chart.caption for chart in charts(results)] == [
        "multiplications against n",
        f"{TIME} against n",
    ]


def test_revisions_are_in_commit_order():
    revisions = [revision("HEAD", 9), revision("v10", 5), revision("v9", 2)]
    [plot] = plots(page(campaign({Case("mul", 2, one): [1.0] for one in revisions})))
    assert texts(plot, ".//text")[:3] == [f"{r.label} ({r.commit[:7]})" for r in revisions[::-1]]


def test_history_has_the_newest_result_for_each_commit():
    def nightly(number, day, seconds, **fields):
        case = Case("mul", 2, revision("HEAD", day))
        return campaign({case: [success(2, seconds, **fields)]}, number=number)

    assert page(nightly(1, 4, 1.0) + nightly(2, 4, 1.0)).find(".//*[@id='history']") is None
    records = nightly(1, 4, 900.0) + nightly(2, 3, 2.0) + nightly(3, 4, 1.0, processor="Newer")
    history = page(records).find(".//*[@id='history']")
    labels = texts(history, ".//text")
    assert labels[:2] == [revision("", day).commit[:7] for day in (3, 4)]
    assert labels[-2:] == ["2 s", "time"]
    assert "The machines differ" in text(history)


def test_the_newest_campaigns_get_the_plots_and_the_page_says_how_to_get_the_rest(monkeypatch):
    monkeypatch.setattr(importlib.import_module("selftrust.bench.report.page"), "MAX_PLOTS", 1)
    results = {Case("mul", 2): [1.0], Case("mul", 3): [2.0]}
    new, old, _ = page(campaign(results) + campaign(results, number=2)).iter("article")
    assert (len(plots(new)), len(plots(old))) == (1, 0)
    assert "--campaign 1" in text(old)
    assert "Not plotted" not in text(new)


@pytest.mark.parametrize(
    ("values", "log"),
    [([1e-6, 5], True), ([1, 20], False), ([0, 1e6], False), ([0], False), ([-5, -1], False)],
)
def test_a_scale_holds_every_value(values, log):
    [scale] = value_scales([[Estimate(value, None) for value in values]], "wall_seconds")
    assert scale.log == log
    assert scale.low <= min(values) <= max(values) <= scale.high
    assert len(set(scale.labels)) == len(scale.ticks) > 1


@pytest.mark.filterwarnings("error")
def test_names_stay_text():
    with matplotlib.rc_context({"text.usetex": True}):
        report = parse(render(hostile()))
    tags = Counter(element.tag for element in report.iter())
    assert (tags["script"], tags["img"], tags["style"]) == (0, 0, 1)
    assert texts(report, ".//h3")[3:] == HOSTILE
    assert {f"kind = {name}" for name in HOSTILE} <= {
        label[2:] for label in texts(report, ".//ul[@class='legend']/li")
    }
    assert {*HOSTILE[2:5]} <= {*texts(report, ".//svg//text")}

    ids = [element.get("id") for element in report.iter() if element.get("id")]
    assert len(ids) == len(set(ids))
    for element in report.iter():
        for link in filter(None, map(element.get, ("href", "clip-path"))):
            assert link == "data:," or link.removeprefix("url(").strip("#)") in ids
