"""Decides, on the host, what goes into each flush. That follows from the program, not from timing.

A flush is sealed when something waits for a recorded result, and the program and each of its
coroutines under `gather` wait on this runtime. Each of them records into a lane of its own, and
lanes are joined in a fixed order, however the coroutines interleaved.
"""

import inspect
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from selftrust.errors import UsageError
from selftrust.runtime.flush import Executor, Note
from selftrust.runtime.graph import Node
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party
from selftrust.runtime.places import PLACE, TOP, Lineage, Place, SingleFile
from selftrust.runtime.promise import Promise
from selftrust.runtime.session import Session

T = TypeVar("T")
Moment = tuple[int, ...]
"""A point in the program. All code has passed the empty one."""

_SHARED = (
    "two coroutines under one runtime's gather are using another runtime; "
    "gather them on the runtime that they use, or give each a fork of its own"
)
_STRAYED = (
    "a coroutine under gather recorded work while a result with its callback, or a task of its "
    "own, was pending; await that result before waiting for anything else"
)
_HELD_UP = (
    "a coroutine under gather has held up the others for {:g} s; one cannot wait for another's "
    "result, lock or event. If the work takes that long, raise --max-wait"
)


@dataclass(eq=False)
class _Branch:
    """The program's main line, or one coroutine under `gather`."""

    path: tuple[int, ...]
    spawned: int = 0
    waits: set[Promise[Any]] = field(default_factory=set)
    parked: bool = False
    """It was seen suspended and taken to wait for `waits`, none of which has fired since."""
    recorders: SingleFile = field(default_factory=lambda: SingleFile(_SHARED))


@dataclass
class _Lane:
    """What one branch has recorded since the last flush. Joined, the lanes are the next flush."""

    nodes: list[Node] = field(default_factory=list)
    results: list[tuple[Promise[Any], Callable[[], Any]]] = field(default_factory=list)
    reserve: Needs = field(default_factory=Needs)
    settle: bool = False


class RuntimeState:
    """What outlasts a scheduler, and so all of a runtime's secrets and results."""

    def __init__(self, session: Session, name: Sequence[str]) -> None:
        self.session = session
        self.party = Party(session, name)
        self.executor = Executor(session, self.party)
        self.main = _Branch(())
        self.lanes: defaultdict[tuple[int, ...], _Lane] = defaultdict(_Lane)

    def note(self) -> tuple[Note, Lineage] | None:
        # Work that nothing has awaited still belongs to the next flush.
        if self.lanes or (note := self.executor.note()) is None:
            return None
        return note, self.main.recorders.last

    def resume(self, note: tuple[Note, Lineage]) -> None:
        self.executor.resume(note[0])
        self.main.recorders.last = note[1]


