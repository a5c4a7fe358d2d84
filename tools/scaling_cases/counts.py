"""Ballots in the clear: their files, and the methods that count them."""

import random
from functools import partial

from selftrust.apps import count_ballots, read_ballots
from selftrust.apps import election as elections
from selftrust.apps.election import report
from selftrust.apps.election.outcome import Result

from .common import case, written


def rankings(ballots, candidates, marks):
    draw = random.Random(0)
    return [draw.sample(range(candidates), marks) for _ in range(ballots)]


def ballot_file(kind, ballots, candidates, marks):
    orders = [[str(c + 1) for c in each] for each in rankings(ballots, candidates, marks)]
    names = [f"Person {c + 1}" for c in range(candidates)]
    if kind == "blt":
        lines = [f"{candidates} 1", *(f"1 {' '.join(each)} 0" for each in orders), "0"]
        lines += [f'"{name}"' for name in [*names, "Title"]]
    elif kind == "soi":
        lines = [f"# ALTERNATIVE NAME {c}: {name}" for c, name in enumerate(names, 1)]
        lines += [f"1: {','.join(each)}" for each in orders]
    else:
        lines = [",".join(f"Rank {rank + 1}" for rank in range(marks))]
        lines += [",".join(f"Person {c}" for c in each) for each in orders]
    return partial(read_ballots, written(f"ballots.{kind}", lines))


@case("BLT file", "Ballots", 2000, kind="blt")
@case("PrefLib file", "Ballots", 2000, kind="soi")
@case("CSV ballots", "Ballots", 4000, kind="csv")
def many_ballots(n, kind):
    return ballot_file(kind, n, 12, 5)


@case("BLT file", "Candidates, all ranked", 100, kind="blt")
@case("PrefLib file", "Candidates, all ranked", 100, kind="soi")
@case("CSV ballots", "Candidates, all ranked", 100, kind="csv")
def long_ballots(n, kind):
    return ballot_file(kind, 50, n, n)


@case("CSV ballots", "Contests", 20)
def contests(n):
    titles = ",".join(f"Seat {chr(0x4E00 + k)} Rank {rank}" for k in range(n) for rank in (1, 2))
    rows = (",".join([f"Person {a},Person {b}"] * n) for a, b in rankings(200, 5, 2))
    return partial(read_ballots, written("ballots.csv", [titles, *rows]))


@case("CSV ballots", "A cell's length", 1000)
def remarks(n):
    rows = (f"Person {k % 3},{k} {'ab ' * (n // 3)}" for k in range(50))
    return partial(read_ballots, written("ballots.csv", ["Rank 1,Comment", *rows]))


@case("Plurality", "Ballots", 5000, method="plurality")
@case("Approval", "Ballots", 5000, method="approval")
@case("Instant runoff", "Ballots", 5000, method="irv")
@case("STV", "Ballots", 5000, method="stv")
@case("Schulze", "Ballots", 5000, method="schulze")
def count(n, method, candidates=12, marks=6, ballots=None):
    names = tuple(f"Person {c}" for c in range(candidates))
    contest = elections.Contest("Chair", names, method, seats=3 if method == "stv" else 1)
    return partial(count_ballots, contest, rankings(ballots or n, candidates, marks))


@case("Instant runoff", "Candidates ²", 100, method="irv")
@case("STV", "Candidates ²", 100, method="stv")
@case("Schulze", "Candidates ²", 100, method="schulze")
def count_of_many(n, method):
    return count(n, method, candidates=n, marks=n, ballots=51)


@case("A result as text, CSV and JSON", "Candidates ²", 50)
def shown(n):
    result = Result(51, 0, (count_of_many(n, "irv")(),))
    return lambda: [form(result) for form in (report.to_text, report.to_csv, report.to_json)]
