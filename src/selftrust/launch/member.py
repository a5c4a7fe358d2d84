"""A party on a real network: its engine, its connections and its runtime, from start to end."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from twisted.internet.defer import Deferred, succeed
from twisted.python.failure import Failure

from selftrust.commit.pedersen import scheme_of
from selftrust.launch.assemble import Main, open_runtime, run_main
from selftrust.launch.engine import EngineThread
from selftrust.launch.hosts import in_thread
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.launch.storage import Storage
from selftrust.net import Mesh, connect_mesh
from selftrust.options import Options
from selftrust.runtime import Runtime
from selftrust.runtime.loops import Host
from selftrust.runtime.promise import Promise, check_twisted

T = TypeVar("T")


class Member:
    """It takes part in one session. Whoever calls `join` must call `leave`, in every outcome."""

    def __init__(
        self, seat: Seat, host: Host, options: Options, observer: Observer | None = None
    ) -> None:
        check_twisted()
        self.failure: BaseException | None = None
        """The session's first error. The engine sets it, so it is there while the host blocks."""
        self.failed_at: float | None = None
        """By `time.monotonic`, which all processes of a machine share."""
        self.on_failure: Callable[[], object] = lambda: None
        """Called on the engine, once."""
        self._seat = seat
        self._host = host
        self._options = options
        self._observer = observer or Observer()
        self._storage = Storage(seat, options)
        self._engine = EngineThread()
        self._connecting: Deferred[None] | None = None
        self._mesh: Mesh | None = None
        self._rt: Runtime | None = None
        self._engine.start()

    # On the host.

    async def join(self, program: str, args: Sequence[str]) -> Runtime:
        """Wait for the peers, and agree with them on the run."""
        if self._storage.is_wanted():
            await in_thread(self._host, lambda: self._storage.open(scheme_of(self._options.group)))
        connected: Promise[Mesh] = Promise()
        self._engine.call_soon(lambda: self._connect(connected))
        self._rt = await open_runtime(
            await connected,
            self._host,
            self._engine,
            self._options,
            program=program,
            args=args,
            progress=self._observer.progress,
            seat=lambda: self._seat,
            store=self._storage.store,
        )
        return self._rt

    def leave(self) -> Promise[None]:
        """Free the port, the connections, the threads and the store, even if cancelled."""
        return in_thread(self._host, self.release)

    async def run(self, main: Main[T], program: str, args: Sequence[str]) -> T:
        """Join, run a program, and leave."""
        try:
            rt = await self.join(program, args)
            result = await run_main(rt, main)
        finally:
            await self.leave()
        self.show_stats(rt)
        return result

    def show_stats(self, rt: Runtime) -> None:
        if self._options.stats and sys.stderr is not None:
            # One write keeps the table whole among the lines of other parties.
            sys.stderr.write(f"Costs at party {rt.id}:\n{rt.stats}\n")

    # On any thread but the engine's.

    @property
    def failure_is_unheard(self) -> bool:
        """Whether the session has failed, and the host has not yet come round to learning so."""
        rt = self._rt
        return self.failure is not None and rt is not None and rt._session.failure is None

    def interrupt(self, error: BaseException) -> None:
        """End the session, or the wait for it, with `error`. The peers are told."""
        self._engine.call_soon(lambda: self._abort(error))

    def release(self) -> None:
        """As `leave`, but it blocks. A session that is still open is interrupted."""

        def wind_down() -> None:
            self._abort(KeyboardInterrupt()).addBoth(lambda _: self._engine.stop_soon())

        self._engine.call_soon(wind_down)
        if self._rt is not None:  # A coroutine that is being closed could not end its session.
            self._rt._session.let_go()
        self._engine.join()
        self._storage.close(orderly=self.failure is None)

    # On the engine.

    def _connect(self, connected: Promise[Mesh]) -> None:
        seat = self._seat

        def waiting(absent: tuple[int, ...]) -> None:
            self._observer.waiting([seat.roster.describe(party) for party in absent])

        def succeeded(mesh: Mesh) -> None:
            self._mesh = mesh
            self._observer.waiting([])
            mesh.on_failure(self._failed)
            self._host.call_soon(lambda: connected.resolve(mesh))

        def failed(failure: Failure) -> None:
            error = self.failure or failure.value
            assert error is not None
            self._failed(error)
            self._host.call_soon(lambda: connected.reject(error))

        if self.failure is not None:
            failed(Failure(self.failure))  # type: ignore[no-untyped-call]
            return
        self._connecting = connect_mesh(
            self._engine.reactor,
            seat.identity,
            seat.roster,
            self._options,
            listener=seat.listener,
            on_waiting=waiting,
        ).addCallbacks(succeeded, failed)

    def _abort(self, error: BaseException) -> Deferred[None]:
        """Fires when no port or connection is left."""
        if self._mesh is not None:
            return self._mesh.abort(error)
        first = self.failure is None
        self._failed(error)
        if self._connecting is None:
            return succeed(None)
        ended: Deferred[None] = Deferred()
        self._connecting.addBoth(lambda _: ended.callback(None))
        # A second cancellation would cut short the closing that the first has begun.
        if first:
            self._connecting.cancel()
        return ended

    def _failed(self, error: BaseException) -> None:
        if self.failure is None:
            self.failure, self.failed_at = error, time.monotonic()
            self.on_failure()
