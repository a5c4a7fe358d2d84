"""What a row of bits can be required to obey."""

from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

from selftrust.errors import UsageError
from selftrust.protocols.ballots.validity_claims import Claim, SmallSum, Transitive


@dataclass(frozen=True)
class AtMost:
    """At most so many of these columns are 1."""

    columns: range
    most: int

    def __post_init__(self) -> None:
        _check_columns(self.columns)
        if type(self.most) is not int or not 0 <= self.most <= len(self.columns):
            raise UsageError(f"most must be a whole number from 0 to {len(self.columns)}")

    @property
    def text(self) -> str:
        return f"at-most {self.columns.start} {self.columns.stop} {self.most}"

    def claims(self) -> list[Claim]:
        return [SmallSum(self.columns, self.most)]


@dataclass(frozen=True)
class Order:
    """The columns say "a is above b", row by row without the diagonal, and form a ranking.

    If it is `strict`, only the last rank may be shared.
    """

    columns: range
    candidates: int
    strict: bool = False

    def __post_init__(self) -> None:
        _check_columns(self.columns)
        m = self.candidates
        if type(m) is not int or m < 2 or len(self.columns) != m * (m - 1):
            raise UsageError("an order of m candidates, at least 2, has m·(m − 1) columns")

    @property
    def text(self) -> str:
        kind = "strict-order" if self.strict else "order"
        return f"{kind} {self.columns.start} {self.columns.stop} {self.candidates}"

    def column(self, a: int, b: int) -> int:
        """That of "a is above b"."""
        return self.columns[a * (self.candidates - 1) + b - (b > a)]

    def claims(self) -> list[Claim]:
        everyone, at = range(self.candidates), self.column
        pairs = [SmallSum((at(a, b), at(b, a)), 1) for a, b in combinations(everyone, 2)]
        outs = [[at(a, b) for b in everyone if b != a] for a in everyone]
        ins = [[at(b, a) for b in everyone if b != a] for a in everyone]
        return [*pairs, Transitive(outs + ins, self.strict)]


Rule: TypeAlias = AtMost | Order


def _check_columns(columns: object) -> None:
    if not isinstance(columns, range) or not columns or columns.step != 1 or columns.start < 0:
        raise UsageError("a rule's columns must be a range of neighbours, such as range(0, 3)")
