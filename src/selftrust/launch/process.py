"""The launcher's hold on one party's process. `child` is the other end."""

import contextlib
import dataclasses
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from selftrust.errors import PeerLost, UsageError
from selftrust.forms import fits
from selftrust.launch.faults import INTERRUPTED, Fault
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.options import Options

_READ_SIZE = 1 << 16
_MOST_IN_A_PIPE = 1 << 20


class Lines:
    """A pipe that is read without blocking, and handed on in whole lines."""

    def __init__(self, descriptor: int, on_line: Callable[[bytes], None]) -> None:
        os.set_blocking(descriptor, False)
        self.open = True
        self._descriptor = descriptor
        self._on_line = on_line
        self._unfinished = bytearray()

    def fileno(self) -> int:
        return self._descriptor

    def read(self) -> bool:
        """Whether there was anything to read."""
        try:
            data = os.read(self._descriptor, _READ_SIZE)
        except BlockingIOError:
            return False
        self.open = bool(data)
        *ends, rest = data.split(b"\n")
        for end in ends:
            line = bytes(self._unfinished) + end
            self._unfinished.clear()
            self._on_line(line)
        self._unfinished += rest
        return self.open

    def drain(self) -> None:
        """Take what a process that has ended left behind. Another may still be writing."""
        for _ in range(_MOST_IN_A_PIPE // _READ_SIZE):
            if not self.read():
                break
        self.open = False
        if self._unfinished:
            self._on_line(bytes(self._unfinished))


class PartyProcess:
    def __init__(self, seat: Seat, observer: Observer, form: Any, *, shows_progress: bool) -> None:
        """`form` is that of its result."""
        assert seat.listener is not None
        self.number = seat.number
        self.connected = False
        self.ended = False
        self.result: Any = None
        self.fault: Fault | None = None
        """Being stopped by the launcher is none."""
        self._seat, self._form = seat, form
        self._observer = observer
        self._shows_progress = shows_progress
        self._concluded = self._dismissed = False
        self._listener = seat.listener.fileno()
        self._reports, far_end = os.pipe()
        # -P keeps the working directory's files from standing in for modules; -u, lines prompt.
        command = [sys.executable, "-P", "-u", "-m", "selftrust.launch.child"]
        try:
            # In a session of its own it gets Ctrl-C only from the launcher, and whatever it
            # starts can be ended with it.
            self._process = subprocess.Popen(
                [*command, str(far_end), str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=(far_end, self._listener),
                start_new_session=True,
            )
        except OSError as error:
            os.close(self._reports)
            raise UsageError(f"cannot start party {self.number}: {error.strerror}") from None
        finally:
            os.close(far_end)
            seat.listener.close()
        stdin, stdout, stderr = self._process.stdin, self._process.stdout, self._process.stderr
        assert stdin and stdout and stderr  # noqa: PT018
        self._orders, self._outputs = stdin, (stdout, stderr)
        self.pipes = (
            Lines(self._reports, self._reported),
            Lines(stdout.fileno(), partial(observer.output, self.number, is_error=False)),
            Lines(stderr.fileno(), partial(observer.output, self.number, is_error=True)),
        )

    def instruct(self, entry: str, payload: Any, options: Options) -> None:
        order = {
            "entry": entry,
            "payload": payload,
            "options": {**dataclasses.asdict(options), "without": list(options.without)},
            "identity": self._seat.identity.to_bytes().decode(),
            "roster": self._seat.roster.to_toml(),
            "listener": self._listener,
        }
        with contextlib.suppress(BrokenPipeError):  # `poll` will tell what became of it.
            self._orders.write(json.dumps(order).encode() + b"\n")
            self._orders.flush()

    def poll(self) -> None:
        """If the process has ended, take its last output and note how it ended."""
        if self.ended or (status := self._process.poll()) is None:
            return
        self.kill()
        self.ended = True
        for pipe in self.pipes:
            pipe.drain()
        if self.fault is None and not self._dismissed and (status or not self._concluded):
            how = _killed_by(-status) if status < 0 else f"ended abruptly, with status {status}"
            self.fault = Fault(PeerLost.exit_status, f"Error: party {self.number} {how}")

    def dismiss(self) -> None:
        """Tell it to stop."""
        self.poll()
        self._dismissed = True
        with contextlib.suppress(BrokenPipeError):
            self._orders.close()

    def kill(self) -> None:
        """End it at once, with the processes that it has started."""
        if not self.ended:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        os.close(self._reports)
        for pipe in (self._orders, *self._outputs):
            with contextlib.suppress(BrokenPipeError):
                pipe.close()

    def _reported(self, line: bytes) -> None:
        """What is no report is passed over. If a result or a fault is lost so, `poll` notices."""
        try:
            report = json.loads(line)
        except (ValueError, RecursionError):  # As when it was killed in the middle of the line.
            return
        match report:
            case {"waiting": absent} if fits(absent, list[str]):
                self.connected = not absent
                self._observer.waiting(absent)
            case {"progress": [str(task), done]} if self._shows_progress and fits(done, float):
                self._observer.progress(task, done)
            case {"result": result} if fits(result, self._form):
                self.result, self._concluded = result, True
            case {"result": _}:
                text = f"Error: party {self.number} gave a result that cannot be read"
                self.fault = Fault(PeerLost.exit_status, text)
            case {"fault": {"status": int(status), "text": str(text), "rank": rank}} if (
                0 < status < 256 and fits(rank, list[float | bool])
            ):
                if text != INTERRUPTED:
                    self.fault = Fault(status, text, tuple(rank))
                elif not self._dismissed:
                    text = f"Error: party {self.number} {_killed_by(status - 128)}"
                    self.fault = Fault(PeerLost.exit_status, text, tuple(rank))


def _killed_by(number: int) -> str:
    try:
        return f"was killed by {signal.Signals(number).name}"
    except ValueError:
        return f"was killed by signal {number}"
