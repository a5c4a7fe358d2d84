"""What a ballot file holds, whatever its format."""

from dataclasses import dataclass, field
from typing import TypeAlias

from selftrust.apps.election.contest import Ranking

Run: TypeAlias = tuple[Ranking, int]
"""A ranking, and how many voters in a row gave it."""


@dataclass(frozen=True)
class FileContest:
    name: str
    candidates: tuple[str, ...]
    ballots: list[Run] = field(repr=False)
    """In the file's order. Run i of every contest in a file comes from the same voters."""
    seats: int | None = None
    complete: bool = False
    """Whether the format makes each ballot list everybody, the unwanted in its last rank."""

    def approvals(self) -> list[Run]:
        """The same runs, each with one rank of all whom it approves of, or with none."""
        runs: list[Run] = []
        for ranking, weight in self.ballots:
            ranks = ranking
            if self.complete and sum(map(len, ranking)) == len(self.candidates):
                ranks = ranking[:-1]
            approved = tuple(sorted(candidate for rank in ranks for candidate in rank))
            runs.append(((approved,) if approved else (), weight))
        return runs


@dataclass(frozen=True)
class BallotFile:
    path: str
    contests: list[FileContest]
    notes: tuple[str, ...]
    """What the user should be told about how the file was read."""

    def __len__(self) -> int:
        """The number of ballots, with the blank ones."""
        return sum(weight for _, weight in self.contests[0].ballots)
