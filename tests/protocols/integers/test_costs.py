"""The operations cost what docs/integers.md says, and an array takes the rounds of one number."""

import re
from pathlib import Path

import pytest

from selftrust import SecureInt
from tests.parties import agreed
from tests.protocols.integers.ranges import secret

PAGE = (Path(__file__).resolve().parents[3] / "docs" / "integers.md").read_text()
WIDTHS = (8, 16, 32, 64)
ROWS = {
    expression.replace("\\|", "|"): re.findall(r"([\d,]+) \((\d+)\)", cells)
    for expression, cells in re.findall(r"^\| `([^`]+)` ((?:\| [\d,]+ \(\d+\) ){4})\|$", PAGE, re.M)
}


def cost(expression, bits, count=1):
    """Triples and rounds, for operands that are fresh from a product and so need a barrier."""
    half = 2 ** (bits - 1)
    unsigned, signed = (0, 2 * half - 1), (-half, half - 1)
    ranges = {"x": unsigned, "y": unsigned, "s": signed, "t": signed, "n": (0, 7), "b": (0, 1)}
    code = compile(expression, "integers.md", "eval")

    async def main(rt):
        names = [name for name in ranges if name in code.co_names]
        inputs = {name: secret(rt, [1] * count, *ranges[name]) for name in names}
        one, spent = secret(rt, [1]), []
        for evaluated in (False, True):
            await rt.synchronize()
            before = rt.stats.online.triples, rt.stats.online.rounds
            operands = {name: x * one for name, x in inputs.items()}
            if evaluated:
                eval(code, {"SecureInt": SecureInt}, operands)
            await rt.synchronize()
            spent.append((rt.stats.online.triples - before[0], rt.stats.online.rounds - before[1]))
        return tuple(with_it - without for without, with_it in zip(*spent, strict=True))

    return agreed(2, main)


def documented(expression, bits):
    return tuple(int(n.replace(",", "")) for n in ROWS[expression][WIDTHS.index(bits)])


def test_no_row_of_the_table_is_missed():
    table = PAGE.split("| Expression |")[1].split("\n\n")[0]
    assert len(ROWS) == len(table.splitlines()) - 2 > 0


@pytest.mark.parametrize(
    "bits", [8, *(pytest.param(bits, marks=pytest.mark.services) for bits in WIDTHS[1:])]
)
def test_the_table(bits):
    assert {row: cost(row, bits) for row in ROWS} == {row: documented(row, bits) for row in ROWS}


@pytest.mark.parametrize(
    ("method", "expression"),
    [("__divmod__", "x // 10"), ("__divmod__", "x // y"), ("isqrt", "x.isqrt()")],
)
def test_docstrings_agree_with_the_table(method, expression):
    triples, rounds = documented(expression, 32)
    assert re.search(rf"\b{triples} (triples )?in {rounds}\b", getattr(SecureInt, method).__doc__)


@pytest.mark.services
@pytest.mark.parametrize("expression", ["x // 10", "x.to_bits(4)"])
def test_a_thousand_take_the_rounds_of_one(expression):
    triples, rounds = documented(expression, 8)
    assert cost(expression, 8, count=1000) == (1000 * triples, rounds)


def test_bits_are_paid_for_once():
    again = "x.to_bits(), x.to_bits(3), x.to_bits(20), x >> 3, x % 4, x & 6, (x ^ 9) >> 1, x | -5"
    assert cost(again, 8) == documented("x.to_bits()", 8)
    made = "(z := SecureInt.from_bits([b, b, b], signed=True)).to_bits(), z >> 1, z & 5"
    assert cost(made, 8) == (0, 0)


def test_a_chain_of_logic_splits_only_its_inputs():
    assert cost("((x ^ y) | x) & y", 8)[0] == 2 * documented("x.to_bits()", 8)[0] + 3 * 8


@pytest.mark.parametrize("expression", ["x // y", "x.isqrt()", "x ^ y", "x >> n"])
def test_an_array_takes_the_rounds_of_one(expression):
    triples, rounds = documented(expression, 8)
    assert cost(expression, 8, count=3) == (3 * triples, rounds)
