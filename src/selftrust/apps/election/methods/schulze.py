"""The Schulze method, with a link as strong as the votes of its winning side."""

from collections.abc import Mapping, Sequence

from selftrust.apps.election.contest import Contest, Ranking
from selftrust.apps.election.outcome import Count
from selftrust.errors import VerificationError


def pairwise(candidates: int, ballots: Mapping[Ranking, int]) -> list[list[int]]:
    """At [a][b], the ballots that rank a above b."""
    # A named candidate is above all but those at the same or a better rank, so a ballot costs
    # only as much as it names.
    named = [0] * candidates
    not_above = [[0] * candidates for _ in named]
    for ranking, number in ballots.items():
        seen: list[int] = []
        for rank in ranking:
            seen += rank
            for a in rank:
                named[a] += number
                for b in seen:
                    not_above[a][b] += number
    return [[total - n for n in row] for total, row in zip(named, not_above, strict=True)]


def from_pairwise(contest: Contest, table: Sequence[Sequence[int]], ballots: int) -> Count:
    """Each seat goes to the first listed of those whom nobody who is left beats."""
    everyone = range(len(contest.candidates))
    rows = tuple(map(tuple, table))
    if [len(row) for row in rows] != [len(everyone)] * len(everyone) or not all(
        0 <= rows[a][b] <= (0 if a == b else ballots - rows[b][a])
        for a in everyone
        for b in everyone
    ):
        raise VerificationError(f"{ballots:,} ballots cannot give the table of {contest.name}")
    paths = _strongest_paths(rows)
    above = {a: {b for b in everyone if paths[b][a] > paths[a][b]} for a in everyone}
    winners: list[int] = []
    choices = []
    for _ in range(contest.seats):
        seated = set(winners)
        choices.append([a for a in everyone if a not in seated and above[a] <= seated])
        winners.append(choices[-1][0])
    tied = {a for level in choices if not set(level) <= set(winners) for a in level}
    beat_all = (a for a in everyone if all(rows[a][b] > rows[b][a] for b in everyone if b != a))
    return Count(
        contest,
        ballots,
        0,
        tuple(winners),
        (),
        pairwise=rows,
        condorcet_winner=next(beat_all, None),
        tied=tuple(sorted(tied)),
    )


def _strongest_paths(table: Sequence[Sequence[int]]) -> list[list[int]]:
    paths = [
        [votes if votes > table[b][a] else 0 for b, votes in enumerate(row)]
        for a, row in enumerate(table)
    ]
    for via, onward in enumerate(paths):
        for row in paths:
            if first := row[via]:
                row[:] = [max(old, min(first, n)) for old, n in zip(row, onward, strict=True)]
    return paths
