"""The page on arrays gives true costs, and lists functions that exist."""

import re
from pathlib import Path

import numpy
import pytest

import selftrust
from selftrust.runtime import numpy_functions, numpy_operators
from tests.parties import agreed

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "arrays.md").read_text()


def table(head):
    rows = PAGE.split(f"\n| {head} |")[1].split("\n\n")[0].splitlines()[2:]
    return [row.strip("| ").split(" | ") for row in rows]


@pytest.mark.parametrize(("expression", "rounds", "triples"), table("Expression"))
def test_costs(expression, rounds, triples):
    async def main(rt):
        names = {name: getattr(selftrust, name) for name in ("lookup", "maximum", "sort")}
        for name, bits, shape in [("x", 8, 16), ("b", 1, 16), ("i", 4, ())]:
            zeros = numpy.zeros(shape, int)
            names[name] = selftrust.SecureInt.input(rt, 1, zeros, bits=bits, shape=shape)
        # An unchecked product comes first, as in mid-program, so a comparison needs its barrier.
        names["i"] * names["i"]
        await rt.preprocess()
        online = rt.stats.online
        before = online.rounds, online.triples
        eval(expression.strip("`"), names)
        await rt.preprocess()
        return online.rounds - before[0], online.triples - before[1]

    assert agreed(2, main) == (int(rounds), int(triples))


def test_the_list_of_numpy_functions_is_whole():
    names = [name for _, cell in table("Kind") for name in re.findall(r"`(\w+)`", cell)]
    offered = [*numpy_functions._BY_NAME, *numpy_operators._ELEMENTWISE]
    aliases = {"amax", "amin", "around"}
    assert {getattr(numpy, name) for name in names} == {
        getattr(numpy, name) for name in set(offered) - aliases
    }
