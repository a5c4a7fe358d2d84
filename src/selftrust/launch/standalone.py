"""A process that is one party and nothing else.

The program runs on the main thread, on an asyncio loop that is also Twisted's global reactor. It
may block that thread for any time, so a guard on another thread sees to it that the process ends.
"""

import asyncio
import contextlib
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from twisted.internet import asyncioreactor

from selftrust.launch.faults import PROGRAM_MODULE, Fault, blamed, describe, explanation, rank
from selftrust.launch.hosts import AsyncioHost, new_loop, runs_program
from selftrust.launch.job import Job
from selftrust.launch.member import Member
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.launch.signals import Signalled
from selftrust.options import Options

Conclude = Callable[[Any, Fault | None], None]
"""Given the job's result, or why there is none. It is called once, on any thread."""

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# It is ignored by default and has almost no other use.
_NUDGE = signal.SIGURG

_PATIENCE = 0.5
"""Seconds for which a program may go on blocking after its session has failed."""
_GRACE = 2.0
"""Seconds in which a program that was told to stop may clean up."""


class Standalone:
    """Make it on the main thread, before anything has imported the global reactor."""

    def __init__(
        self, seat: Seat, options: Options, observer: Observer, conclude: Conclude
    ) -> None:
        self._loop = new_loop()
        asyncio.set_event_loop(self._loop)
        asyncioreactor.install(self._loop)  # type: ignore[no-untyped-call]
        self._reactor: Any = sys.modules["twisted.internet.reactor"]
        self._host = AsyncioHost(self._loop)
        self._member = Member(seat, self._host, options, observer)
        self._member.on_failure = lambda: _in_background(self._guard_against_blocking)
        self._conclude = conclude
        self._conclusion = threading.Lock()
        self._status: int | None = None
        self._stopped_by: BaseException | None = None
        self._pid = os.getpid()

    def run(self, prepare: Callable[[], Job]) -> NoReturn:
        """Do the job and exit with its status."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
        signal.signal(_NUDGE, self._nudged)
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, self._signalled)
        result = error = None
        try:
            job = prepare()
            self._start_reactor()
            result = self._run_loop(self._member.run(job.main, job.program, job.args))
            result = job.finish(result)
        except BaseException as raised:
            error = raised
        error = self._stopped_by or error
        if error is not None:
            _in_background(lambda: self._exit_after(_GRACE, error))
        self._cancel_tasks()
        status = self._finish(result, error)
        self._stop_reactor()
        if error is not None:
            _drop_unwritable_output()
        sys.exit(status)

    def stop(self, error: BaseException) -> None:
        """From any thread: tell the peers, and end soon whatever the program is doing."""
        if self._stopped_by is None:
            self._stopped_by = error
            self._member.interrupt(error)
            _in_background(lambda: self._exit_after(_GRACE, error))

    # On the main thread.

    def _start_reactor(self) -> None:
        asyncio.set_event_loop(self._loop)
        # Twisted needs its handler of SIGCHLD to run processes, and sets these two along with it.
        handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
        self._reactor.startRunning()
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def _run_loop(self, coroutine: Any) -> Any:
        async def outcome() -> tuple[Any, BaseException | None]:
            try:
                return await coroutine, None
            except BaseException as error:
                return None, error

        # Not a task of the loop's factory, so that `runs_program` does not take it for one.
        task = asyncio.Task(outcome(), loop=self._loop)
        task.add_done_callback(lambda _: self._loop.stop())
        while not task.done():
            try:
                self._loop.run_forever()
            except (SystemExit, KeyboardInterrupt) as stop:  # From a task of the program's own.
                self.stop(stop)
        result, error = task.result()
        if error is not None:
            raise error
        return result

    def _cancel_tasks(self) -> None:
        """Let the `finally` blocks of what the program has left running have their turn."""
        tasks = asyncio.all_tasks(self._loop)
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        if tasks:
            with contextlib.suppress(RuntimeError, SystemExit, KeyboardInterrupt):
                self._loop.run_until_complete(asyncio.wait(tasks, timeout=_GRACE))

    def _stop_reactor(self) -> None:
        """Its shutdown ends the threads of `deferToThread`, which would keep the process alive."""
        if self._reactor.running:
            self._reactor.stop()
            self._reactor.callLater(_GRACE, self._loop.stop)
            self._loop.run_forever()

    def _signalled(self, number: int, frame: FrameType | None) -> None:
        if os.getpid() != self._pid:  # A process that the program has forked has no session.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        error = Signalled(number)
        self.stop(error)
        if _in_program(frame):
            raise error

    def _nudged(self, _: int, frame: FrameType | None) -> None:
        if self._member.failure_is_unheard and _in_program(frame):
            raise asyncio.CancelledError

    # On a thread of the guard's.

    def _guard_against_blocking(self) -> None:
        """The session has failed. A program that hears of it decides for itself what follows."""
        time.sleep(_PATIENCE)
        if self._member.failure_is_unheard:
            signal.pthread_kill(threading.main_thread().ident or 0, _NUDGE)
            time.sleep(_GRACE)
        if self._member.failure_is_unheard:
            self._exit_after(0, self._member.failure)

    def _exit_after(self, seconds: float, error: BaseException | None) -> NoReturn:
        time.sleep(seconds)
        # The last words may block for ever, on a pipe that nobody reads.
        _in_background(lambda: self._finish(None, self._stopped_by or error)).join(_GRACE)
        os._exit(1 if self._status is None else self._status)

    def _finish(self, result: Any, error: BaseException | None) -> int:
        with self._conclusion:
            if self._status is None:
                fault = None if error is None else self._fault(error)
                self._status = 0 if fault is None else fault.status
                with contextlib.suppress(OSError):
                    self._conclude(result, fault)
            return self._status

    def _fault(self, error: BaseException) -> Fault:
        failure = self._member.failure
        error = explanation(error, failure)
        return Fault(*describe(error), rank(error, failure, self._member.failed_at), blamed(error))


def _drop_unwritable_output() -> None:
    """Python would try it again as it exits, and replace the exit status with its own."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        except ValueError:  # The program has closed it.
            continue


def _in_background(function: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=function, name="selftrust-guard", daemon=True)
    thread.start()
    return thread


def _in_program(frame: FrameType | None) -> bool:
    """Whether an exception raised now would go through the program, and not the event loop."""
    if runs_program(frame):
        return True
    while frame is not None and frame.f_globals.get("__name__") != PROGRAM_MODULE:
        frame = frame.f_back
    return frame is not None
