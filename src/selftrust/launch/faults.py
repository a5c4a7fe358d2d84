"""Why a party failed, as a person reads it, and how well that explains the failure of the rest."""

import asyncio
import os
import signal
import time
import traceback
from dataclasses import dataclass

import twisted
from twisted.internet import defer

import selftrust
from selftrust.errors import (
    PROGRAM_FAILED,
    BoundError,
    CheatingDetected,
    InputError,
    PeerLost,
    SelftrustError,
    SetupMismatch,
    UsageError,
)
from selftrust.launch.causes import vagueness
from selftrust.launch.signals import Signalled
from selftrust.net import is_secondhand

PROGRAM_MODULE = "__program__"
"""The name under which a user's program is loaded."""

INTERRUPTED = "Interrupted."

Rank = tuple[float, ...]
"""Of several parties' failures, the first cause has the least."""

_MACHINERY = (
    *(os.path.join(package.__path__[0], "") for package in (selftrust, twisted, asyncio)),
    "<frozen importlib.",
)


@dataclass(frozen=True)
class Fault:
    status: int
    """The exit status that stands for it."""
    text: str
    rank: Rank = ()
    parties: tuple[int, ...] | None = None
    """If a peer cheated or was lost, those known to be at fault."""


def explanation(error: BaseException, session_failure: BaseException | None) -> BaseException:
    """`error`, unless it is only the cancellation by which a failed session stops a program."""
    if session_failure and isinstance(error, asyncio.CancelledError | defer.CancelledError):
        return session_failure
    return error


def rank(error: BaseException, session_failure: BaseException | None, when: float | None) -> Rank:
    """Whatever a program raises after a peer has stopped it is an echo too."""
    echo = session_failure is not None and is_secondhand(session_failure)
    return echo, *vagueness(error), time.monotonic() if when is None else when


def blamed(error: BaseException) -> tuple[int, ...] | None:
    """The `parties` of the error's `Fault`."""
    if isinstance(error, CheatingDetected):
        return error.culprits
    if isinstance(error, PeerLost):
        # A peer's notice that it has given up on others names that peer too.
        return () if is_secondhand(error) and len(error.parties) > 1 else error.parties
    return None


def describe(error: BaseException) -> tuple[int, str]:
    """The exit status and the message. No variable's value is shown."""
    if isinstance(error, SelftrustError):
        in_call = isinstance(error, UsageError | BoundError | InputError | SetupMismatch)
        return error.exit_status, f"Error: {_place(error) if in_call else ''}{error}"
    if isinstance(error, KeyboardInterrupt):
        number = error.number if isinstance(error, Signalled) else signal.SIGINT
        return 128 + number, INTERRUPTED
    if isinstance(error, SystemExit):
        code = error.code or 0
        if isinstance(code, int):
            status = code if 0 < code < 256 else PROGRAM_FAILED
            return status, f"Error: {_place(error)}the program called sys.exit({code:d})"
        return PROGRAM_FAILED, f"Error: {_place(error)}{code}"
    summary = traceback.TracebackException.from_exception(error)
    # With no frame of the user's the fault is selftrust's, and then its frames are what matters.
    if isinstance(error, SyntaxError) or not all(map(_is_machinery, summary.stack)):
        _hide_machinery(summary)
    return PROGRAM_FAILED, "".join(summary.format()).rstrip("\n")


def _place(error: BaseException) -> str:
    """The program's last line on the way to the error, as the start of a message."""
    places = [
        f"{frame.f_code.co_filename}, line {line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == PROGRAM_MODULE
    ]
    return places[-1] if places else ""


def _is_machinery(frame: traceback.FrameSummary) -> bool:
    return is_machinery(frame.filename)


def is_machinery(filename: str) -> bool:
    """Whether the file is of selftrust, or of what runs the program for it."""
    return filename.startswith(_MACHINERY)


def _hide_machinery(summary: traceback.TracebackException) -> None:
    pending = [summary]
    while pending:
        summary = pending.pop()
        summary.stack[:] = [frame for frame in summary.stack if not _is_machinery(frame)]
        linked = (summary.__cause__, summary.__context__, *(summary.exceptions or ()))
        pending += [other for other in linked if other is not None]
