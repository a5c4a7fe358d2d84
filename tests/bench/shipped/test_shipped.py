"""The shipped campaigns load, and each published figure is the paper's and sits on its case."""

import re
from pathlib import Path

import pytest

from selftrust.bench import shipped
from selftrust.bench.campaign import read_campaign
from selftrust.bench.worker.catalogue import BUILTINS
from tests.shared import shared_path

PAGE = (Path(__file__).resolve().parents[3] / "docs" / "benchmark-functions.md").read_text("utf-8")
VERIFICATUM = "000_9c21e8128448660f.txt"
CARON = "001_7d445e06ecf7c111.txt"
ORLANDI = "002_31d7e3aedff1c8f9.txt"
HAENNI = "003_d9b1b0b257a2a56d.txt"


def text(paper):
    return shared_path(f"papers/{paper}").read_text("utf-8")


def rows(first, width, paper=ORLANDI):
    """The table rows of that many cells whose first cell matches."""
    lines = (line.split("\t") for line in text(paper).splitlines())
    return [cells for cells in lines if len(cells) == width and re.fullmatch(first, cells[0])]


def cases(name):
    return [case for entry in read_campaign(name).entries for case in entry.cases]


def entered(name, *axes, scale=1):
    """Each published value and deviation, by its case's place on the axes."""
    figures = [
        (
            tuple(map(case.setting, axes)),
            [round(x * scale, 6) for x in (figure.value, figure.deviation) if x is not None],
        )
        for case in cases(name)
        for figure in case.published
    ]
    assert len(dict(figures)) == len(figures)
    return dict(figures)


def floats(*cells):
    return [float(cell) for cell in cells]


@pytest.mark.parametrize("name", shipped.names())
def test_it_loads_and_has_titles(name):
    campaign = read_campaign(name)
    assert campaign.name == name
    assert all(case.title for case in cases(name))
    if name.startswith(("orlandi", "haenni")):
        assert re.search(r"hardware.*differ", campaign.note)
        assert "curve" in campaign.note


@pytest.mark.parametrize(
    "part", ["table-1", "table-2", "table-3", "table-5", "table-6", "figure-1"]
)
def test_the_protocols_have_the_papers_settings(part):
    axes = ("paillier", "paillier_bits", "checks", "random_share")
    settings = {tuple(map(case.setting, axes)) for case in cases(f"orlandi-{part}")}
    assert settings == {("subgroup", 1024, "eager", "rand")}


def test_table_1():
    [times], [deviations] = rows(r"time \(ms\)", 9), rows(r"stdvar \(ms\)", 9)
    expected = {(n, 100): floats(times[n - 1], deviations[n - 1]) for n in range(2, 10)}
    assert entered("orlandi-table-1", "parties", "count", scale=1000) == expected


def test_table_2():
    lines = rows("[239]", 8)
    expected = {
        (int(time[0]),): floats(time[-1], deviation[-1])
        for time, deviation in zip(lines[::2], lines[1::2], strict=True)
    }
    assert entered("orlandi-table-2", "parties", scale=1000) == expected


def test_table_3():
    [levels], [counts] = rows("s", 10), rows("t", 10)
    expected = {
        (int(row[0]), int(levels[i]), int(counts[i])): floats(row[i])
        for row in rows("[239]", 10)
        for i in range(1, 10)
    }
    assert entered("orlandi-table-3", "parties", "security", "count") == expected
    axes = ("security", "d", "lam", "count", "parties")
    assert entered("orlandi-table-3", *axes).items() < entered("orlandi-table-6", *axes).items()


def test_table_4():
    labels = [(m, k) for m in ("k_ary", "k_ary_matrix", "sliding_window") for k in range(2, 6)]
    expected = {
        (*label, 1024 * i): floats(row[i])
        for label, row in zip(labels, rows(r"(2\^k -ary|ssw).*", 5), strict=True)
        for i in range(1, 5)
        if row[i]
    }
    assert len(expected) == 47
    assert entered("orlandi-table-4", "method", "k", "modulus_bits", scale=1000) == expected


def test_table_5():
    last = [row[2:] for row in rows("", 4) if row[1] == "1400"]
    expected = {(n,): floats(*row) for n, row in zip(range(2, 10), last, strict=True)}
    assert entered("orlandi-table-5", "parties", scale=1000) == expected


