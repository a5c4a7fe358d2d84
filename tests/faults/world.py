"""Parties in memory whose loops, workers and links take their turns in an order drawn from a seed.

Only the orders that real parties have are kept: each host, each engine and each direction of a
link is a queue. The clock moves only when nothing else can, so no delay causes a time-out.
"""

import hashlib
import random
from collections import deque
from functools import cached_property, partial

from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.task import Clock
from twisted.python.failure import Failure

from selftrust.launch.hosts import relayed
from selftrust.net.memory import memory_meshes
from selftrust.runtime.promise import Waiter
from tests.faults.tcp import Network, Reactor

MOST_STEPS = 1_000_000
_SPEEDS = (1, 1, 1, 0.1, 0.01, 0.0001)
"""Some queues must fall far behind, which equal chances would hardly ever bring about."""


class World:
    def __init__(self, parties, options, seed):
        self.clock, self.random = Clock(), random.Random(seed)
        self.acting = None
        """The party whose host, engine or worker has the turn."""
        self._queues, self._speeds, self._turns = {}, {}, hashlib.sha256()
        self.network, self._options = Network(self), options
        self.hosts = {party: Host(self, party) for party in range(1, parties + 1)}
        self.engines = {party: Engine(self, party) for party in self.hosts}

    @cached_property
    def meshes(self):
        """For parties that need not meet first."""
        limits = {"timeout": self._options.timeout, "max_wait": self._options.max_wait}
        return memory_meshes(len(self.hosts), self.clock, self._deliver, **limits)

    def connect(self, party, connect):
        """Run `connect` on the party's engine, and give its outcome to the host."""
        engine, host, outcome = self.engines[party], self.hosts[party], Deferred()

        def start():
            meeting = connect(Reactor(self.network, party), party, self._options)
            Deferred.fromCoroutine(meeting).addBoth(
                lambda result: host.call_soon(partial(outcome.callback, result))
            )

        engine.call_soon(start)
        return outcome

    @property
    def schedule(self):
        """A digest of who has had each turn."""
        return self._turns.hexdigest()

    def post(self, party, queue, call):
        if (party, queue) not in self._queues:
            self._queues[party, queue] = deque()
        self._queues[party, queue].append(call)

    def run(self, seconds):
        """Until nothing is left to do, or only what is due after so many seconds."""
        for _ in range(MOST_STEPS):
            if self._queues:
                self._take_turn()
                continue
            due = min((timer.getTime() for timer in self.clock.getDelayedCalls()), default=None)
            if due is None or due > seconds:
                return
            self.clock.advance(max(0, due - self.clock.seconds()))

    def _take_turn(self):
        if self.random.random() < 0.02:
            self._speeds.clear()
        names = list(self._queues)
        for name in names:
            if name not in self._speeds:
                self._speeds[name] = self.random.choice(_SPEEDS)
        [name] = self.random.choices(names, [self._speeds[name] for name in names])
        call = self._queues[name].popleft()
        if not self._queues[name]:
            del self._queues[name]
        self._turns.update(b"%a" % (name,))
        self.acting = name[0]
        call()

    def _deliver(self, delivery):
        wire = delivery.__self__
        self.post(wire.link.party, f"from {wire.reverse.link.party}", delivery)


class Host:
    def __init__(self, world, party):
        self._world, self._party, self._pauses = world, party, 0
        self.call_soon = partial(world.post, party, "host")

    def pause(self):
        """A wait for something outside the runtime, such as a timer."""
        over = Deferred()
        self._pauses += 1
        end = partial(self.call_soon, partial(over.callback, None))
        self._world.post(self._party, f"pause {self._pauses}", end)
        return over

    def spawn(self, coroutine):
        """The coroutine may start late, and may be late to go on after each of its results."""

        def wait(awaited):
            outcome = yield awaited
            if isinstance(awaited, Waiter) and self._world.random.random() < 0.3:
                yield self.pause()
            return outcome

        async def run():
            if self._world.random.random() < 0.5:
                try:
                    await self.pause()
                except CancelledError:
                    coroutine.close()
                    raise
            return await relayed(coroutine, wait)

        return Deferred.fromCoroutine(run())


class Engine:
    def __init__(self, world, party):
        self._post, self._jobs = partial(world.post, party), 0
        self.call_soon = partial(self._post, "engine")
        self.call_later = world.clock.callLater

    def compute(self, function):
        """Jobs run in order, as one may block until an earlier one ends. Results come in any."""
        result = Deferred()

        def work(number):
            try:
                outcome = function()
            except Exception:
                outcome = Failure()
            report = partial(self.call_soon, partial(result.callback, outcome))
            self._post(f"result {number}", report)

        self._jobs += 1
        self._post("worker", partial(work, self._jobs))
        return result
