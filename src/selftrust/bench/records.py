"""Results as they are read from the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from selftrust.bench.model import Case, Outcome


@dataclass(frozen=True)
class CampaignRecord:
    """One execution of a campaign file, however often it was resumed."""

    id: int
    name: str
    note: str
    coordinator: str
    """The name of the machine that started it."""
    started: datetime
    finished: datetime | None
    planned_runs: int
    succeeded_runs: int
    failed_runs: int
    running: bool = False
    """Whether a live coordinator holds it."""

    @property
    def state(self) -> str:
        return "finished" if self.finished else "running" if self.running else "interrupted"


@dataclass(frozen=True)
class RunRecord:
    id: int
    repeat: int
    """From 1. A warm-up has 0, and is stored only if it fails."""
    outcome: Outcome


@dataclass(frozen=True)
class CaseRecord:
    """A case of one campaign, with its runs in the order in which they were made."""

    campaign: CampaignRecord
    case: Case
    runs: Sequence[RunRecord]
