"""One party's process on its host."""

import contextlib
import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from .cache import cache_folder
from .wire import Message, Outbox

OUTPUT_BYTES = 16_384
_PIPE_BYTES = 1 << 20
_LARGEST_COPY = 1 << 20


class Party:
    """It posts each report, and then "ended". `folder` is its own, and the caller removes it.

    Linux kills a worker when the thread that has started it ends, so that must be the main one.
    """

    def __init__(self, start: Message, folder: Path, post: Callable[[Message], None]) -> None:
        self._number, self._post = start["party"], post
        self._output, self._unfinished_report = b"", b""
        scratch, temporary = folder / "scratch", folder / "tmp"
        scratch.mkdir()
        temporary.mkdir()
        workdir, places = scratch, {name: _locate(name) for name in start["libraries"]}
        if start["files"] is not None:
            # The tree may be a library too, and its modules then come from the party's copy.
            places[start["files"]] = files = _files(start, folder)
            workdir = files / start["workdir"]
        paths = [*(str(places[name]) for name in start["libraries"]), os.getenv("PYTHONPATH")]
        variables = {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "TMPDIR": str(temporary)}
        self._reports, reporting = os.pipe()
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "selftrust_worker", str(reporting)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=workdir,
                env={**os.environ, **variables},
                pass_fds=[reporting],
                start_new_session=True,
            )
        except OSError:
            os.close(self._reports)
            raise
        finally:
            os.close(reporting)
        assert self._process.stdin is not None
        self._orders = Outbox(self._process.stdin)
        self.tell({**start["order"], "scratch": str(scratch)})
        exited, exiting = os.pipe()
        threading.Thread(target=self._wait, args=[exiting], daemon=True).start()
        threading.Thread(target=self._relay, args=[exited], daemon=True).start()

    def tell(self, order: Message) -> None:
        self._orders.put([json.dumps(order).encode() + b"\n"])

    def trace(self) -> None:
        """Have it write the stack of each of its threads."""
        self._process.send_signal(signal.SIGUSR1)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _wait(self, exiting: int) -> None:
        self._process.wait()
        self.kill()
        os.close(exiting)

    def _relay(self, exited: int) -> None:
        # A process that the party has started may hold the pipes open, so their end is no signal.
        assert self._process.stdout is not None
        takers = {self._reports: self._take_reports, self._process.stdout.fileno(): self._keep}
        with selectors.PollSelector() as selector:
            for descriptor in (*takers, exited):
                selector.register(descriptor, selectors.EVENT_READ)
            ready: set[int] = set()
            while exited not in ready:
                ready = {key.fd for key, _ in selector.select()}
                for descriptor in ready - {exited}:
                    if data := os.read(descriptor, _PIPE_BYTES):
                        takers[descriptor](data)
                    else:
                        selector.unregister(descriptor)
        # The last words may have come while the selector was looking at the other descriptors.
        for descriptor, take in takers.items():
            os.set_blocking(descriptor, False)
            with contextlib.suppress(BlockingIOError):
                take(os.read(descriptor, _PIPE_BYTES))
        self._orders.abandon()
        self._process.stdout.close()
        os.close(self._reports)
        os.close(exited)
        self._post(self._ending())

    def _take_reports(self, data: bytes) -> None:
        *lines, self._unfinished_report = (self._unfinished_report + data).split(b"\n")
        for line in lines:
            report = line.decode(errors="replace")
            self._post({"kind": "report", "party": self._number, "report": report})

    def _keep(self, data: bytes) -> None:
        self._output = (self._output + data)[-OUTPUT_BYTES - 1 :]

    def _ending(self) -> Message:
        status = self._process.returncode
        how = f"exited with status {status}" if status >= 0 else f"was killed by {_signal(-status)}"
        cut = "[...]" if len(self._output) > OUTPUT_BYTES else ""
        output = cut + self._output[-OUTPUT_BYTES:].decode(errors="replace")
        return {"kind": "ended", "party": self._number, "how": how, "output": output}


def _signal(number: int) -> str:
    """Its name, which only this host knows: the numbers differ between systems."""
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"


def _locate(name: str) -> Path:
    """A folder of the cache, or one that the coordinator has on this very machine."""
    return Path(name) if os.path.isabs(name) else cache_folder() / name


def _files(start: Message, folder: Path) -> Path:
    """The user's files. A cached tree is copied, so that no run changes what the next one finds."""
    tree = _locate(start["files"])
    if not start["copy_files"]:
        return tree
    return shutil.copytree(tree, folder / "files", symlinks=True, copy_function=_copy_or_link)


def _copy_or_link(source: str, target: str) -> None:
    status = os.stat(source)
    if status.st_size <= _LARGEST_COPY:
        shutil.copy2(source, target)
    else:
        os.chmod(source, status.st_mode & 0o555)
        os.symlink(source, target)
