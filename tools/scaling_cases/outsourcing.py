"""The three steps on an encrypted table, for each purpose."""

import shutil
from functools import partial
from pathlib import Path

from selftrust.apps import outsource
from selftrust.apps.outsource.queries.weights import read_weights

from .common import case, written


def table(rows, columns, start=0):
    lines = (
        ",".join(str((r + c) % 977) for c in range(columns)) for r in range(start, start + rows)
    )
    return written("table.csv", [",".join(f"c{c}" for c in range(columns)), *lines])


def ignore(_warning):
    pass


def steps(query, rows, columns, uploads=1):
    """Each leaves the files that the next needs, and can be repeated."""
    files = [f"{number}.upload" for number in range(uploads)]
    tables = [Path(table(rows, columns, k)).rename(f"{k}.csv") for k in range(uploads)]

    def encrypt():
        shutil.rmtree("client", ignore_errors=True)
        for path, out in zip(tables, files, strict=True):
            Path(out).unlink(missing_ok=True)
            settings = {"client": "client", "out": out, "append": out != files[0], "warn": ignore}
            outsource.upload(path, query.purpose, **settings)
        return files

    def compute():
        Path("result").unlink(missing_ok=True)
        return outsource.compute(files, query, out="result")

    return encrypt, compute, partial(outsource.verify, "result", query, client="client")


def one_step(n, make, position):
    *earlier, timed = make(n)[: position + 1]
    for step in earlier:
        step()
    return timed


def each_step(what, grows, size):
    def register(make):
        for position, verb in enumerate(("Encrypting", "Computing", "Verifying and decrypting")):
            case(f"{verb}: {what}", grows, size)(partial(one_step, make=make, position=position))

    return register


@each_step("variance", "Rows", 32_768)
def many_rows(n):
    return steps(outsource.Query("variance"), n, 1)


@each_step("mean", "Columns", 10)
def many_columns(n):
    return steps(outsource.Query("mean"), 3, n)


@each_step("mean", "Uploads", 5)
def many_uploads(n):
    return steps(outsource.Query("mean"), 3, 1, uploads=n)


@each_step("weighted", "Rows", 10)
def weighted(n):
    return steps(outsource.Query("weighted", weights=range(1, n + 1)), n, 2)


@each_step("polynomial", "Rows", 32_768)
def polynomial(n):
    return steps(outsource.Query("polynomial", point=3), n, 1)


@case("File of weights", "Rows", 1000)
def weights(n):
    return partial(read_weights, written("weights.txt", (f"{k % 97}.25" for k in range(n))))
