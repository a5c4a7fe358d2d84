"""Meshes in memory, on a clock that only the test moves."""

import random

from twisted.internet.task import Clock
from twisted.python.failure import Failure

from selftrust.net.memory import memory_meshes

A, B, C = (letter * 16 for letter in (b"a", b"b", b"c"))
TIMEOUT = 60
MAX_WAIT = 600
PENDING = object()


class Outcome:
    """What a Deferred has fired with: a value, an exception, or PENDING."""

    def __init__(self, deferred):
        self.value = PENDING
        deferred.addBoth(self._fired)

    def _fired(self, result):
        self.value = result.value if isinstance(result, Failure) else result


class Rig:
    def __init__(self, count=3, seed=None, **options):
        self.clock = Clock()
        self.calls = []
        self.random = None if seed is None else random.Random(seed)
        options = {"timeout": TIMEOUT, "max_wait": MAX_WAIT, **options}
        self.meshes = memory_meshes(count, self.clock, self.calls.append, **options)
        self.failures = {}
        for party, mesh in self.meshes.items():
            mesh.on_failure(lambda error, party=party: self.failures.setdefault(party, error))

    def __getitem__(self, party):
        return self.meshes[party]

    def deliver(self):
        while self.calls:
            self.calls.pop(self.random.randrange(len(self.calls)) if self.random else 0)()

    def elapse(self, seconds):
        self.deliver()
        for _ in range(seconds):
            self.clock.advance(1)
            self.deliver()

    def wire(self, sender, receiver):
        return self[sender]._links[receiver].wire

    def inject(self, sender, receiver, data):
        self.wire(sender, receiver).write(data)
        self.deliver()

    def record(self, sender, receiver):
        """A list that collects what is written in one direction from now on."""
        wire, written = self.wire(sender, receiver), []
        write = wire.write
        wire.write = lambda data: (written.append(data), write(data))
        return written

    def cut(self, sender, receiver, tcp_tells=False):
        """Lose all that is written in one direction, as a dead network would."""
        wire, began = self.wire(sender, receiver), self.clock.seconds()
        if tcp_tells:
            wire.unacknowledged = wire.reverse.unacknowledged = lambda: self.clock.seconds() - began
        wire.write = lambda data: None
        wire.close = lambda: None
        wire.abort = wire.link.connection_lost

    def silence(self, party):
        for peer in self[party].peers:
            self.cut(party, peer)
