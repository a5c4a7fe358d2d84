"""Ballot files as the contests of one election, and the voters who would have cast them."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from selftrust.apps.election.contest import APPROVAL, STV, Contest, Ranking
from selftrust.apps.election.definition import MIXED, check_contests
from selftrust.apps.election.files import BallotFile, FileContest
from selftrust.errors import InputError, UsageError
from selftrust.net.documents import located
from selftrust.wording import counted

T = TypeVar("T")
Runs = list[tuple[Ranking, int]]


@dataclass(frozen=True, repr=False)
class Poll:
    contests: list[Contest]
    runs: list[Runs]
    """For each contest, its ballots in the file's order, each with the times that it repeats."""
    voters: int
    tally: str
    reveal: str
    notes: list[str]

    @property
    def name(self) -> str:
        return self.contests[0].name if len(self.contests) == 1 else "Election"

    def marks(self) -> Iterator[tuple[Ranking, ...]]:
        """Each voter's rankings. A contest whose ballots have run out is left blank."""
        columns = (
            itertools.chain.from_iterable(itertools.starmap(itertools.repeat, runs))
            for runs in self.runs
        )
        return itertools.zip_longest(*columns, fillvalue=())


def make_poll(
    files: Sequence[BallotFile],
    *,
    methods: Sequence[str],
    seats: Sequence[int],
    shared_ranks: str,
    tally: str,
    reveal: str,
) -> Poll:
    found = [contest for file in files for contest in file.contests]
    contests: list[Contest] = []
    all_runs, notes = [], []
    for given, method, places in zip(
        found,
        _for_each("--method", methods, len(found)),
        _for_each("--seats", seats or [0], len(found)),
        strict=True,
    ):
        if not places and method == STV:
            places = given.seats or 0
            if not places:
                notes.append(f"{given.name} does not say its seats, so one is filled; see --seats")
        with located(given.name):
            name = _free_name(given, contests)
            contest = Contest(name, tuple(given.candidates), method, places or 1, shared_ranks)
        runs = given.approvals() if method == APPROVAL else given.ballots
        normal = {ranking: contest.normal_form(ranking) for ranking in {run[0] for run in runs}}
        if tally == MIXED:
            # Every ballot is published anyway, and a row is only as wide as the longest needs.
            longest = max((sum(map(len, ranking)) for ranking in normal.values()), default=0)
            contest = dataclasses.replace(contest, max_marks=max(longest, 1))
        contests.append(contest)
        all_runs.append([(normal[ranking], times) for ranking, times in runs])
    check_contests(contests, tally, reveal)
    sizes = [sum(times for _, times in runs) for runs in all_runs]
    if not (voters := max(sizes)):
        raise InputError("there are no ballots to count")
    for contest, size in zip(contests, sizes, strict=True):
        if size < voters:
            notes.append(f"{contest.name} has {counted(size, 'ballot')}; the other voters skip it")
    return Poll(contests, all_runs, voters, tally, reveal, notes)


def _for_each(flag: str, values: Sequence[T], contests: int) -> Sequence[T]:
    if len(values) not in (1, contests):
        raise UsageError(
            f"{flag} is given {len(values)} times for {counted(contests, 'contest')}; "
            "give it once for all, or once for each"
        )
    return list(values) * (contests // len(values))


def _free_name(given: FileContest, others: Sequence[Contest]) -> str:
    taken = {contest.name for contest in others}
    numbered = (f"{given.name:.90} ({number})" for number in itertools.count(2))
    return next(name for name in itertools.chain([given.name], numbered) if name not in taken)
