"""The agent's main loop. However it ends, no party and no scratch folder is left."""

import base64
import contextlib
import os
import platform
import queue
import signal
import sys
import tarfile
import tempfile
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, NoReturn

from . import cache
from .party import Party
from .strays import adopt_strays, kill_strays
from .wire import Message, Outbox, encode, receive

_LAST_WORDS_SECONDS = 2.0


class Agent:
    """Other threads only post messages. `serve` hands each to the method named for its kind."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._leaving = threading.Event()
        self._reason = ""
        self._parties: dict[int, Party] = {}
        self._folders = contextlib.ExitStack()
        self._archive: IO[bytes] | None = None
        self._archive_problem: str | None = None

    def listen(self, patience: float) -> None:
        reason = "the connection was closed"
        try:
            for message in receive(sys.stdin.fileno(), patience):
                self._inbox.put(message)
        except TimeoutError:
            reason = f"it heard nothing from this machine for {patience:g} s"
        finally:
            self.leave(reason)

    def leave(self, reason: str) -> None:
        if not self._reason:
            self._reason = reason
            self._leaving.set()
            self._inbox.put({"kind": "stop"})

    def serve(self) -> None:
        self._send("hello", platform=_platform())
        try:
            while not self._leaving.is_set():
                message = self._inbox.get()
                getattr(self, f"_on_{message['kind']}")(message)
        finally:
            self._on_stop({})
            while self._parties:
                if (message := self._inbox.get())["kind"] == "ended":
                    del self._parties[message["party"]]
            self._tidy()
        self._send("gone", reason=self._reason)

    def _send(self, kind: str, **fields: object) -> None:
        self._outbox.put([encode({"kind": kind, **fields})])

    def _tidy(self) -> None:
        kill_strays()
        self._folders.close()

    def _on_find(self, message: Message) -> None:
        names = [
            name for name in message["names"] if not os.path.isdir(cache.cache_folder() / name)
        ]
        self._send("lacking", names=names)

    def _on_piece(self, message: Message) -> None:
        def spool() -> None:
            self._archive = self._archive or cache.spool()
            self._archive.write(base64.b64decode(message["data"]))

        self._archive_problem = self._archive_problem or _attempt(spool)

    def _on_unpack(self, message: Message) -> None:
        def unpack() -> None:
            assert self._archive is not None
            with self._archive as archive:
                archive.seek(0)
                name, is_library = message["name"], message["is_library"]
                cache.unpack(archive, name, is_library=is_library, stop=self._leaving)

        self._send("done", problem=self._archive_problem or _attempt(unpack))
        self._archive = self._archive_problem = None

    def _on_clean(self, message: Message) -> None:
        self._send("done", problem=_attempt(cache.clean))

    def _on_start(self, message: Message) -> None:
        def start() -> None:
            folder = tempfile.TemporaryDirectory(prefix="selftrust-", ignore_cleanup_errors=True)
            path = Path(self._folders.enter_context(folder))
            self._parties[message["party"]] = Party(message, path, self._inbox.put)

        if problem := _attempt(start):
            how = f"could not be started: {problem}"
            self._on_ended({"kind": "ended", "party": message["party"], "how": how, "output": ""})

    def _on_tell(self, message: Message) -> None:
        if party := self._parties.get(message["party"]):
            party.tell(message["order"])

    def _on_trace(self, message: Message) -> None:
        for party in self._parties.values():
            party.trace()

    def _on_stop(self, message: Message) -> None:
        for party in self._parties.values():
            party.kill()

    def _on_report(self, message: Message) -> None:
        self._send(**message)

    def _on_ended(self, message: Message) -> None:
        self._parties.pop(message["party"], None)
        if not self._parties:
            self._tidy()
        self._send(**message)


def _attempt(action: Callable[[], None]) -> str | None:
    """What went wrong, if anything did."""
    try:
        action()
    except (OSError, ValueError, OverflowError, EOFError, tarfile.TarError, zlib.error) as error:
        return str(error)
    return None


def _platform() -> Message:
    return {
        "implementation": sys.implementation.name,
        "version": sys.version_info[:2],
        "system": platform.system(),
        "machine": platform.machine(),
        "libc": platform.libc_ver(),
    }


def main(patience: float) -> NoReturn:
    outbox = Outbox(os.fdopen(os.dup(1), "wb"), patience)
    agent = Agent(outbox)
    adopt_strays()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: agent.leave("its agent was told to end"))
    threading.Thread(target=agent.listen, args=[patience], daemon=True).start()
    agent.serve()
    outbox.finish(_LAST_WORDS_SECONDS)
    os._exit(0)
