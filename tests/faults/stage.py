"""What a run of the catalogue is, and how one is performed and observed."""

import gc
import os
import sys
import tempfile
import traceback
import warnings
import weakref
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import pytest
from twisted.logger import LogLevel, formatEvent, globalLogPublisher
from twisted.python.failure import Failure

from selftrust import SecurityWarning
from selftrust.launch.assemble import open_runtime, run_main
from selftrust.net import is_secondhand
from selftrust.options import Options
from tests.faults.world import World

SEEDS = range(*map(int, os.environ.get("SELFTRUST_SEEDS", "0:1").split(":")))
TIMEOUT = 20
PATIENCE = 2 * TIMEOUT + 5
"""Simulated seconds. A party may wait out one time-out for a peer that is waiting out its own."""


@dataclass
class Run:
    program: Callable
    """An asynchronous generator of `rt`. It yields each result when it has it, so that a later
    error cannot hide a wrong one."""
    results: Callable
    """Of a party and a `Change` or `None`: the list of what that party must yield."""
    options: dict = field(default_factory=dict)
    seats: dict | None = None
    stores: dict = field(default_factory=dict)
    aftermath: Callable = lambda honest: ()
    """Gives what is wrong with whatever the honest parties have left behind."""
    connect: Callable | None = None
    """A coroutine of a reactor, a party and the options, which gives the party's mesh. Without it
    the parties are joined from the start."""
    is_planned: Callable | None = None
    """For a run that must fail. Of a party and an `Error`: whether it ends so if nobody cheats."""
    lasts: float = 0
    """Simulated seconds, if nobody cheats."""


def always(*results):
    return lambda party, change: list(results)


class Stage(ExitStack):
    """What a run's maker may use. All of it is undone after the performance."""

    def __init__(self, parties):
        super().__init__()
        self.n, self.players = parties, range(1, parties + 1)
        self.patch = self.enter_context(pytest.MonkeyPatch.context())
        self._first = {}

    @cached_property
    def folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory()))

    def agrees(self, name, value):
        """For a random result: whether it is that of the first party to have one."""
        return self._first.setdefault(name, value) == value


@dataclass(frozen=True)
class Error:
    """An exception without its frames, which would keep a forgotten Deferred from being logged."""

    type: type
    text: str
    named: tuple
    secondhand: bool

    @classmethod
    def of(cls, error):
        named = getattr(error, "culprits", getattr(error, "parties", ()))
        typed = type(error).__module__ == "selftrust.errors"
        text = str(error) if typed else "".join(traceback.format_exception(error))
        return cls(type(error), text, named, is_secondhand(error))

    def __str__(self):
        return f"{self.type.__name__}: {self.text}"


@dataclass
class Performance:
    yielded: dict
    ends: dict = field(default_factory=dict)
    """An `Error` or `None`, for each party that has ended."""
    costs: dict = field(default_factory=dict)
    """The rounds of each phase, for each party that has ended well."""
    noise: list = field(default_factory=list)
    """Errors that reached nobody: logged, left in a Deferred, or raised into a loop."""
    holding: set = field(default_factory=set)
    """The parties that still have a port or a connection."""
    schedule: str = ""


def perform(run, parties, seed, prepare=lambda patch, world: None):
    seen = Performance({party: [] for party in range(1, parties + 1)})
    with _listening(seen.noise), pytest.MonkeyPatch.context() as patch:
        world = weakref.ref(_perform(run, parties, seed, partial(prepare, patch), seen))
    assert world() is None, "a Deferred that is still alive cannot log its error"
    return seen


def _perform(run, parties, seed, prepare, seen):
    options = Options(**{"preprocessing": "insecure", "timeout": TIMEOUT, **run.options})
    world, ends = World(parties, options, seed), {}
    prepare(world)

    async def main(rt):
        async for result in run.program(rt):
            seen.yielded[rt.id].append(result)

    async def take_part(party):
        rt = await open_runtime(
            await world.connect(party, run.connect) if run.connect else world.meshes[party],
            world.hosts[party],
            world.engines[party],
            options,
            seat=run.seats and (lambda: run.seats[party]),
            store=run.stores.get(party),
        )
        await run_main(rt, main)
        seen.costs[party] = [phase.rounds for phase in vars(rt.stats).values()]

    def ended(outcome, party):
        ends[party] = Error.of(outcome.value) if isinstance(outcome, Failure) else None

    for party, host in world.hosts.items():
        host.spawn(take_part(party)).addBoth(ended, party)
    try:
        world.run(run.lasts + PATIENCE)
    except Exception:
        seen.noise.append(traceback.format_exc())
    # A copy, since a party that hangs ends after all when it is collected as garbage.
    seen.ends, seen.holding, seen.schedule = dict(ends), world.network.holders, world.schedule
    return world


@contextmanager
def _listening(noise):
    def observe(event):
        if event["log_level"] >= LogLevel.error:
            failure = event.get("log_failure")
            noise.append(formatEvent(event) + (failure.getTraceback() if failure else ""))

    # All that the block makes then stays in the youngest generation, which is quick to collect.
    gc.collect(0)
    gc.disable()
    hook, sys.unraisablehook = sys.unraisablehook, lambda lost: noise.append(repr(lost.exc_value))
    globalLogPublisher.addObserver(observe)
    try:
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            warnings.simplefilter("ignore", SecurityWarning)
            yield
            gc.collect(0)
        noise += [str(warning.message) for warning in warned]
    finally:
        globalLogPublisher.removeObserver(observe)
        sys.unraisablehook = hook
        gc.enable()


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def restore(files, folder):
    for name, data in files.items():
        (folder / name).parent.mkdir(0o700, parents=True, exist_ok=True)
        (folder / name).touch(0o600)
        (folder / name).write_bytes(data)
