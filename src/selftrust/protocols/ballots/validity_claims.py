"""The two Σ-protocols of a validity proof. Every vector has one entry for each row of a list.

With Enc(m; r) = (g^r, g^m·K^r) and the row's ciphertexts C, every equation has the form
T = Enc(p; q)·Π C^k, where T is a first message. The prover knows the opening of every C, so it
makes each T as one encryption, and never branches on a secret.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from math import factorial
from operator import add, mul
from typing import NamedTuple, TypeAlias

from selftrust.groups import Group, Scalars


class Opened(NamedTuple):
    """Stands for Enc(number; exponent)."""

    number: Scalars
    exponent: Scalars


class Equation(NamedTuple):
    """T = Enc(opened)·Π (the product of some columns)^power."""

    opened: Opened
    powers: Sequence[tuple[Sequence[int], Scalars]]


Commitment: TypeAlias = tuple[list[Opened], Callable[[Scalars], list[Scalars]]]
"""The first messages, and what gives the replies to a challenge. Call that only once."""


def total(terms: Sequence[Scalars]) -> Scalars:
    return reduce(add, terms)


def _sum_of(row: Sequence[Opened], columns: Sequence[int]) -> Opened:
    parts = [row[column] for column in columns]
    return Opened(total([part.number for part in parts]), total([part.exponent for part in parts]))


@dataclass(frozen=True)
class SmallSum:
    """The columns add up to one of 0 to `most`: a disjunction with a branch for each."""

    columns: Sequence[int]
    most: int

    @property
    def firsts(self) -> int:
        return self.most + 1

    @property
    def replies(self) -> int:
        return 2 * self.most + 1

    def commit(self, group: Group, row: Sequence[Opened]) -> Commitment:
        value, exponent = _sum_of(row, self.columns)
        gaps = [branch - value for branch in range(self.firsts)]
        drawn = [group.random_scalars(len(value)) for _ in gaps]
        nonces = [group.random_scalars(len(value)) for _ in gaps]

        def reply(challenge: Scalars) -> list[Scalars]:
            # The true branch's gap is 0, so its first message does not fix its challenge.
            rest = challenge - total(drawn)
            shares = [e + true * rest for e, true in zip(drawn, _is_zero(group, gaps), strict=True)]
            return shares[:-1] + [y + e * exponent for y, e in zip(nonces, shares, strict=True)]

        return [Opened(gap * e, y) for gap, e, y in zip(gaps, drawn, nonces, strict=True)], reply

    def equations(self, challenge: Scalars, replies: Sequence[Scalars]) -> list[Equation]:
        shares = list(replies[: self.most])
        shares.append(total([challenge, *(-e for e in shares)]))
        return [
            Equation(Opened(e * branch, z), [(self.columns, -e)])
            for branch, (e, z) in enumerate(zip(shares, replies[self.most :], strict=True))
        ]


def _is_zero(group: Group, gaps: Sequence[Scalars]) -> list[Scalars]:
    """For gaps l − v: 1 at l = v and 0 elsewhere, by Lagrange's polynomials."""
    one, last = gaps[0] * 0 + 1, len(gaps) - 1
    before = list(accumulate(gaps[:-1], mul, initial=one))
    after = list(accumulate(gaps[:0:-1], mul, initial=one))
    flags = []
    for at in range(last + 1):
        scale = pow((-1) ** at * factorial(at) * factorial(last - at), -1, group.order)
        flags.append(before[at] * after[last - at] * scale)
    return flags


@dataclass(frozen=True)
class Transitive:
    """An asymmetric relation is a ranking: Σ out·(λ·out − κ) + in·(in − μ·out) = 0.

    The prover knows the opening of each candidate's two degrees, and shows that the same sum,
    with the degrees' ciphertexts as first factors, encrypts 0.
    """

    degrees: Sequence[Sequence[int]]
    """The columns that add up to each candidate's `out`, then those of each one's `in`."""
    strict: bool

    @property
    def firsts(self) -> int:
        return len(self.degrees) + 1

    @property
    def replies(self) -> int:
        return 2 * len(self.degrees) + 1

    def factors(self, degrees: Sequence[Scalars], one: Scalars | int) -> list[Scalars]:
        """What multiplies each degree. It is linear in the degrees and `one` together."""
        m = len(degrees) // 2
        outs, ins = degrees[:m], degrees[m:]
        if self.strict:
            return [out * 2 - one * (2 * m - 1) for out in outs] + list(ins)
        return [out - one * m for out in outs] + [i - o for o, i in zip(outs, ins, strict=True)]

    def commit(self, group: Group, row: Sequence[Opened]) -> Commitment:
        degrees = [_sum_of(row, columns) for columns in self.degrees]
        numbers, exponents = [d.number for d in degrees], [d.exponent for d in degrees]
        secrets = [*numbers, *exponents, _dot(exponents, self.factors(numbers, 1))]
        nonces = [group.random_scalars(len(numbers[0])) for _ in secrets]
        count = len(degrees)
        masks = self.factors(nonces[:count], 0)
        firsts = list(map(Opened, nonces[:count], nonces[count:-1]))
        firsts.append(Opened(_dot(numbers, masks), _dot(exponents, masks) - nonces[-1]))
        return firsts, lambda e: [y + e * x for y, x in zip(nonces, secrets, strict=True)]

    def equations(self, challenge: Scalars, replies: Sequence[Scalars]) -> list[Equation]:
        count = len(self.degrees)
        openings = [
            Equation(Opened(replies[at], replies[count + at]), [(columns, -challenge)])
            for at, columns in enumerate(self.degrees)
        ]
        powers = list(zip(self.degrees, self.factors(replies[:count], challenge), strict=True))
        return [*openings, Equation(Opened(challenge * 0, -replies[-1]), powers)]


Claim: TypeAlias = SmallSum | Transitive


def _dot(left: Sequence[Scalars], right: Sequence[Scalars]) -> Scalars:
    return total([a * b for a, b in zip(left, right, strict=True)])
