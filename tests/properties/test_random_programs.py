"""Seeded random programs give what Python's integers and fractions give, within their bounds.

A failure lists the program up to the wrong value. SELFTRUST_SEEDS=100:200 runs other programs.
"""

import os

import pytest

from tests.parties import run
from tests.properties import arrays, elementwise
from tests.properties.programs import NARROW, WIDE, Program

STEPS = elementwise.STEPS + arrays.STEPS
SEEDS = range(*map(int, os.environ.get("SELFTRUST_SEEDS", "0:1").split(":")))


def run_program(seed, widths, steps, *, parties=2, **options):
    """A step of `None` is any operation."""

    async def main(rt):
        program = Program(rt, seed, widths)
        for step in steps:
            program.step(step or program.pick(*STEPS))
        await program.check()

    run(parties, main, **options)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.__name__)
def test_an_operation_on_narrow_numbers(step, seed):
    run_program(f"{step.__name__} {seed}", NARROW, [step] * 5)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("variant", range(4))
def test_a_mixed_program(variant, seed):
    run_program(f"mixed {variant} {seed}", NARROW, [None] * 12)


@pytest.mark.services
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.__name__)
def test_an_operation_near_the_limits_of_width(step, seed):
    run_program(f"{step.__name__} {seed}", WIDE, [step] * 3)


@pytest.mark.services
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "options",
    [{"parties": 3}, {"group": "P-256"}, {"group": "secp256k1"}, {"checks": "eager"}],
    ids=str,
)
def test_a_mixed_program_under_other_options(options, seed):
    run_program(f"{options} {seed}", NARROW + WIDE[:6], [None] * 12, **options)
