"""Runs in which one item that a party sends is changed.

`python -m tests.faults.mutations RUN PARTIES SEED LEVEL INDEX MUTATION` makes one such run.
"""

import os
import random
import shlex
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from selftrust.net.frames import BEATS
from tests.faults.catalogue import RUNS
from tests.faults.judge import complaints
from tests.faults.stage import Stage, perform
from tests.faults.taps import FRAME, STATEMENT, Item, tap

EVERYTHING = os.environ.get("SELFTRUST_MUTATIONS") == "all"


def _flipped(data, start, stop, draw):
    changed = bytearray(data)
    changed[draw.randrange(start, stop)] ^= 1 << draw.randrange(8)
    return [bytes(changed)]


def _flip_head(item, draw):
    return _flipped(item.data, 0, min(item.head, len(item.data)), draw)


def _flip_body(item, draw):
    size = len(item.data)
    return _flipped(item.data, item.head if item.head < size else 0, size, draw)


MUTATIONS = {
    "flip-head": _flip_head,
    "flip-body": _flip_body,
    "flip-last": lambda item, draw: _flipped(item.data, len(item.data) - 1, len(item.data), draw),
    "drop": lambda item, draw: [],
    "repeat": lambda item, draw: [item.data] * 2,
    "cut": lambda item, draw: [item.data[: _cut_point(len(item.data), draw)]],
}


def mutations_of(item, turn):
    """A flip reaches each part of a message or a frame in turn. A statement has no header, and to
    drop or repeat it is to do so to its messages."""
    if item.level == STATEMENT:
        return "flip-body", "flip-last", "cut"
    return ("flip-body", "flip-head", "flip-body", "flip-last")[turn % 4], "drop", "repeat", "cut"


def _cut_point(size, draw):
    """Also at the edges, and where a list of digests or of scalars would still be whole."""
    return draw.choice([draw.randrange(size), draw.randrange(size), 0, size - 1, max(0, size - 32)])


class Fault(NamedTuple):
    run: str
    parties: int
    seed: int
    """Of the schedule, and of the place in the item."""
    level: str
    index: int
    """Among all that the parties send at that level."""
    mutation: str

    def __str__(self):
        return f"python -m tests.faults.mutations {shlex.join(map(str, self))}"


@dataclass(frozen=True)
class Change:
    item: Item
    pieces: list
    """What went out in its place."""

    @property
    def sender(self):
        return self.item.sender

    @property
    def may_starve(self):
        """Whether it can leave a party waiting for something that never comes."""
        return self.item.level == FRAME or not self.pieces

    @property
    def is_harmless(self):
        """A lost or a second beat must end no session."""
        is_beat = self.item.level == FRAME and self.item.data[0] in BEATS
        return is_beat and b"".join(self.pieces) in (b"", self.item.data * 2)


@dataclass(frozen=True)
class Verdict:
    fault: Fault
    item: Item
    outcome: str
    complaints: list

    def __str__(self):
        item, to = self.item, self.item.receiver or "all"
        what = f"{' + '.join(item.labels)} {item.site}".strip()
        head = f"{self.fault}\n{what}, from party {item.sender} to {to}: {self.outcome}"
        return "\n  ".join([head, *self.complaints])


def survey(name, parties, seed, level):
    """All that the parties of an honest run send at that level, in order."""
    items = []

    def note(item):
        items.append(item)
        return [item.data]

    with Stage(parties) as stage:
        run = RUNS[name](stage)
        seen = perform(run, parties, seed, partial(tap, level, note))
        assert not (found := complaints(run, seen)), found
    return items


def attempt(fault):
    changes, passed = [], 0

    def alter(item):
        nonlocal passed
        passed += 1
        if passed != fault.index + 1:
            return [item.data]
        changes.append(Change(item, MUTATIONS[fault.mutation](item, random.Random(str(fault)))))
        return changes[0].pieces

    with Stage(fault.parties) as stage:
        run = RUNS[fault.run](stage)
        seen = perform(run, fault.parties, fault.seed, partial(tap, fault.level, alter))
        assert changes, f"the run ended before that item: {fault}"
        [change] = changes
        return Verdict(
            fault, change.item, _outcome(run, seen, change), complaints(run, seen, change)
        )


def _outcome(run, seen, change):
    """In a few words, for a tally."""
    honest = [party for party in seen.yielded if party != change.sender]
    errors = [error for party in honest if (error := seen.ends.get(party))]
    if run.is_planned:
        errors = [e for p in honest if (e := seen.ends.get(p)) and not run.is_planned(p, e)]
        if not errors:
            return "the planned error"
    if not errors:
        same = all(seen.yielded[party] == run.results(party, None) for party in honest)
        return "the same result" if same else "the result of another input"
    error = min(errors, key=lambda error: (error.secondhand, not error.named))
    how = "as reported" if error.secondhand else "with a name" if error.named else "without a name"
    return f"{error.type.__name__} {how}"


def every_fault(name, parties, seed, level):
    """By the kind of their item."""
    faults, turns = defaultdict(list), {}
    for index, item in enumerate(survey(name, parties, seed, level)):
        turns[item.kind] = turns.get(item.kind, seed + index) + 1
        for mutation in mutations_of(item, turns[item.kind]):
            faults[item.kind].append(Fault(name, parties, seed, level, index, mutation))
    return faults


if __name__ == "__main__":
    types = Fault.__annotations__.values()
    verdict = attempt(Fault(*(kind(text) for kind, text in zip(types, sys.argv[1:], strict=True))))
    print(verdict)
    sys.exit(bool(verdict.complaints))
