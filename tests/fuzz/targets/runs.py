"""The messages that protocols read in passing. Whole runs of tests/faults get them, and its judge.

Secrets differ from run to run, so an input is no message but a change to one. Its first byte picks
a statement or a private message, the next two the item, the two after those a place in it, and the
rest is written there.
"""

from functools import partial

from tests.faults.catalogue import RUNS
from tests.faults.judge import complaints
from tests.faults.mutations import Change
from tests.faults.stage import Stage, perform
from tests.faults.taps import MESSAGE, STATEMENT, tap
from tests.fuzz.oracle import target

NAMES = ("inbox", "zero_test", "key_generation", "closing_polls", "drawing_on_a_store")
NAMES += ("making_a_store", "shuffle_and_decryption", "distilled_subgroup", "secret_runoff")
NAMES += ("packed",)


def change_one(name, counts, data):
    head, text, changes, passed = data[:5].ljust(5, b"\0"), data[5:], [], 0
    level = (STATEMENT, MESSAGE)[head[0] % 2]
    index = int.from_bytes(head[1:3]) % counts.get(level, 1 << 16)

    def alter(item):
        nonlocal passed
        passed += 1
        start = min(item.head, len(item.data))
        at = start + int.from_bytes(head[3:]) % max(1, len(item.data) - start)
        changed = item.data[:at] + text + item.data[at + len(text) :]
        if passed != index + 1 or changed == item.data:
            return [item.data]
        changes.append(Change(item, [changed]))
        return [changed]

    with Stage(2) as stage:
        run = RUNS[name](stage)
        seen = perform(run, 2, 0, partial(tap, level, alter))
        assert not (found := complaints(run, seen, *changes)), found
    if not changes:
        counts[level] = passed or 1


@target((), runs=4, is_quick=False)
def protocol_runs(folder):
    for name in NAMES:
        counts = {}
        change_one(name, counts, b"\0")
        change_one(name, counts, b"\1")
        for seed in (bytes([0, 0, 3, 0, 0]) + bytes(32), bytes([1, 0, 40, 0, 0])):
            yield seed, partial(change_one, name, counts)
