"""The coordinator's connection to one agent."""

import contextlib
import functools
import json
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any, TypeAlias

from selftrust.bench.host import Platform
from selftrust.bench.hosts import agent
from selftrust.bench.hosts.agent.wire import Message, Outbox, encode, receive
from selftrust.forms import fits

PATIENCE = 30.0
"""The seconds of silence after which either side gives the other up."""
_LEAVING_SECONDS = 5.0

# Every Python can read the first of these, even Python 2.
BOOTSTRAP = (
    "import sys; sys.version_info >= (3, 11) or sys.exit("
    "'its Python is %d.%d; set `python` to one that is 3.11 or later' % sys.version_info[:2]); "
    "sys.path[:] = filter(None, sys.path); import json; "
    "loader, sources, patience = json.loads(sys.stdin.buffer.readline()); exec(loader)"
)
_LOADER = """
import types
sys.modules["agent"] = types.ModuleType("agent")
for name, source in sources.items():
    module = sys.modules[f"agent.{name}"] = types.ModuleType(f"agent.{name}")
    module.__package__ = "agent"
    exec(compile(source, f"<agent.{name}>", "exec"), vars(module))
module.main(patience)
"""

_FIELDS: dict[str, dict[str, Any]] = {
    "hello": {"platform": Platform},
    "lacking": {"names": list[str]},
    "done": {"problem": str | None},
    "report": {"party": int, "report": str},
    "ended": {"party": int, "how": str, "output": str},
    "gone": {"reason": str},
}
"""Of each kind of message that an agent sends."""
_GARBLED = "something else on it writes into the connection"

Inbox: TypeAlias = queue.SimpleQueue[tuple["Link", Message]]


class HostFault(Exception):
    """A host cannot be used. The message says why, without the host's name."""


class Link:
    """`command` must come to run `BOOTSTRAP`, having taken `preamble` from its standard input."""

    def __init__(self, command: Sequence[str], preamble: bytes = b"") -> None:
        self.lost: str | None = None
        """Why the connection has ended, once it has. The last message is then of kind "lost"."""
        self._inbox: Inbox = queue.SimpleQueue()
        self._is_garbled = False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own it outlives Ctrl-C, and can report that the parties are gone.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        self._outbox = Outbox(self._process.stdin, PATIENCE)
        program = json.dumps([_LOADER, _sources(), PATIENCE]).encode()
        self._outbox.put([preamble + program + b"\n"])
        self._reader = threading.Thread(target=self._read, name="selftrust-link", daemon=True)
        self._reader.start()

    @property
    def status(self) -> int | None:
        """The command's exit status."""
        return self._process.returncode

    def send(self, kind: str, **fields: object) -> None:
        self._outbox.put([encode({"kind": kind, **fields})])

    def stream(self, messages: Iterable[Message]) -> None:
        self._outbox.put(map(encode, messages))

    def answer(self, kind: str, seconds: float | None = None) -> Message:
        """The next message, which must be of this kind. ConnectionError if there will be none."""
        try:
            _, message = self._inbox.get(timeout=seconds)
            if message["kind"] not in (kind, "lost"):
                self.give_up()
                while message["kind"] != "lost":
                    _, message = self._inbox.get(timeout=seconds)
        except queue.Empty:
            raise ConnectionError(f"it gave no answer in {seconds:g} s") from None
        if message["kind"] == "lost":
            self.deliver_to(self._inbox)
            raise ConnectionError(self.lost)
        return message

    def give_up(self) -> None:
        """The agent has said something out of turn. A message of the kind "lost" will follow."""
        self._is_garbled, self.lost = True, self.lost and _GARBLED
        self._outbox.abandon()
        self._process.terminate()

    def deliver_to(self, inbox: Inbox | None) -> None:
        """Put the coming messages into a shared inbox, or with None keep them for `answer`."""
        self._inbox = inbox or queue.SimpleQueue()
        if self.lost is not None:
            self._inbox.put((self, {"kind": "lost"}))

    def _read(self) -> None:
        assert self._process.stdout is not None
        reason = None
        try:
            for message in receive(self._process.stdout.fileno(), PATIENCE):
                _check_fields(message)
                if message["kind"] == "gone":
                    reason = message["reason"]
                    break
                self._inbox.put((self, message))
        except TimeoutError:
            reason = f"it has been silent for {PATIENCE:g} s"
        except ValueError:
            self._is_garbled = True
        if self._is_garbled:
            reason = _GARBLED
        self._outbox.abandon()
        if reason is not None:
            self._process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_LEAVING_SECONDS)
        self._process.kill()
        self._process.wait()
        with self._process.stdout, self._errors:
            self._errors.seek(0)
            self.lost = reason or last_words(self._errors.read()) or "the connection was closed"
        self.deliver_to(self._inbox)


def _check_fields(message: Message) -> None:
    fields = _FIELDS.get(message["kind"])
    if not fields or not all(key in message and fits(message[key], fields[key]) for key in fields):
        raise ValueError("no agent sends this")


def close_links(links: Sequence[Link]) -> None:
    """Hang up, and wait until the agents have ended their parties."""
    for link in links:
        link._outbox.abandon()
    deadline = time.monotonic() + _LEAVING_SECONDS
    for link in links:
        link._reader.join(max(0, deadline - time.monotonic()))
        link._process.terminate()
        link.lost = link.lost or "the connection was closed"


def last_words(errors: bytes) -> str:
    """The last line of a command's error output. What comes before may be a login script's."""
    return errors.decode(errors="replace").strip().rpartition("\n")[2].strip()[-300:]


@functools.cache
def _sources() -> dict[str, str]:
    folder = resources.files(agent)
    return {name: (folder / f"{name}.py").read_text("utf-8") for name in agent.MODULES}
