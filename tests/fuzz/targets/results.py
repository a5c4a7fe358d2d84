"""The benchmarker's database, and the words that name it and its cases."""

import io
import json
import sqlite3
from contextlib import closing, suppress
from functools import cache
from unittest.mock import patch

from selftrust.bench import compare, export, listing
from selftrust.bench.compare_output import caveats, comparison_document, comparison_table
from selftrust.bench.store import database, open_database
from selftrust.bench.store.location import Server, locate
from selftrust.bench.terminal import document
from selftrust.errors import InputError, UsageError
from tests.fuzz.oracle import target
from tests.fuzz.rig import TESTS, as_text

CRITERIA = compare.Criteria(metric="wall_seconds", phase="timed", threshold=10, confidence=95)
ANALYSES = {
    "fits": [
        {"metric": "size", "against": "count", "model": model, "per": per, "published": [known]}
        for model, per, known in [
            ("line", "parties", {"source": "A", "a": 1.0, "b": 2.0, "share": None}),
            ("amdahl", "", {"source": "B", "a": None, "b": None, "share": 0.5}),
        ]
    ],
    "ratios": [{"metric": "rounds", "axis": "count", "of": 10, "to": 20}],
}
PUBLISHED = [{"source": "A", "value": 1.5, "deviation": 0.1, "metric": "wall_seconds"}]
JSON_COLUMNS = ("options", "params", "published", "analyses", "hosts", "figures")


def sample_database(path):
    """The stored sample, with all that a row can have."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript((TESTS / "formats/samples/bench/version_2.sql").read_text())
        values = json.dumps(ANALYSES), json.dumps(PUBLISHED)
        connection.execute("UPDATE selftrust_bench_cases SET analyses = ?, published = ?", values)
        connection.executescript(
            """UPDATE selftrust_bench_cases SET params = '{"count": 20}', revision = 'v1'
            WHERE id = 2; UPDATE selftrust_bench_samples SET figures = '{"size": 2.5}'"""
        )
        path.write_bytes(connection.serialize())
    return path


def database_cases(folder, show):
    """The file itself, and then the first row of each table as a JSON object."""
    path, backend = sample_database(folder / "results.db"), cache(database.SQLite)
    whole = path.read_bytes()

    def read(data):
        path.write_bytes(data)
        # A new engine would compile its statements anew.
        with (
            patch.object(database, "SQLite", backend),
            open_database(str(path), create=False) as results,
        ):
            campaigns, records = results.campaigns(), results.cases()
        show(campaigns, records)

    def with_row(table, columns, data):
        unfit = (sqlite3.Error, ValueError, TypeError, OverflowError, RecursionError)
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
            connection.deserialize(whole)
            with suppress(*unfit):
                row = dict(json.loads(data))
                for name in (name for name in columns if name in row):
                    value = json.dumps(row[name]) if name in JSON_COLUMNS else row[name]
                    connection.execute(f"UPDATE {table} SET {name} = ? WHERE rowid = 1", [value])
            changed = connection.serialize()
        read(changed)

    yield whole, read
    for name in ("campaigns", "cases", "runs", "samples"):
        with closing(sqlite3.connect(path)) as connection:
            connection.row_factory, table = sqlite3.Row, f"selftrust_bench_{name}"
            row = dict(connection.execute(f"SELECT * FROM {table}").fetchone())
        row |= {key: json.loads(row[key]) for key in JSON_COLUMNS if key in row}
        yield json.dumps(row).encode(), lambda data, t=table, c=tuple(row): with_row(t, c, data)


def compared(records, a, b):
    comparison = compare.compare(records, a, b, CRITERIA)
    comparison_table(comparison), list(caveats(comparison))
    document("comparison", **comparison_document(comparison))


@target((InputError, UsageError), runs=40)
def result_databases(folder):
    def show(campaigns, records):
        listing.campaign_table(campaigns), listing.case_table(records)
        listing.failures(records, in_full=True)
        document(
            "campaigns",
            campaigns=list(map(listing.campaign_document, campaigns)),
            cases=list(map(listing.case_document, records)),
            **listing.analysis_documents(records),
        )
        for write in export.WRITERS.values():
            write(export.Rows(records, failed=True), io.StringIO())
        compared(records, "count=10", "count=20")

    return database_cases(folder, show)


@target(runs=3, is_quick=False)
def reported_databases(folder):
    from selftrust.bench.report import render

    return database_cases(folder, lambda _, records: render(records).encode())


@target(UsageError, runs=200)
def database_words(folder):
    """`--db`, which is taken apart and not opened, and a side of `bench compare`."""

    def place(data):
        try:
            found = locate(as_text(data))
        except UsageError as error:
            assert "sesame" not in str(error), "it quotes a password"  # noqa: PT017
            raise
        assert not isinstance(found, Server) or found.url.isprintable()

    with open_database(str(sample_database(folder / "results.db")), create=False) as results:
        records = results.cases()
    yield b"postgresql://ann:sesame%26@a.test:5432,[::1]/results?sslmode=require", place
    yield b"sqlite:///results.db", place
    for seed in (b"count=10, revision=v1", b"campaign=second,count=10,checks=eager"):
        yield seed, lambda data: compared(records, as_text(data), "count=20")
