"""Counts ballots that are in the clear."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from selftrust.apps.election.contest import IRV, SCHULZE, STV, Contest, Ranking
from selftrust.apps.election.methods.runoff import instant_runoff
from selftrust.apps.election.methods.schulze import from_pairwise, pairwise
from selftrust.apps.election.methods.stv import transferable_vote
from selftrust.apps.election.methods.totals import from_totals
from selftrust.apps.election.outcome import Count
from selftrust.errors import InputError


def count(
    contest: Contest, ballots: Iterable[Iterable[int | Iterable[int]] | None] | Mapping[Any, int]
) -> Count:
    """Count rankings, or a mapping from each ranking to its number. `None` is an invalid ballot."""
    runs = ballots.items() if isinstance(ballots, Mapping) else ((each, 1) for each in ballots)
    valid: Counter[Ranking] = Counter()
    invalid = 0
    for ranking, number in runs:
        if type(number) is not int or number < 0:
            raise InputError(f"a number of ballots must be whole and not negative, not {number!r}")
        if ranking is None:
            invalid += number
        else:
            valid[contest.normal_form(ranking)] += number
    found = _count_valid(contest, valid)
    return replace(found, ballots=found.ballots + invalid, invalid=invalid)


def _count_valid(contest: Contest, ballots: Counter[Ranking]) -> Count:
    if contest.method == IRV:
        return instant_runoff(contest, ballots)
    if contest.method == STV:
        return transferable_vote(contest, ballots)
    if contest.method == SCHULZE:
        return from_pairwise(contest, pairwise(len(contest.candidates), ballots), ballots.total())
    totals = [0] * len(contest.candidates)
    for ranking, number in ballots.items():
        for candidate in ranking[0] if ranking else ():
            totals[candidate] += number
    return from_totals(contest, totals, ballots.total())