def test_table_6():
    expected = {
        (*map(int, row[:4]), n): floats(row[n + 2])
        for row in rows(r"\d+", 12)
        for n in range(2, 10)
    }
    assert entered("orlandi-table-6", "security", "d", "lam", "count", "parties") == expected


def test_haennis_counts():
    slides = text(HAENNI)
    [nine], [many] = (re.findall(rf"\(2047, {n}\) = (\d+) ?[$\\]", slides)[:1] for n in "9N")
    expected = {(9, None, None, 9): floats(nine), (9000, None, None, 9): floats(many)}
    for i, cell in enumerate(rows("Shuffle", 13, HAENNI)[0][1::2], 1):
        expected[1, 10**i, None, None] = [int(cell) / 2]
    for k, m, uses, value in re.findall(r"\^\{(\d+),(\d+)\}\(2047, (\d+)\) = (\d+)", slides):
        expected[1, int(uses), int(k), int(m)] = floats(value)
    assert entered("haenni", "bases", "uses", "k", "m") == expected


def test_the_manual_names_every_benchmark():
    """Their parameters are in what `bench shipped` prints."""
    assert {name for name in BUILTINS if f"`{name}`" not in PAGE} == set()


def published_fits(name, title):
    """By the group and the metric."""
    return {
        (case.setting("group"), fit.metric): fit.published
        for case in cases(name)
        for fit in case.fits
        if case.title == title and fit.published
    }


@pytest.mark.parametrize(
    ("title", "variable", "steps"),
    [
        ("Rows", "N", ["mix", "shuffle", "decrypt"]),
        ("Parties", "lambda", ["shuffle"]),
        ("Threshold", "lambda", [None, "decrypt"]),
        ("Width", "kappa, ?omega", ["shuffle", "decrypt"]),
        ("Key width", "kappa, ?omega", ["shuffle", "decrypt"]),
    ],
)
def test_verificatums_lines(title, variable, steps):
    appendices = re.split(r"#### A\.\d", text(VERIFICATUM).replace("\\*", "*"))[1:]
    metrics = ["{}_seconds", "verify_{}_seconds", "{}_traffic_bytes", "{}_record_bytes"]
    found, expected = published_fits("verificatum-study", title), {}
    for group, appendix in zip(["P-256", "P-521", "modp3072", "modp8192"], appendices, strict=True):
        sizes = {"lambda": r"Operation \((\d+)", "kappa, ?omega": r"shuffling of (\d+)"}
        size = int(re.search(sizes[variable], appendix)[1]) if variable in sizes else 1
        # Where the rows are wide, a second line is for both widths above 1.
        first = re.sub(r"\} else \{.*?\}", "", appendix, flags=re.S)
        wide = (group, variable) == ("modp8192", "kappa, ?omega")
        for letter, metric in zip("evcp", metrics, strict=True):
            line = rf"\b{letter}\({variable}\) = ([\d.]+) \* [a-zN *]+ \+ (-?[\d.]+) \((\w+)\)"
            for step, (a, b, unit) in zip(
                steps[: 1 if wide else 3], re.findall(line, first), strict=False
            ):
                scale = {"ms": 1e-3, "bytes": 1, "KB": 1e3}[unit] / size
                if step:
                    numbers = [float(a) * scale, float(b) * scale]
                    expected[group, metric.format(step)] = pytest.approx(numbers, rel=1e-12)
    assert {key: [fit.a, fit.b] for key, [fit] in found.items()} == expected


@pytest.mark.parametrize(("title", "column"), [("Shuffle and proof", 2), ("Verification", 3)])
def test_carons_shares(title, column):
    table = [line.split("|") for line in text(CARON).splitlines() if re.match(r"\| 100\D+ ", line)]
    expected = {row[1].strip(): float(row[column].strip(" %")) for row in table if len(row) == 5}
    [((group, _), shares)] = published_fits("caron-study", title).items()
    found = {re.search(r"100\w+", one.source)[0]: 100 * one.share for one in shares}
    assert (group, found) == ("electionguard", pytest.approx(expected))


def test_haennis_shuffle():
    expected = {
        ("fixed_base", 10**i, f"{step}_per_vote"): float(rows(name, 13, HAENNI)[0][2 * i - 1])
        for step, name in [("shuffle", "Shuffle"), ("prove", "Generate.*"), ("verify", "Verify.*")]
        for i in (1, 2, 3)
    }
    assert expected == {
        (case.setting("method"), case.setting("count"), figure.metric): figure.value
        for case in cases("haenni-shuffle")
        for figure in case.published
    }
