"""A project, a party's output or a report past a limit stays within the caps."""

import os
from pathlib import Path

import pytest

from selftrust.bench.environments import snapshot
from selftrust.bench.hosts import Pool
from selftrust.bench.model import Case
from selftrust.bench.report import render
from selftrust.errors import InputError
from selftrust.memory import usable_memory
from tests.bench.hosts.scripted import environment_in, run
from tests.bench.report.results import campaign, revision
from tests.limits.rows import MiB, capped, past, refused, services, sparse

pytestmark = services


@past("A snapshot")
@pytest.mark.parametrize(
    ("files", "size", "words"), [(1, 200_000_000, "200 MB"), (20_000, 0, "20,000 files")]
)
def test_a_project(files, size, words):
    """Only a campaign with hosts takes a snapshot, and it begins with this choice."""
    first = sparse("0", size)
    for number in range(1, files):
        os.link(first, str(number))
    assert len(snapshot.choose(Path.cwd())[1]) == files
    sparse("one more", 1)
    with refused(InputError, f"more than {words}, too much to send"):
        snapshot.choose(Path.cwd())


@past("What is kept")
def test_a_party_that_prints_more_than_the_memory_holds():
    """The agent that reads it inherits the caps."""
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").resolve())
    script = f"for _ in range({usable_memory() // MiB + 1}): print('x' * {MiB})\nsys.exit('end')"
    with Pool([], ssh_config=None, say=print) as pool:
        outcome = run(pool, environment_in(Path.cwd()), script, 1, time_limit=200)
    assert outcome.error.endswith("exited with status 1")
    assert outcome.output.endswith("[...]" + "x" * (16_384 - 5) + "\nend")


@past("Plots in a report")
@capped(seconds=30)
def test_a_report_of_hundreds_of_plots():
    def case(title, day, **params):
        return Case("f.py:f", 2, revision(f"v{day}", day), params=params, title=title)

    many = {case(f"part {k}", day, k=k): [1.0 + day] for k in range(200) for day in (1, 2)}
    bars = {case("bars", 1, kind=f"k{k}"): [1.0] for k in range(16 * 20)}
    page = render(campaign(bars | many))
    assert page.count("<svg") == 48
    assert "These are the first 12 of 20 panels" in page
    assert "Not plotted, as a page holds 48 plots at most" in page


@capped(seconds=15)
def test_a_report_of_the_most_cases_on_one_axis():
    page = render(campaign({Case("mul", 2, params={"count": k}): [1.0] for k in range(20_000)}))
    assert page.count("<svg") == 1
