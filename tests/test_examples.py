"""Each example, run by the command in its docstring."""

import ast
import re
import runpy
import shlex
import statistics
import textwrap
from contextlib import closing

import numpy as np
import pytest

from selftrust import InputError
from tests.launch.rig import EXAMPLES, INSECURE, Command
from tests.parties import run

TUTORIAL = (EXAMPLES.parent / "docs" / "tutorial.md").read_text()

# The rows of examples/data/flats-*.csv, typed again so that the table reader is checked too.
AREAS = [34, 52, 61, 78, 95, 120, 45, 88, 140, 28, 57, 70, 104, 66]
RENTS = [480, 715.5, 890, 1120, 1345, 1980, 640, 1290, 2150, 455, 820, 1010, 1575.25, 930]


def summary(rents):
    counts, edges = np.histogram(rents, [0, 500, 1000, 1500, 2000, np.inf])
    return [
        f"mean {statistics.mean(rents):.2f}, variance {statistics.variance(rents):.2f}",
        ", ".join(f"{count} from {edge:.0f}" for count, edge in zip(counts, edges, strict=False)),
    ]


def fitted_line(areas, rents):
    slope, intercept = np.round(256 * np.polyfit(areas, np.round(rents), 1)) / 256
    return f"rent = {slope:.2f} * area {intercept:+.2f}"


OUTPUTS = {
    "millionaires.py": [f"[{n}] party 2 is richest" for n in (1, 2, 3)],
    "private_sum.py": [f"[{n}] the total is 160500, and the mean 53500.00" for n in (1, 2, 3)],
    "dot_product.py": ["[2] the score is 210"],
    "mix_and_sum.py": [f"[{n}] votes: no yes yes; seats: 12" for n in (1, 2, 3)],
    "encrypted_answers.py": [f"[{n}] 2 of 4 cycle and own no car" for n in (1, 2, 3)],
    "sealed_guesses.py": [f"[{n}] the guesses are 30, 12, 21" for n in (1, 2, 3)],
    "joint_statistics.py": sorted(f"[{n}] {line}" for n in (1, 2, 3) for line in summary(RENTS)),
    "regression.py": [f"[{n}] {fitted_line(AREAS, RENTS)}" for n in (1, 2, 3)],
    "intersection.py": ["[1] on both lists: ben@example.org eva@example.org"],
}


@pytest.mark.services
@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_example(name):
    docstring = ast.get_docstring(ast.parse((EXAMPLES / name).read_text()))
    command, *arguments = shlex.split(docstring.splitlines()[-1])
    assert (command, arguments[1]) == ("selftrust", f"examples/{name}")
    with closing(Command(arguments[0], *INSECURE, *arguments[1:], cwd=EXAMPLES.parent)) as done:
        assert done.finish() == 0, done.err
    assert sorted(done.out.splitlines()) == OUTPUTS[name]


@pytest.fixture
def play(tmp_path, capsys):
    """Run an example in memory, on a file for each party. Gives what it printed, and its costs."""

    def play(name, header, *tables):
        example = runpy.run_path(EXAMPLES / name)["main"]

        async def main(rt):
            await example(rt)
            return rt.stats.online.triples, rt.stats.online.rounds, rt.stats.online.bytes_sent

        for party, rows in enumerate(tables, 1):
            (tmp_path / f"{party}.csv").write_text("\n".join([header, *map(str, rows)]))
        costs = run(len(tables), main, args=[tmp_path / "{id}.csv"])
        return set(capsys.readouterr().out.splitlines()), costs

    return play


def test_statistics_look_the_same_however_the_rows_are_spread(play):
    even = play("joint_statistics.py", "rent", RENTS[:7], RENTS[7:])
    assert play("joint_statistics.py", "rent", [], RENTS) == even
    assert (even[0], even[1][0][0]) == (set(summary(RENTS)), 0)
    assert play("joint_statistics.py", "rent", [], [500])[0] == {"there are too few rows"}


def test_a_falling_line_at_the_limits_and_no_line_at_all(play):
    areas, rents = [0, 3, *[511] * 1023], [8191, 8000, *[17] * 1023]
    rows = [f"{area},{rent}" for area, rent in zip(areas, rents, strict=True)]
    printed, costs = play("regression.py", "area,rent", rows[:2], rows[2:], [])
    assert printed == {fitted_line(areas, rents)}
    flat = play("regression.py", "area,rent", ["50,700"], ["50,900"], [])
    assert flat == ({"rent = 0.00 * area +0.00"}, costs)
    assert f"It takes about {round(costs[0][0], -2):,} triples" in TUTORIAL


def test_an_intersection_hides_the_lengths(play):
    printed, costs = play("intersection.py", "email", "abcdefgh", "hxyzaAuv")
    assert printed == {"on both lists: a h"}
    assert play("intersection.py", "email", "a", "") == ({"on both lists:"}, costs)
    assert f"That takes {costs[0][0]} triples" in TUTORIAL
    with pytest.raises(InputError, match="more than 8 names"):
        play("intersection.py", "email", "a", "abcdefghi")


@pytest.mark.parametrize("name", ["joint_statistics.py", "regression.py", "intersection.py"])
def test_the_tutorial_quotes_the_example(name):
    [section] = [part for part in TUTORIAL.split("\n## ") if f"(../examples/{name})" in part]
    source = (EXAMPLES / name).read_text()
    [code] = re.findall(r"```python\n(.*?)```", section, re.S)
    [(command, output)] = re.findall(r"```console\n\$ (.*?\n)(.*?)```", section, re.S)
    assert textwrap.indent(code, "    ") in source
    assert command in source
    assert set(output.splitlines()) - {"..."} == {o for o in OUTPUTS[name] if o.startswith("[1]")}
