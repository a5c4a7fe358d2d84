"""A campaign whose file has been read and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from selftrust.bench.host import Host
from selftrust.bench.model import Case


@dataclass(frozen=True)
class Overrides:
    """What the command line puts in place of the file's keys, at every level."""

    repeats: int | None = None
    repository: Path | None = None
    revisions: Sequence[str] = ()
    hosts: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """A point of the grid, apart from its revision, and how to run it."""

    cases: Sequence[Case]
    """One for each revision."""
    repeats: int
    warmup: int
    time_limit: float


@dataclass(frozen=True)
class Campaign:
    name: str
    note: str
    seed: int
    entries: Sequence[Entry]
    hosts: Sequence[Host]
    """Empty for local processes."""
    ssh_config: Path | None
    folder: Path
    repository: Path | None
    """None if everything runs as it is on disk."""
    sources: Mapping[tuple[str, str], str]
    """The text of each function's file, by the revision's label and the file's name."""

    @property
    def cases(self) -> list[Case]:
        return [case for entry in self.entries for case in entry.cases]

    @property
    def files(self) -> list[str]:
        return sorted({file for _, file in self.sources})
