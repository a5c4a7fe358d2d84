"""What the workers of a cluster return. No cluster is started.

Their word is trusted, so a wrong answer in the right form may decide the verdict.
"""

import json
from contextlib import suppress

from selftrust.apps.election import verify_election
from selftrust.cluster import worker
from selftrust.errors import PeerLost, SetupMismatch, UsageError, VerificationError
from selftrust.groups import get_group
from selftrust.protocols import mixnet
from selftrust.tasks import Task
from tests.fuzz.oracle import target
from tests.fuzz.rig import stored_election
from tests.protocols.mixnet.records import Dealer

ERRORS = (PeerLost, UsageError, VerificationError)


class Workers:
    """They do every task here, and `change` the result at `position`."""

    def __init__(self, position=None, change=None):
        self._position, self._change, self.results = position, change, []

    def run(self, tasks):
        for task in tasks:
            is_changed = len(self.results) == self._position
            self.results.append(self._change(task()) if is_changed else task())
            yield self.results[-1]


def product_in(result):
    return json.loads(result)["product"].encode() if result.startswith(b'{"product"') else b""


def result_cases(verify, positions):
    verify(honest := Workers())
    for at in (position % len(honest.results) for position in positions):

        def parse(data, at=at):
            """A product has random weights, so that of this run stands in for the seed's."""
            old = product_in(honest.results[at])
            verify(Workers(at, lambda result: data.replace(old, product_in(result))))

        yield honest.results[at], parse


@target(ERRORS, runs=30)
def mix_task_results(folder):
    """The first task derives the generators, and the last multiplies rows."""
    for name, group in (("curve", get_group("P-256")), ("modular", None)):
        dealer = Dealer.of(group, parties=2)
        dealer.mix(dealer.setting.key.encrypt(dealer.plaintexts(2))).save(folder / name)

        def verify(workers, record=folder / name):
            mixnet.verify(record, allow_weak=True, workers=workers)

        yield from result_cases(verify, (0, -1))


@target(ERRORS, runs=20)
def ballot_task_results(folder):
    """The first two tasks judge the cast ballots and the rejected ones."""
    for record in (stored_election(folder, kind) for kind in ("mixed", "runoff")):
        yield from result_cases(
            lambda workers, record=record: verify_election(record, workers=workers), (0, 1)
        )


@target((PeerLost, SetupMismatch, UsageError), runs=200, is_quick=False)
def worker_answers(folder):
    """What is round a result. JSON stands for Dask's encoding, and text for a result's bytes."""
    from selftrust.cluster.pool import Pool

    release = worker.release()

    def parse(data):
        answer = data
        with suppress(ValueError, RecursionError, TypeError, KeyError, AttributeError):
            answer = json.loads(data.replace(b'"ours"', json.dumps(release).encode()))
            answer["result"] = answer["result"].encode()
        assert isinstance(Pool._accept(None, Task(bytes, ()), answer), bytes)

    def failed(data):
        with suppress(PeerLost):
            parse(data)

    answer = {"worker": "tcp://127.0.0.1:1", "release": "ours"}
    yield json.dumps(answer | {"result": "done"}).encode(), parse
    yield json.dumps(answer | {"error": "OSError: full", "bad_input": False}).encode(), failed
