"""The figures on the page about fixed point are the real ones."""

import functools
import operator
import re
from decimal import Decimal
from pathlib import Path

import pytest

from selftrust import BoundError, SecureFixed
from tests.parties import agreed

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "fixed-point.md").read_text()
ROWS = re.findall(r"^\| `(.*)` \| (\d.*\)) \|$", PAGE, re.M)


def inputs(rt, bits, count):
    zeros = [0] * count
    return SecureFixed.input(
        rt, 1, zeros, bits=bits, fraction_bits=bits // 2, signed=True, shape=count
    )


def costs(bits, expressions):
    async def main(rt):
        (x, y), v, online, cells = inputs(rt, bits, 2), inputs(rt, bits, 10), rt.stats.online, []
        for expression in expressions:
            x.scaled * y.scaled  # As in mid-program, something is left for a barrier to check.
            await rt.preprocess()
            triples, rounds = online.triples, online.rounds
            eval(
                expression, {"x": x, "y": y, "v": v, "Decimal": Decimal, "SecureFixed": SecureFixed}
            )
            await rt.preprocess()
            cells.append(f"{online.triples - triples:,} ({online.rounds - rounds})")
        return cells

    return agreed(2, main)


@pytest.mark.parametrize(
    ("column", "bits"),
    [(0, 16), *(pytest.param(*case, marks=pytest.mark.services) for case in [(1, 32), (2, 64)])],
)
def test_the_table_of_costs(column, bits):
    documented = {expression: cells.split(" | ")[column] for expression, cells in ROWS}
    assert "x / y" in documented
    assert dict(zip(documented, costs(bits, documented), strict=True)) == documented


@pytest.mark.parametrize(("bits", "factors"), [(64, 5), (32, 12)])
def test_the_longest_product(bits, factors):
    async def main(rt):
        *most, another = inputs(rt, bits, factors + 1)
        product = functools.reduce(operator.mul, most)
        with pytest.raises(BoundError, match="clip"):
            product * another
        return max(map(abs, product.bounds))

    assert agreed(2, main) == 2 ** (factors * (bits // 2 - 1))
