"""What a person sees of running parties."""

import contextlib
import select
import sys
import threading
import time
from collections.abc import Sequence
from typing import TextIO

from selftrust.cli.progress import Task, View, make_view
from selftrust.errors import UsageError
from selftrust.launch.observer import Observer

_TICK = 0.1
_QUIET_TIME = 1.0
"""A task or a wait that ends within these seconds is never mentioned."""


class Display(Observer):
    """The callers only leave notes, which a thread shows, so a slow terminal delays no party."""

    def __init__(self, wait: float, *, patience: float = _QUIET_TIME) -> None:
        """A wait for peers, of at most `wait` seconds, is mentioned after `patience` seconds."""
        self._wait = wait
        self._patience = patience
        self._absent: Sequence[str] = ()
        self._announced: Sequence[str] = ()
        self._waiting_since: float | None = None
        self._tasks: dict[str, Task] = {}
        self._view: View | None = None
        self._stuck = False
        self._lock = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_showing, name="selftrust-display", daemon=True).start()

    def waiting(self, absent: Sequence[str]) -> None:
        # A command may start several sessions, and each has a wait of its own.
        self._waiting_since = (self._waiting_since or time.monotonic()) if absent else None
        self._absent = absent

    def progress(self, task: str, done: float) -> None:
        now = time.monotonic()
        task, _, advice = task.partition("\n")
        if done < 1:
            self._tasks.setdefault(task, Task(task, now, advice=advice)).advance(done, now)
        elif (finished := self._tasks.pop(task, None)) and self._view is not None:
            # The bar must be gone before the program prints what it has waited for.
            with self._lock, contextlib.suppress(OSError):
                self._view.finish(finished, now)

    def output(self, party: int, line: bytes, *, is_error: bool) -> None:
        self._print(sys.stderr if is_error else sys.stdout, b"[%d] %s\n" % (party, line))

    def result(self, text: str) -> None:
        """Print a line of the command's own on standard output."""
        self._print(sys.stdout, f"{text}\n".encode())

    def _print(self, stream: TextIO | None, data: bytes) -> None:
        with self._lock:
            if self._view is not None:
                self._view.hide()
            if stream is not None and not self._stuck:
                # If a signal ends this write, the next might block too and delay the exit.
                self._stuck = True
                _write(stream, data)
                self._stuck = False

    def close(self) -> None:
        self._closed.set()
        with self._lock, contextlib.suppress(OSError):
            if self._view is not None:
                self._view.hide()

    def _keep_showing(self) -> None:
        with contextlib.suppress(OSError):
            while sys.stderr is not None and not self._closed.wait(_TICK):
                with self._lock:
                    if not self._closed.is_set():
                        self._show(time.monotonic())

    def _show(self, now: float) -> None:
        absent, waited = self._absent, now - (self._waiting_since or now)
        if absent and absent != self._announced and waited >= self._patience:
            names = " and ".join(filter(None, [", ".join(absent[:-1]), absent[-1]]))
            lead = "Still waiting" if self._announced else f"Waiting up to {self._wait:g} s"
            sys.stderr.write(f"{lead} for {names}.\n")
            self._announced = absent
        for task in list(self._tasks.values()):
            if now - task.started >= _QUIET_TIME:
                self._view = self._view or make_view()
                if self._tasks.get(task.name) is task:
                    self._view.show(task, now)


def _write(stream: TextIO, data: bytes) -> None:
    """Past the stream's buffer, so that nothing is left for the exit to write."""
    raw = getattr(stream.buffer, "raw", stream.buffer)
    rest = memoryview(data)
    try:
        while rest:
            written = raw.write(rest)
            if written is None:  # Another program has made the pipe non-blocking.
                select.select([], [raw], [])
            rest = rest[written or 0 :]
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write the output: {error.strerror}") from None
