"""The cases of one section, and the axes along which they differ."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from selftrust.bench.model import Case, Revision, Value, show
from selftrust.bench.records import CaseRecord
from selftrust.bench.summary import run_values, summarise

from .text import ABSENT

Key: TypeAlias = tuple[int, float, str]
"""Orders the values of an axis: unset, then numbers by size, then the rest as they come."""

_UNSET, _NUMBER, _OTHER = range(3)


class Estimate(NamedTuple):
    value: float
    deviation: float | None


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    labels: Sequence[str]
    """Of its distinct values, in order."""
    numbers: Sequence[float | None]
    """The same values, where they are numbers."""
    ranks: Sequence[int]
    """For each row of the grid, the place of its value among them."""

    @cached_property
    def numeric(self) -> bool:
        pairs = zip(self.labels, self.numbers, strict=True)
        return all(number is not None or label == ABSENT for label, number in pairs)

    def label(self, row: int) -> str:
        return self.labels[self.ranks[row]]


class Grid:
    """A row is a case's place in `records`."""

    def __init__(self, records: Sequence[CaseRecord]) -> None:
        self.records = records
        cases = [record.case for record in records]
        names = dict.fromkeys(name for case in cases for name in case.settings)
        axes = [
            _axis("benchmark", [case.benchmark for case in cases]),
            *(_axis(name, [case.setting(name) for case in cases]) for name in names),
            _revision_axis(cases),
        ]
        self.axes = [axis for axis in axes if len(axis.labels) > 1]
        self.common = {axis.name: axis.labels[0] for axis in axes if len(axis.labels) == 1}
        self.rows = sorted(range(len(records)), key=lambda row: place(self.axes, row))
        figures = (figure for case in cases for figure in case.published)
        self.published = list(dict.fromkeys((figure.metric, figure.source) for figure in figures))
        self._estimates: dict[tuple[int, str], Estimate | None] = {}

    def ours(self, row: int, metric: str) -> Estimate | None:
        """The mean and deviation over the successful runs, if there are any."""
        if (row, metric) not in self._estimates:
            summary = summarise(run_values(self.records[row], metric))
            estimate = Estimate(summary.mean, summary.deviation) if summary else None
            self._estimates[row, metric] = estimate
        return self._estimates[row, metric]

    def theirs(self, row: int, metric: str, source: str) -> Estimate | None:
        for figure in self.records[row].case.published:
            if (figure.metric, figure.source) == (metric, source):
                return Estimate(figure.value, figure.deviation)
        return None


def place(axes: Iterable[Axis], row: int) -> tuple[int, ...]:
    return tuple([axis.ranks[row] for axis in axes])


def describe(axes: Iterable[Axis], row: int) -> str:
    """Such as "count = 10, checks = eager". An axis that the case lacks is left out."""
    pairs = ((axis.name, axis.label(row)) for axis in axes)
    return ", ".join(f"{name} = {label}" for name, label in pairs if label != ABSENT)


def short_commit(revision: Revision) -> str:
    return revision.commit.rstrip("+")[:7] + "+" * revision.commit.endswith("+")


def revision_name(revision: Revision) -> str:
    commit = short_commit(revision)
    is_hash = len(revision.label) >= 7 and revision.commit.startswith(revision.label)
    if is_hash or not revision.label:
        return commit or "files on disk"
    return f"{revision.label} ({commit})" if commit else revision.label


def in_commit_order(revisions: Iterable[Revision]) -> list[Revision]:
    """Commits of the same second stay as they come, and changed files follow their commit."""

    def age(revision: Revision) -> tuple[float, bool]:
        time = revision.committed.timestamp() if revision.committed else math.inf
        return time, revision.commit.endswith("+")

    return sorted(dict.fromkeys(revisions), key=age)


def _key(value: Value) -> Key:
    if value is None:
        return _UNSET, 0, ABSENT
    if type(value) is int and abs(value) < 1e300:
        return _NUMBER, value, str(value)
    if type(value) is float and abs(value) < 1e300:
        return _NUMBER, value, repr(value).removesuffix(".0")
    return _OTHER, 0, show(value)


def _axis(name: str, values: Sequence[Value]) -> Axis:
    keys = [_key(value) for value in values]
    ordered = sorted(dict.fromkeys(keys), key=lambda key: key[:2])
    ranks = {key: rank for rank, key in enumerate(ordered)}
    return Axis(
        name,
        labels=[label for _, _, label in ranks],
        numbers=[number if kind == _NUMBER else None for kind, number, _ in ranks],
        ranks=[ranks[key] for key in keys],
    )


def _revision_axis(cases: Sequence[Case]) -> Axis:
    revisions = in_commit_order(case.revision for case in cases)
    ranks = {revision: rank for rank, revision in enumerate(revisions)}
    return Axis(
        "revision",
        labels=[revision_name(revision) for revision in revisions],
        numbers=[None] * len(revisions),
        ranks=[ranks[case.revision] for case in cases],
    )
