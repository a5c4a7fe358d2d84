"""Powers and products of powers, by every method that the package has."""

from collections.abc import Callable, Mapping
from typing import Any

import gmpy2

from selftrust.groups import exponentiation as ex

from ..methods import METHODS
from ..timer import Timer
from .common import check, numbers
from .domains import Build, Points, Residues

_USUAL_KNOBS = {"k": 4, "entries": 8, "h": 4, "v": 2}
_MOST_COUNTED = 100
"""The evaluations over which operations are counted."""


async def exponentiation(
    rt: object,
    timer: Timer,
    *,
    method: str,
    arithmetic: str,
    modulus_bits: int | None,
    exponent_bits: int | None,
    bases: int,
    count: int,
    stage: str,
    uses: int | None,
    group: str,
    **given: int | None,
) -> None:
    square = arithmetic == "square"
    modulus_bits = modulus_bits or (2048 if square else 4096)
    bits = exponent_bits or (modulus_bits // 4 if square else 256)
    oracle = pow if method == "gmpy2" else gmpy2.powmod
    domain = (
        Points(group, bases)
        if arithmetic == "group"
        else Residues(modulus_bits, bases, square=square, oracle=oracle)
    )
    # If only tables are timed, one evaluation checks them.
    flat = numbers("exponents", bases * (1 if stage == "table" else count), bits)
    rows = [flat[start : start + bases] for start in range(0, len(flat), bases)]

    if METHODS[method].knobs:
        uses = uses or count
        knobs = _choose(method, given, bits, bases, uses)
        counter: ex.CountingArithmetic[None] = ex.CountingArithmetic()
        counted = len(
            _vartime(method, counter, range(bases), rows[:_MOST_COUNTED], bits, knobs)()()
        )
        tables, evaluations = counter.precomputation, counter.evaluation
        timer.record(
            multiplications_per_power=(tables.total / uses + evaluations.total / counted) / bases,
            table_multiplications=tables.total,
            evaluation_multiplications=evaluations.multiplications / counted,
            evaluation_squarings=evaluations.squarings / counted,
            **{f"chosen_{name}": value for name, value in knobs.items() if given[name] is None},
        )
        build = _vartime(method, domain.arithmetic, domain.bases, rows, bits, knobs)
    else:
        domain.native(method, flat[:2], bits)()()  # It starts the kernel's threads.
        build = domain.native(method, flat, bits)

    timer.operations = count
    results = await _time(timer, build, stage, count)
    check("powers", domain.listed(results), [domain.expected(row) for row in rows])


async def _time(timer: Timer, build: Build, stage: str, count: int) -> Any:
    if stage == "table":
        async with timer:
            for _ in range(count):
                evaluate = build()
        return evaluate()
    work = build() if stage == "evaluate" else lambda: build()()
    async with timer:
        return work()


def _choose(
    method: str, given: Mapping[str, int | None], bits: int, bases: int, uses: int
) -> dict[str, int]:
    """The method's own parameters, with those filled in that the campaign leaves unset."""
    fallback = dict(_USUAL_KNOBS)
    if method == "haenni_product":
        fallback["m"] = ex.haenni_product_parameter(bits=bits, count=bases)
    elif method == "haenni_fixed_base":
        fallback["k"], fallback["m"] = ex.haenni_fixed_base_parameters(bits=bits, count=uses)
    return {name: given[name] or fallback[name] for name in METHODS[method].knobs}


def _vartime(
    method: str,
    arithmetic: Any,
    bases: Any,
    rows: list[list[int]],
    bits: int,
    knobs: dict[str, int],
) -> Build:
    tabulate = getattr(ex, f"vartime_{method}")

    def products() -> Callable[[], list[Any]]:
        evaluate = tabulate(arithmetic, bases, **knobs)
        return lambda: [evaluate(row) for row in rows]

    def powers() -> Callable[[], list[Any]]:
        evaluate = tabulate(arithmetic, bases[0], bits=bits, **knobs)
        return lambda: [evaluate(exponent) for [exponent] in rows]

    return products if METHODS[method].product else powers
