"""Processes that a party has started outside its process group. Only Linux can find them."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def adopt_strays() -> None:
    """Become the parent of every descendant that loses its own."""
    if sys.platform == "linux":
        # Some Pythons are built without ctypes.
        with contextlib.suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def kill_strays() -> None:
    """Call it only while no party runs. The children of a stray become strays in their turn."""
    spared: set[int] = set()
    while strays := set(_strays()) - spared:
        for stray in strays:
            try:
                os.kill(stray, signal.SIGKILL)
                os.waitpid(stray, 0)
            except OSError:
                spared.add(stray)


def _strays() -> Iterator[int]:
    for file in Path("/proc").glob("[0-9]*"):
        try:
            _, parent, _, session, *_ = (file / "stat").read_bytes().rpartition(b")")[2].split()
        except (OSError, ValueError):
            continue
        # A child in this session was started by a login script, since parties have their own.
        if int(parent) == os.getpid() and int(session) != os.getsid(0):
            yield int(file.name)
