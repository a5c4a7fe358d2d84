"""What all of a party's runtimes and channels share, and the passage between its two loops."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from selftrust.commit import Pedersen
from selftrust.errors import UsageError
from selftrust.net import Identity, Mesh, Roster
from selftrust.options import Options
from selftrust.runtime.backlog import Backlog
from selftrust.runtime.heap import Heap
from selftrust.runtime.loops import Engine, Host
from selftrust.runtime.material import Needs, Source, Supply
from selftrust.runtime.promise import Promise
from selftrust.runtime.shelf import Shelf
from selftrust.runtime.stats import Stats
from selftrust.runtime.watcher import Watcher

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, task: str, done: float) -> None:
        """On the engine: the fraction `done` of `task` is finished. It runs from 0 to 1."""


@dataclass(eq=False, repr=False)
class Session:
    mesh: Mesh
    host: Host
    engine: Engine
    options: Options
    scheme: Pedersen
    make_source: Callable[[], Source]
    args: list[str]
    progress: Progress
    stats: Stats = field(default_factory=Stats)
    run_id: bytes = b""
    """Set by the handshake, before any runtime is made."""
    credentials: Callable[[], tuple[Identity, Roster]] | None = None
    """Set by the launcher: this party's key, and the roster."""
    make_inbox: Callable[..., Any] | None = None
    """Set by the launcher, which knows the clients' protocol."""
    make_supply: Callable[[], Supply] | None = None
    """Set by the launcher, if all parties have stored material."""
    fill_store: Callable[[Needs], Coroutine[Any, Any, None]] | None = None
    """Set by the launcher, if this party has a store. It runs on the engine."""
    on_end: list[Callable[[], object]] = field(default_factory=list)
    """Called when the session ends, in every outcome. That may be on any thread."""
    watcher: Watcher | None = None

    def __post_init__(self) -> None:
        self.shelf = Shelf(self.scheme.group, self.mesh.members)
        self.heap, self.backlog = Heap(), Backlog()
        self.on_end.append(self.backlog.close)
        # The engine's view of the failure, and the host's, which learns of it a little later.
        self._engine_failure: BaseException | None = None
        self.failure: BaseException | None = None
        self.closed = False
        self.failure_seen = False
        """Whether the program has been given the failure, and so has had its say."""
        self.on_unseen_failure: Callable[[], object] = lambda: None
        self._outstanding: dict[Promise[Any], None] = {}
        self._broken: set[Promise[Any]] = set()
        self.engine.call_soon(lambda: self.mesh.on_failure(self._failed))

    # On the host.

    def promise(self, on_wait: Callable[[Promise[T]], None] | None = None) -> Promise[T]:
        """A Deferred that fails if the session does, unless it is resolved first."""
        if self.closed:
            raise UsageError("the session is over; use a runtime only inside its `connect` block")
        promise = Promise(on_wait)
        promise.on_broken = self._broken.add
        if self.failure is None:
            self._outstanding[promise] = None
        else:
            self.failure_seen = True
            promise.reject(self.failure)
        return promise

    def resolve(self, promise: Promise[T], value: T) -> None:
        self._outstanding.pop(promise, None)
        promise.resolve(value)

    def raise_unhandled(self) -> None:
        """A callback's error has nowhere else to go, and must not end in success."""
        errors = [promise.take_unhandled() for promise in list(self._broken)]
        for error in filter(None, errors):
            raise error

    def reject(self, promise: Promise[Any], error: BaseException) -> None:
        self._outstanding.pop(promise, None)
        promise.reject(error)

    def submit(self, work: Callable[[], Coroutine[Any, Any, T]]) -> Promise[T]:
        """Run `work` on the engine. If it raises, the session fails."""
        promise: Promise[T] = self.promise()
        # Whether the result is early depends on timing, and where a flush begins must not.
        promise.pass_turn = self.host.call_soon

        def succeeded(value: T) -> None:
            self.host.call_soon(lambda: self.resolve(promise, value))

        def start() -> None:
            Deferred.fromCoroutine(work()).addCallbacks(succeeded, self._abort)

        if self.failure is None:
            self.engine.call_soon(start)
        return promise

    def fail_after(self, seconds: float, error: BaseException) -> Callable[[], None]:
        """Fail the session after that time, unless the function that this gives is called first."""
        timers: list[Any] = []

        def arm() -> None:
            timers.append(self.engine.call_later(seconds, lambda: self.mesh.abort(error)))

        def disarm() -> None:
            if timers[0].active():
                timers[0].cancel()

        self.engine.call_soon(arm)
        return lambda: self.engine.call_soon(disarm)

    def fail(self, error: BaseException) -> None:
        """Give `error` to everything that waits, now or later."""
        if self.failure is None:
            self.failure = error
            outstanding, self._outstanding = self._outstanding, {}
            self.failure_seen = any(promise.awaited for promise in outstanding)
            for promise in outstanding:
                promise.reject(error)
            if not self.failure_seen:
                self.on_unseen_failure()

    def end(self, error: BaseException | None) -> Promise[None]:
        """Close the connections: in order, or with a notice of `error`."""
        self.let_go()
        if error is not None:
            self.fail(error)
        ended: Promise[None] = Promise()

        def close() -> None:
            closing = self.mesh.close() if error is None else self.mesh.abort(error)
            closing.addCallbacks(
                lambda _: self.host.call_soon(lambda: ended.resolve(None)),
                lambda failure: self.host.call_soon(lambda: ended.reject(failure.value)),
            )

        self.engine.call_soon(close)
        return ended

    # On any thread.

    def let_go(self) -> None:
        """Take no more work, and call `on_end`. Without `end`, the launcher must."""
        self.closed = True
        while True:
            try:
                callback = self.on_end.pop()  # Another thread may be emptying the list too.
            except IndexError:
                return
            callback()

    # On the engine.

    async def compute(self, work: Callable[[], T]) -> T:
        def tidily() -> T:
            result = work()
            self.heap.tidy()
            return result

        with self.mesh.computing():
            result = await self.engine.compute(tidily)
        if self._engine_failure is not None:
            raise self._engine_failure
        return result

    def _abort(self, failure: Failure) -> None:
        assert failure.value is not None
        self.mesh.abort(failure.value)
        self._failed(failure.value)

    def _failed(self, error: BaseException) -> None:
        if self._engine_failure is None:
            self._engine_failure = error
            self.host.call_soon(lambda: self.fail(error))
