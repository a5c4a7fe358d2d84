"""Decides which case of one side is compared with which of the other. Runs are never pooled."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from selftrust.bench.model import Case, digest
from selftrust.bench.records import CaseRecord
from selftrust.bench.sides import Side
from selftrust.errors import UsageError

_Records = Sequence[CaseRecord]

# For cases with equal settings, these are tried in turn until each side has one.
_DISTINCTIONS: dict[str, Callable[[Case], Hashable]] = {
    "title": lambda case: case.title,
    "revision": lambda case: case.revision.label,
}


@dataclass
class Pairing:
    axes: frozenset[str]
    """Those on which the two sides are meant to differ."""
    pairs: list[tuple[CaseRecord, CaseRecord]] = field(default_factory=list)
    only_a: list[CaseRecord] = field(default_factory=list)
    only_b: list[CaseRecord] = field(default_factory=list)


def pair(first: Side, second: Side) -> Pairing:
    a, b = _apart(first.records, second.records)
    pairing = Pairing(first.axes & second.axes)
    distinctions = [key for axis, key in _DISTINCTIONS.items() if axis not in pairing.axes]
    for ours, theirs in _groups(a, b, lambda case: digest(other_axes(case, pairing.axes))):
        # Runs of one campaign were interleaved, so drift in the machine hits both sides alike.
        shared = _campaigns(ours) & _campaigns(theirs)
        _match(_latest(ours, shared), _latest(theirs, shared), distinctions, pairing)
    return pairing


def other_axes(case: Case, axes: Collection[str]) -> dict[str, object]:
    every = {"benchmark": case.benchmark, **case.settings}
    return {name: value for name, value in every.items() if name not in axes}


def _apart(a: _Records, b: _Records) -> tuple[_Records, _Records]:
    """A case that both sides name belongs to the narrower side."""
    in_a, in_b = set(map(id, a)), set(map(id, b))
    if in_a == in_b:
        raise UsageError(
            "both sides name the same cases; tell them apart by a campaign's number or a commit"
        )
    if len(a) > len(b):
        return [record for record in a if id(record) not in in_b], b
    return a, [record for record in b if id(record) not in in_a]


def _groups(
    a: _Records, b: _Records, key: Callable[[Case], Hashable]
) -> Iterable[tuple[_Records, _Records]]:
    groups: dict[Hashable, tuple[list[CaseRecord], list[CaseRecord]]]
    groups = defaultdict(lambda: ([], []))
    for side, records in enumerate((a, b)):
        for record in records:
            groups[key(record.case)][side].append(record)
    return groups.values()


def _campaigns(records: _Records) -> set[int]:
    return {record.campaign.id for record in records}


def _latest(records: _Records, preferred: set[int]) -> _Records:
    latest = max(preferred or _campaigns(records), default=None)
    return [record for record in records if record.campaign.id == latest]


def _match(
    a: _Records, b: _Records, distinctions: Sequence[Callable[[Case], Hashable]], pairing: Pairing
) -> None:
    if len(a) == len(b) == 1:
        pairing.pairs.append((a[0], b[0]))
    elif distinctions:
        key, *rest = distinctions
        varies = any(len({key(record.case) for record in side}) > 1 for side in (a, b))
        for ours, theirs in _groups(a, b, key) if varies else [(a, b)]:
            _match(ours, theirs, rest, pairing)
    else:
        pairing.only_a += a
        pairing.only_b += b
