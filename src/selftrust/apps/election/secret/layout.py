"""A ballot of the secret count, as a row of bits."""

from collections.abc import Sequence
from itertools import permutations, takewhile
from typing import TYPE_CHECKING

from selftrust.apps.election.contest import APPROVAL, CUT, IRV, PLURALITY, Contest, Ranking
from selftrust.errors import InputError
from selftrust.protocols.ballots.validity import AtMost, Order, Rule

if TYPE_CHECKING:
    from selftrust.apps.election.definition import Election

MAX_WIDTH = 2000
"""It admits a ranking of 45 candidates, and keeps a ballot in P-256 under a megabyte."""


class BitLayout:
    """Each contest has a bit for each candidate or, if it is ranked, for each ordered pair."""

    def __init__(self, election: "Election") -> None:
        self._contests = election.contests
        self._columns: list[range] = []
        self.width = 0
        rules: list[Rule] = []
        for contest in self._contests:
            m = len(contest.candidates)
            ranked = is_ranked(contest)
            if ranked and m == 1:
                raise InputError(f"{contest.name} has one candidate to rank; use plurality for it")
            columns = range(self.width, self.width + (m * (m - 1) if ranked else m))
            self._columns.append(columns)
            self.width = columns.stop
            if ranked:
                rules.append(Order(columns, m, _is_cut(contest)))
            elif contest.marks < m:
                rules.append(AtMost(columns, contest.marks))
        if self.width > MAX_WIDTH:
            raise InputError(
                f"a secret ballot would have {self.width:,} bits, and the limit is {MAX_WIDTH:,} "
                "(a ranking of 45 candidates); use the mixed count, or fewer candidates"
            )
        self.rules = tuple(rules)
        self.summed = [
            column
            for contest, columns in zip(self._contests, self._columns, strict=True)
            if contest.method != IRV
            for column in columns
        ]

    def columns(self, contest_index: int) -> range:
        return self._columns[contest_index]

    def encode(self, marks: Sequence[Ranking]) -> list[int]:
        if len(marks) != len(self._contests):
            raise InputError(
                f"a ballot needs one ranking for each contest: {len(self._contests)}, "
                f"not {len(marks)}"
            )
        pairs = zip(self._contests, marks, strict=True)
        return [bit for contest, ranking in pairs for bit in _bits(contest, ranking)]


def is_ranked(contest: Contest) -> bool:
    return contest.method not in (PLURALITY, APPROVAL)


def _is_cut(contest: Contest) -> bool:
    return contest.method == IRV and contest.shared_ranks == CUT


def _bits(contest: Contest, ranking: Ranking) -> list[int]:
    ranking, m = contest.normal_form(ranking), len(contest.candidates)
    if _is_cut(contest):
        ranking = tuple(takewhile(lambda rank: len(rank) == 1, ranking))
    places = [m] * m
    for place, rank in enumerate(ranking):
        for candidate in rank:
            places[candidate] = place
    if is_ranked(contest):
        return [int(a < b) for a, b in permutations(places, 2)]
    return [int(place < m) for place in places]
