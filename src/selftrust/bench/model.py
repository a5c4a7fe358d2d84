"""What a campaign measures and what comes of it, as all parts of the benchmarker see them."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Self, TypeAlias

from selftrust.forms import fits
from selftrust.options import Options

Value: TypeAlias = Any
"""Something that both TOML and JSON can hold."""

PHASES = ("timed", "online", "preprocessing", "setup", "untimed")
"""`online` and `preprocessing` divide `timed`. With `setup` and `untimed` it makes a whole run."""

_DEFAULT_OPTIONS = {option.name: option.default for option in dataclasses.fields(Options)}
RESERVED = frozenset({"benchmark", "revision", "parties", *_DEFAULT_OPTIONS})


@dataclass(frozen=True)
class Revision:
    label: str
    """As the campaign names it, such as HEAD. It is empty for the files as they are on disk."""
    commit: str = ""
    """Empty outside a repository. It ends in "+" if the files on disk differ from the commit."""
    committed: datetime | None = None
    """In UTC. It orders the revisions in a plot."""


@dataclass(frozen=True)
class Published:
    """Somebody else's figure for a case, for one operation."""

    source: str
    value: float
    deviation: float | None = None
    metric: str = "wall_seconds"
    """A field of the timed `Cost`, or the name of a figure that the benchmark records."""


@dataclass(frozen=True)
class PublishedFit:
    """Somebody else's line a·x + b, or for Amdahl's law their share that is not parallel."""

    source: str
    a: float | None = None
    b: float | None = None
    share: float | None = None


@dataclass(frozen=True)
class Fit:
    """Asks for a line through the cases of a section that differ only on the axis `against`."""

    metric: str
    against: str
    model: str = "line"
    """Or "amdahl"."""
    per: str = ""
    """An axis by which the metric is divided first."""
    published: tuple[PublishedFit, ...] = ()

    @property
    def bare(self) -> Self:
        """What all the cases of one line have in common."""
        return dataclasses.replace(self, published=())


@dataclass(frozen=True)
class Comparison:
    """Asks for the metric where `axis` has the value `of`, divided by that where it has `to`."""

    metric: str
    axis: str
    of: str | int | float | bool
    to: str | int | float | bool


@dataclass(frozen=True, eq=False)
class Case:
    """One point of a campaign's grid."""

    benchmark: str
    """A built-in benchmark's name, or FILE:FUNCTION as the campaign gives it."""
    parties: int
    """1 stands for a single process without a runtime."""
    revision: Revision = Revision("")
    options: Mapping[str, Value] = field(default_factory=dict)
    """The shared options that the campaign sets, as `connect` takes them."""
    params: Mapping[str, Value] = field(default_factory=dict)
    """The function's keywords. A built-in benchmark's defaults are filled in, except None."""
    title: str = ""
    """The heading of its section in a report. Without one, that is the benchmark."""
    note: str = ""
    published: Sequence[Published] = ()
    fits: Sequence[Fit] = ()
    comparisons: Sequence[Comparison] = ()

    @cached_property
    def settings(self) -> dict[str, Value]:
        """Every axis but the benchmark and the revision. An option at its default is left out."""
        options = {
            name: value
            for name, value in self.options.items()
            if value != _DEFAULT_OPTIONS.get(name) and value != []
        }
        params = {
            f"params.{name}" if name in RESERVED and ":" in self.benchmark else name: value
            for name, value in self.params.items()
        }
        return {"parties": self.parties, **params, **options}

    def setting(self, name: str) -> Value:
        """The value on one axis: an option's default if it is not set, and otherwise None."""
        return self.settings.get(name, _DEFAULT_OPTIONS.get(name))

    @cached_property
    def key(self) -> str:
        """What tells it from the other cases of its campaign."""
        # Without the "+", which any edit brings, so that a resumed campaign finds its cases.
        label, commit = self.revision.label, self.revision.commit.rstrip("+")
        return digest([self.title, self.benchmark, label, commit, self.settings])

    def __str__(self) -> str:
        revision = {"revision": self.revision.label} if self.revision.label else {}
        axes = {**self.settings, **revision}
        return " ".join([self.benchmark, *(f"{name}={show(axes[name])}" for name in axes)])


# A report reads half a million of these, and a frozen one takes several times as long to make.
@dataclass(slots=True)
class Cost:
    """What one party spent in one phase. None means that the revision cannot tell."""

    wall_seconds: float
    cpu_seconds: float | None
    rounds: int
    bytes_sent: int
    triples: int
    peak_memory: int | None
    """The most bytes that the process had resident."""


METRICS = tuple(metric.name for metric in dataclasses.fields(Cost))


@dataclass(frozen=True, slots=True)
class Sample:
    """One party's measurements in one run."""

    party: int
    host: str
    processor: str
    kernel_path: str
    python: str
    version: str
    """Of selftrust."""
    operations: int
    """How many operations the timed blocks did."""
    costs: Mapping[str, Cost]
    """For each of `PHASES`."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """What the benchmark itself has recorded."""

    @classmethod
    def from_report(cls, report: Mapping[str, Any], party: int, host: str) -> Self:
        """From what a worker has sent as its sample. ValueError if that is none."""
        fields = {**report, "party": party, "host": host}
        if not fits(fields, cls) or fields["costs"].keys() != set(PHASES):
            raise ValueError("it does not have the form of a sample")
        costs = {phase: Cost(**fields["costs"][phase]) for phase in PHASES}
        numbers = (getattr(cost, metric) for cost in costs.values() for metric in METRICS)
        if not are_measurements(fields["operations"], numbers):
            raise ValueError("its numbers are out of range")
        return cls(**{**fields, "costs": costs})


def are_measurements(operations: int, costs: Iterable[float | None]) -> bool:
    """Whether a database can hold a sample's numbers, and results can be worked out from them."""
    return 0 < operations < 2**63 and all(abs(cost) < 2**63 for cost in costs if cost)


@dataclass(frozen=True)
class Outcome:
    """How a run has ended: with a sample for each party, or with an error and none."""

    started: datetime
    hosts: Sequence[str]
    """One for each party that took part."""
    samples: Sequence[Sample] = ()
    error: str | None = None
    """The first cause, in one line."""
    output: str = ""
    """Of a failed run: the first cause in full, and the end of what each party wrote."""


def can_be_fitted(value: Value, *, positive: bool) -> bool:
    """Whether a fit can take it as a point on its axis, or with `positive` divide by it."""
    return type(value) in (int, float) and (1e-100 if positive else -1e100) <= value <= 1e100


def spelling(key: str) -> str:
    """The one name of a key that may be written in several ways."""
    return "lam" if key in ("lambda", "λ") else key.replace("-", "_")


def repeat_name(repeat: int) -> str:
    return f"repeat {repeat}" if repeat else "warm-up"


def show(value: Value) -> str:
    """A value as people read it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def digest(value: Value) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
