"""Equations that are checked together, with one multi-scalar multiplication."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

from selftrust.commit import Opening, Pedersen
from selftrust.groups import Elements, Group, Scalars


@dataclass(frozen=True, slots=True)
class Equation:
    """Π bases^exponents = Com(opening). The exponents are public, and the opening may be secret.

    Whoever makes one has raised it to a fresh random weight, so that any number can be multiplied.
    """

    bases: Elements
    exponents: Scalars
    opening: Opening


def all_hold(scheme: Pedersen, equations: Sequence[Equation]) -> bool:
    terms = [(equation.bases, equation.exponents) for equation in equations]
    opening = reduce(add, [equation.opening for equation in equations])
    return vartime_product(scheme.group, terms) == scheme.commit(opening)


def vartime_product(group: Group, terms: Sequence[tuple[Elements, Scalars]]) -> Elements:
    bases = group.concatenate_elements([bases for bases, _ in terms])
    return bases.vartime_multi_power(group.concatenate_scalars([powers for _, powers in terms]))