class Scheduler:
    """The host's side of one runtime."""

    def __init__(self, state: RuntimeState) -> None:
        self.session, self.party = state.session, state.party
        self.group = self.party.group
        self._executor, self._main, self._lanes = state.executor, state.main, state.lanes
        self._branches = {self._main}
        self._unflushed: set[Promise[Any]] = set()
        self._waiters: dict[Promise[Any], list[_Branch]] = {}
        self._looking = False
        self._disarm: Callable[[], None] | None = None
        self._flushes: deque[_Lane] = deque()

    def record(self, node: Node) -> Node:
        self._lane().nodes.append(node)
        self.session.backlog.add(1)
        if self.session.watcher is not None:
            self.session.watcher.recorded(self.party, node)
        return node

    def declare(self, *parameters: object) -> None:
        """Put into the schedule public parameters that no recorded work shows."""
        self.record(Node(bytes, (), 0, b"declare%a" % (parameters,)))

    def result(self, value: Callable[[], T]) -> Promise[T]:
        """A Deferred of `value()`, called when all that is recorded so far has run."""
        promise: Promise[T] = self.session.promise(self._waited_for)
        self._lane().results.append((promise, value))
        self._unflushed.add(promise)
        return promise

    def reserve(self, needs: Needs) -> Promise[None]:
        self._lane().reserve += needs
        return self.result(lambda: None)

    def settle(self) -> Promise[None]:
        self._lane().settle = True
        return self.result(lambda: None)

    def finish(self) -> Promise[None] | None:
        """What to await so that all results that were asked for arrive. Other work is dropped."""
        promise: Promise[None]
        if self._unflushed:
            # It starts now, since the peers may wait for the runtimes in any order.
            self._waited_for(promise := self.result(lambda: None))
            return promise
        if not self._flushes:
            return None
        promise = self.session.promise()
        self._flushes[-1].results.append((promise, lambda: None))
        return promise

    def moment(self) -> Moment:
        """Where the running code is: its branch, and how many branches that has started."""
        branch = self._branch()
        return (*branch.path, branch.spawned)

    def has_passed(self, moment: Moment) -> bool:
        """Whether the running code comes after `moment` however the coroutines interleave."""
        now = self.moment()[: len(moment)]
        return now[:-1] == moment[:-1] and now >= moment

    def _branch(self) -> _Branch:
        branch: _Branch = PLACE.get().branches.get(self, self._main)
        return branch

    def _own_branch(self) -> _Branch:
        """The current branch, for adding work. Another runtime's `gather` has no lanes here."""
        branch = self._branch()
        branch.recorders.enter()
        if branch.parked:  # Which flush this went into would depend on timing.
            raise UsageError(_STRAYED)
        return branch

    def _lane(self) -> _Lane:
        return self._lanes[self._own_branch().path]

    def _waited_for(self, promise: Promise[Any]) -> None:
        self._add_wait(self._branch(), promise)
        self._look_soon()

    def _add_wait(self, branch: _Branch, promise: Promise[Any]) -> None:
        branch.waits.add(promise)
        self._waiters.setdefault(promise, []).append(branch)

    def _release(self, promise: Promise[Any]) -> None:
        for branch in self._waiters.pop(promise, ()):
            branch.waits.discard(promise)
            branch.parked = False

    def _look_soon(self) -> None:
        """Consider a flush once the code that is running now has come to its wait."""
        if self._unflushed and not self._looking:
            self._looking = True
            self.session.host.call_soon(self._look)

    def _look(self) -> None:
        self._looking = False
        if self.session.closed:
            return
        for branch in self._branches:
            branch.parked = bool(branch.waits) and branch is not self._main
        wanted = any(not branch.waits.isdisjoint(self._unflushed) for branch in self._branches)
        held_up = wanted and not all(branch.waits for branch in self._branches)
        self._watch(held_up)
        if wanted and not held_up:
            self._seal()

    def _watch(self, held_up: bool) -> None:
        """The peers may be held up alike, and then no party waits for another and times out."""
        if held_up and self._disarm is None:
            seconds = self.session.options.max_wait
            self._disarm = self.session.fail_after(seconds, UsageError(_HELD_UP.format(seconds)))
        elif not held_up and self._disarm is not None:
            self._disarm()
            self._disarm = None

    def _seal(self) -> None:
        """Fix the next flush's content now, even if it has to wait for the one that is running."""
        flush = _Lane()
        for _, lane in sorted(self._lanes.items()):
            flush.nodes += lane.nodes
            flush.results += lane.results
            flush.reserve += lane.reserve
            flush.settle |= lane.settle
        self._lanes.clear()
        self._unflushed = set()
        self._flushes.append(flush)
        if len(self._flushes) == 1:
            self._run(flush)

    def _run(self, flush: _Lane) -> None:
        work = partial(self._executor.flush, flush.nodes, flush.reserve, flush.settle)
        # A failure reaches each result through the session.
        self.session.submit(work).addCallbacks(lambda _: self._deliver(flush), lambda _: None)

    def _deliver(self, flush: _Lane) -> None:
        self.session.backlog.remove(len(flush.nodes))
        # Callbacks record on the main line, whichever branch's context the host has kept.
        token = PLACE.set(TOP)
        for promise, _ in flush.results:
            self._release(promise)
        for promise, value in flush.results:
            self.session.resolve(promise, value())
        PLACE.reset(token)
        self._flushes.popleft()
        if self._flushes and not self.session.closed:
            self._run(self._flushes[0])
        self._look_soon()

    def gather(self, awaitables: Sequence[Awaitable[Any]]) -> Promise[list[Any]]:
        """Run each awaitable as a branch. The first to raise cancels the others."""
        parent = self._own_branch()
        outcome: Promise[list[Any]] = self.session.promise(self._waited_for)
        results: dict[int, Any] = {}
        running: list[Deferred[Any]] = []
        failures: list[Failure] = []

        def ended(result: Any, position: int, branch: _Branch) -> None:
            self._branches.remove(branch)
            self.session.backlog.remove(1)
            if not isinstance(result, Failure):  # Its callbacks still want their results.
                for promise in branch.waits:
                    self._add_wait(parent, promise)
            results[position] = result
            if isinstance(result, Failure) and result.value is not None:
                failures.append(result)
                if len(failures) == 1:
                    for other in list(running):
                        other.cancel()
                    self._release(outcome)
                    self.session.reject(outcome, result.value)
            elif len(results) == len(awaitables) and not failures:
                self._release(outcome)
                self.session.resolve(outcome, [results[k] for k in range(len(results))])
            self._look_soon()

        self.session.backlog.add(len(awaitables))
        branches = [_Branch((*parent.path, parent.spawned + k)) for k in range(len(awaitables))]
        parent.spawned += len(branches)
        self._branches.update(branches)
        here, call = PLACE.get(), object()
        for k, branch in enumerate(branches):
            place = Place({**here.branches, self: branch}, (*here.lineage, (call, k)))
            running.append(copy_context().run(self._spawn, awaitables[k], place))
        for position, (task, branch) in enumerate(zip(running, branches, strict=True)):
            task.addBoth(ended, position, branch)
        if not awaitables:
            self.session.resolve(outcome, [])
        return outcome

    def _spawn(self, awaitable: Awaitable[T], place: Place) -> Deferred[T]:
        async def run() -> T:
            return await awaitable

        PLACE.set(place)
        # The host closes a coroutine that is cancelled before its start, but not one inside it.
        return self.session.host.spawn(awaitable if inspect.iscoroutine(awaitable) else run())
