"""Runs a function in a child whose memory and CPU time are capped.

The children are forked from one server, which imports the function's module and runs no test.
"""

import gc
import os
import resource
import signal
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import Pipe, get_context
from pathlib import Path

import pytest

from selftrust.threads import set_threads

ROOM = 256 << 20
"""What a child may allocate, beyond what it has at its start."""
SECONDS = 10
_PATIENCE = 280
"""Seconds by the clock. They end a child that hangs, before pytest gives up on its test."""


class CapReached(AssertionError):
    pass


def capped(function, *args, room=ROOM, seconds=SECONDS):
    """The function's result. It may write files, and change whatever its process has."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    order = (os.getcwd(), room, seconds, function, args)
    kind, outcome = server().submit(_in_a_child, order).result()
    if kind == "killed":
        causes = {-signal.SIGXCPU: "time", -signal.SIGABRT: "memory, in the kernel"}
        raise CapReached(causes.get(outcome, f"exit status {outcome}"))
    if kind == "memory":
        raise CapReached(f"memory\n{outcome}")
    if kind == "crashed":
        pytest.fail(outcome, pytrace=False)
    return outcome


@cache
def server():
    return ProcessPoolExecutor(1, get_context("spawn"), _warm_up)


def _warm_up():
    # NumPy would set aside buffers for each core, and the cap would differ between machines.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    set_threads(1)  # Each thread's stack would count against the cap.


def _in_a_child(order):
    gc.freeze()  # Otherwise a child's collections would copy the server's pages.
    ours, theirs = Pipe(duplex=False)
    child = get_context("fork").Process(target=_child, args=(theirs, *order))
    child.start()
    theirs.close()
    with ours:
        try:
            return ours.recv()
        except EOFError:
            child.join()
            return "killed", child.exitcode
        finally:
            child.join()


def _child(pipe, folder, room, seconds, function, args):
    os.chdir(folder)
    held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (held + room, held + room))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(_PATIENCE)
    try:
        pipe.send(("ended", function(*args)))
    except MemoryError:
        pipe.send(("memory", traceback.format_exc()))
    except (Exception, pytest.fail.Exception):
        pipe.send(("crashed", traceback.format_exc()))
