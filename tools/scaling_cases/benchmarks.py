"""Campaigns, and what reads their results."""

import io
import itertools
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from selftrust.bench import compare, export, listing
from selftrust.bench.campaign import read_campaign
from selftrust.bench.compare_output import comparison_table
from selftrust.bench.environments import snapshot
from selftrust.bench.model import PHASES, Cost, Outcome, Revision, Sample
from selftrust.bench.model import Case as BenchCase
from selftrust.bench.plan import plan
from selftrust.bench.report import render
from selftrust.bench.store import open_database

from .common import case, written


@case("Reading and planning a campaign", "Cases in a grid", 500, grid=True)
@case("Reading and planning a campaign", "Benchmarks", 200, grid=False)
def campaign(n, grid):
    counts = list(range(1, n + 1))
    tables = [f'[[benchmark]]\nname = "mul"\ncount = {c}' for c in ([counts] if grid else counts)]
    path = written("campaign.toml", tables)
    return lambda: plan(read_campaign(path))


@case("Choosing a snapshot", "Files", 1000)
def project(n):
    for k in range(n):
        Path(str(k // 50)).mkdir(exist_ok=True)
        written(f"{k // 50}/{k}.py", ["pass"])
    return partial(snapshot.choose, Path.cwd())


START = datetime(2030, 1, 1, tzinfo=UTC)


def stored(runs=1, cases=1, sections=1, campaigns=1):
    """Make a database, with a revision for each campaign. Gives the function that reads it."""
    where = {"host": "n1", "processor": "p", "kernel_path": "k", "python": "3", "version": "1"}
    with open_database("results.sqlite", create=True) as database:
        for day in range(campaigns):
            revision = Revision(f"v{day}", f"{day:040x}", START + timedelta(day))
            planned = [
                BenchCase("mul", 2, revision, params={"count": k + 1, "part": s}, title=f"Part {s}")
                for s, k in itertools.product(range(sections), range(cases))
            ]
            total = len(planned) * runs
            with database.begin("made up", "", str(day), planned, total, fresh=True) as execution:
                for each, repeat in itertools.product(planned, range(1, runs + 1)):
                    costs = dict.fromkeys(
                        PHASES, Cost(1 + repeat % 7 / 100, 0.5, 4, 1000, 1, 10**6)
                    )
                    sample = Sample(party=1, operations=1, costs=costs, **where)
                    execution.add(each, repeat, Outcome(START, ("n1",), (sample,)))
                execution.finish()

    def read():
        with open_database("results.sqlite", create=False) as database:
            return database.cases()

    return read


@case("Exporting results", "Runs", 200, grows_in="runs")
@case("Exporting results", "Cases", 200, grows_in="cases")
def exported(n, grows_in):
    read = stored(**{grows_in: n})

    def work():
        export.write_csv(export.Rows(read(), failed=True), file := io.StringIO())
        return file.tell()

    return work


@case("`bench list`", "Cases", 200, grows_in="cases")
@case("`bench list`", "Benchmarks", 200, grows_in="sections")
def listed(n, grows_in):
    read = stored(**{grows_in: n})
    return lambda: listing.case_table(read())


@case("`bench compare`", "Cases", 100)
def compared(n):
    read = stored(runs=2, cases=n, campaigns=2)
    return lambda: comparison_table(compare.compare(read(), "v0", "v1", compare.Criteria()))


@case("`bench report`", "Runs", 200, grows_in="runs")
@case("`bench report`", "Cases", 500, grows_in="cases")
@case("`bench report`", "Benchmarks", 200, grows_in="sections")
@case("`bench report`", "Campaigns", 50, grows_in="campaigns")
def reported(n, grows_in):
    read = stored(**{grows_in: n})
    return lambda: render(read())
