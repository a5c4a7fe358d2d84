"""Batches that overlap: while one waits for the network, the next has the processor.

Each batch has rounds of its own, named by its number, and results are handed on in that order.
So timing decides neither what a message holds nor the order of the material.
"""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from selftrust.runtime.party import Party

T = TypeVar("T")

Job: TypeAlias = Callable[[Party, Callable[[], None]], Coroutine[Any, Any, T]]
"""Makes a batch. It calls its second argument, `make_way`, when the next one may start."""


async def overlap(
    party: Party, jobs: Sequence[Job[T]], deliver: Callable[[T], Awaitable[None]]
) -> None:
    """Run the jobs, at most two at a time, and give `deliver` their results in order."""
    if len(jobs) == 1:
        await deliver(await jobs[0](party, lambda: None))
        return
    # Parties whose programs have diverged must find out here, and not wait in different lanes.
    await party.rounds.sync()
    name = party.rounds.context("lanes").hex()
    previous: _Lane[T] | None = None
    for number, job in enumerate(jobs):
        lane = _Lane(party.lane([name, str(number)]), job)
        if previous is not None:
            await deliver(await previous.result())
        await lane.wait_for_way()
        previous = lane
    if previous is not None:
        await deliver(await previous.result())


class _Lane(Generic[T]):
    """A job that has been started."""

    def __init__(self, party: Party, job: Job[T]) -> None:
        self._party = party
        self._results: list[T] = []
        self._failure: Failure | None = None
        self._way_made: Deferred[None] = Deferred()
        self._ended: Deferred[None] = Deferred()
        running = Deferred.fromCoroutine(party.rounds.run(job(party, self._make_way)))
        running.addCallbacks(self._results.append, self._fail).addCallback(self._end)

    def _make_way(self) -> None:
        if not self._way_made.called:
            self._way_made.callback(None)

    def _fail(self, failure: Failure) -> None:
        # Nothing may be waiting for this lane yet, and the other one must stop now.
        self._failure = failure
        assert failure.value is not None
        self._party.abort(failure.value)

    def _end(self, _: None) -> None:
        self._ended.callback(None)
        self._make_way()

    async def wait_for_way(self) -> None:
        await self._wait(self._way_made)

    async def result(self) -> T:
        await self._wait(self._ended)
        return self._results.pop()

    async def _wait(self, event: Deferred[None]) -> None:
        await event
        if self._failure is not None:
            self._failure.raiseException()
