"""Made-up results, for the tests of everything that reads them."""

import itertools
import random
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, insert, select

from selftrust.bench.model import Cost, Outcome, Sample
from selftrust.bench.store import open_database, schema
from selftrust.bench.store.execution import run_row, sample_row

_MOMENTS = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=n) for n in itertools.count())


def sample(party=1, seconds=1.0, *, preprocessing=0.0, operations=1, **fields):
    """`seconds` is the timed wall time of all operations, and `preprocessing` is a part of it."""
    made = Cost(preprocessing, preprocessing / 2, 20, 50_000, operations, 60_000_000)
    if not preprocessing:
        made = Cost(0.0, 0.0, 0, 0, 0, 0)
    rest = seconds - preprocessing
    costs = {
        "timed": Cost(
            seconds, seconds / 2, 4 + made.rounds, 1000 + made.bytes_sent, operations, 60_000_000
        ),
        "online": Cost(rest, rest / 2, 4, 1000, operations, 50_000_000),
        "preprocessing": made,
        "setup": Cost(0.25, 0.125, 3, 700, 0, 40_000_000),
        "untimed": Cost(0.5, 0.375, 2, 300, 0, 45_000_000),
    }
    usual = {
        "host": f"n{party}",
        "processor": "Imaginary 3000",
        "kernel_path": "portable",
        "python": "3.11.7",
        "version": "0.1.0",
        "costs": costs,
    }
    return Sample(party=party, operations=operations, **usual | fields)


def outcome(*samples):
    return Outcome(next(_MOMENTS), tuple(each.host for each in samples), samples)


def success(parties=3, seconds=1.0, **fields):
    """A run in which every party measures the same. The keywords are those of `sample`."""
    return outcome(*(sample(party, seconds, **fields) for party in range(1, parties + 1)))


def failure(error="party 2: ValueError: wrong", output="Traceback\nValueError: wrong\n"):
    return Outcome(next(_MOMENTS), ("n1", "n2"), error=error, output=output)


def noisy(seconds, repeats=5, seed=0):
    """Times within a few per cent of `seconds`."""
    generator = random.Random(seed)
    return [seconds * generator.lognormvariate(0, 0.02) for _ in range(repeats)]


def fill(url, results, *, name="made-up", note="", finish=True):
    """Store a campaign, and return its number. It is quick even for 100,000 samples.

    `results` maps each Case to its runs. A run is an Outcome, or just its seconds.
    """
    planned = sum(map(len, results.values()))
    with (
        open_database(str(url), create=True) as database,
        database.begin(name, note, name, list(results), planned, fresh=True) as execution,
    ):

        def store(connection):
            last = connection.scalar(select(func.max(schema.runs.c.id))) or 0
            runs, samples = [], []
            for case, made in results.items():
                for repeat, run in enumerate(made, 1):
                    run = run if isinstance(run, Outcome) else success(case.parties, run)
                    last += 1
                    runs.append(run_row(execution._case_ids[case.key], repeat, run) | {"id": last})
                    samples += [sample_row(last, each) for each in run.samples]
            for table, rows in ((schema.runs, runs), (schema.samples, samples)):
                if rows:
                    connection.execute(insert(table), rows)
            if runs and connection.dialect.name == "postgresql":
                connection.execute(select(func.setval(f"{schema.runs.name}_id_seq", last)))

        database._link.transact(store, write=True)
        if finish:
            execution.finish()
        return execution.id
