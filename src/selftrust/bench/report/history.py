"""A benchmark's time over the commits at which different campaigns have measured it."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from selftrust.bench.model import Revision, digest
from selftrust.bench.records import CaseRecord

from .charts import Chart, against_revision
from .grid import Grid


@dataclass(frozen=True)
class History:
    benchmark: str
    chart: Chart
    campaigns: int
    machines: Sequence[str]
    """The processors and kernel paths. If there are several, the points may not be comparable."""


def histories(records: Sequence[CaseRecord]) -> list[History]:
    """`records` has the newest campaign first, and that one speaks for a case at a commit."""
    if len({record.campaign.id for record in records}) < 2:
        return []
    cases: dict[tuple[str, str], dict[str, CaseRecord]] = {}
    for record in records:
        case = record.case
        if case.revision.commit and any(run.outcome.samples for run in record.runs):
            commits = cases.setdefault((case.benchmark, digest(case.settings)), {})
            commits.setdefault(case.revision.commit, record)
    benchmarks: dict[str, list[CaseRecord]] = {}
    for (benchmark, _), commits in cases.items():
        if len({record.campaign.id for record in commits.values()}) > 1:
            benchmarks.setdefault(benchmark, []).extend(commits.values())
    return [one for name, found in benchmarks.items() if (one := _history(name, found))]


def _history(benchmark: str, records: Sequence[CaseRecord]) -> History | None:
    records = sorted(records, key=lambda record: record.campaign.id)
    revisions = _name_commits([record.case.revision for record in records])
    renamed = []
    for record in records:
        revision = revisions[record.case.revision.commit]
        case = dataclasses.replace(record.case, revision=revision, published=())
        renamed.append(dataclasses.replace(record, case=case))
    chart = against_revision(Grid(renamed))
    samples = (one for record in records for run in record.runs for one in run.outcome.samples)
    machines = sorted({(sample.processor, sample.kernel_path) for sample in samples})
    campaigns = len({record.campaign.id for record in records})
    names = [f"{processor} ({path})" for processor, path in machines]
    return History(benchmark, chart, campaigns, names) if chart else None


def _name_commits(revisions: Sequence[Revision]) -> dict[str, Revision]:
    """One revision for each commit. A label that has moved, as HEAD does, names none."""
    commits: dict[str, set[str]] = {}
    for revision in revisions:
        commits.setdefault(revision.label, set()).add(revision.commit)
    named = {one.commit: dataclasses.replace(one, label="") for one in revisions}
    return named | {
        one.commit: one
        for one in revisions
        if one.label and not one.label.startswith("HEAD") and len(commits[one.label]) == 1
    }
