"""Whatever becomes of one thing that a party sends, the others get the right result or an error.

A failure prints the commands that repeat it. SELFTRUST_MUTATIONS=all tries every mutation of
every item, where otherwise one is drawn for each kind of item.
"""

import random
from collections import Counter

import pytest

from selftrust.net.frames import Kind
from selftrust.net.hello import Purpose
from selftrust.net.notices import _Reason
from tests.faults.catalogue import NETWORK, QUICK, RUNS
from tests.faults.mutations import EVERYTHING, attempt, every_fault
from tests.faults.stage import SEEDS
from tests.faults.taps import FRAME, MESSAGE, STATEMENT

IN_FRAMES = ("shares", "flow_control")
AMONG_THREE = (
    *("shares", "broadcasts", "coins", "flow_control", "comparison", "inbox", "replies"),
    *("distilled_subgroup", "key_generation", "shuffle_and_decryption", "closing_polls"),
    *NETWORK,
)
"""A third party can be wrongly accused. The long form has one in every run."""


def levels_of(name):
    return [FRAME] if name in NETWORK else [MESSAGE, STATEMENT, *[FRAME] * (name in IN_FRAMES)]


def cases():
    for name in RUNS:
        for parties in (2, 3) if EVERYTHING or name in AMONG_THREE else (2,):
            for level in levels_of(name):
                slow = parties > 2 or name not in QUICK
                yield pytest.param(name, parties, level, marks=[pytest.mark.services] * slow)


@pytest.mark.timeout(0 if EVERYTHING else 300)
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "parties", "level"), list(cases()))
def test_a_mutation(name, parties, level, seed):
    kinds, draw = every_fault(name, parties, seed, level), random.Random(f"{name} {seed}")
    verdicts = [
        attempt(fault)
        for faults in kinds.values()
        for fault in (faults if EVERYTHING else [draw.choice(faults)])
    ]
    items = len({verdict.fault.index for verdict in verdicts})
    print(f"\n{name}, {parties} parties: {len(verdicts)} mutations of {items} {level}s")
    tally = Counter((verdict.fault.mutation, verdict.outcome) for verdict in verdicts)
    for (mutation, outcome), count in sorted(tally.items()):
        print(f"{count:7} {mutation}: {outcome}")
    failed = [str(verdict) for verdict in verdicts if verdict.complaints]
    assert not failed, "\n".join(failed)


@pytest.mark.parametrize("parties", [2, pytest.param(3, marks=pytest.mark.services)])
def test_every_kind_of_frame_is_mutated(parties):
    names = [name for name in RUNS if FRAME in levels_of(name)]
    sent = {labels for name in names for _, labels, _ in every_fault(name, parties, 0, FRAME)}
    forms = {Kind.HELLO: Purpose, Kind.NOTICE: _Reason}
    wanted = {(kind.name,) for kind in Kind if kind not in forms}
    assert sent == wanted | {(kind.name, form.name) for kind in forms for form in forms[kind]}
