"""Plurality and approval: the highest totals win."""

from collections.abc import Mapping, Sequence

from selftrust.apps.election.contest import PLURALITY, Contest
from selftrust.apps.election.outcome import Count, Round
from selftrust.errors import VerificationError


def from_totals(contest: Contest, totals: Sequence[int] | Mapping[int, int], ballots: int) -> Count:
    """Of candidates who tie for the last seat, those listed first win."""
    everyone = range(len(contest.candidates))
    votes = dict(sorted(totals.items()) if isinstance(totals, Mapping) else enumerate(totals))
    if list(votes) != list(everyone):
        raise VerificationError(f"{contest.name} needs one total for each candidate")
    given = sum(votes.values())
    if given > ballots * contest.marks or not all(0 <= n <= ballots for n in votes.values()):
        raise VerificationError(f"{ballots:,} ballots cannot give the totals of {contest.name}")
    winners = tuple(sorted(everyone, key=lambda each: -votes[each])[: contest.seats])
    level = tuple(each for each in everyone if votes[each] == votes[winners[-1]])
    tied = () if set(level) <= set(winners) else level
    exhausted = ballots - given if contest.method == PLURALITY else None
    return Count(contest, ballots, 0, winners, (Round(votes, exhausted, winners, tied=tied),))
