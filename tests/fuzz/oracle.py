"""What a target is, and what no parser may do with any input.

A target has cases, each a valid seed and the function that parses such bytes. An input is one byte,
which picks the case, and then the bytes for its function. That function asserts what else must hold
of an input that is accepted.
"""

import os
import random
import re
import resource
import secrets
import signal
import traceback
import unicodedata
import warnings
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from selftrust.errors import InputError
from selftrust.paillier import Naturals
from selftrust.protocols.clients import wire

SECONDS = 3
"""Of CPU time, for one input. The dearest seed takes a hundredth of that."""
MEMORY = 512 << 20
"""How far a process may grow while it parses inputs of a few kilobytes."""


class Finding(Exception):
    """`place` is the same for all inputs that show one fault."""

    def __init__(self, problem, place):
        super().__init__(problem)
        self.place = place


class _TooSlow(BaseException):
    pass


@dataclass(frozen=True)
class Target:
    name: str
    cases: Callable
    """Given an empty folder, it yields `(seed, parse)`."""
    errors: type | tuple[type, ...] = InputError
    runs: int = 70
    """The mutants in a quick test."""
    is_quick: bool = True
    """If its seeds or its imports are dear, only `make test-services` has it."""

    def prepare(self, folder):
        # Every process must make the same seeds, or a kept corpus would hold valid strangers.
        draw = random.Random(self.name)

        def naturals(count, bits):
            return Naturals.from_ints([draw.getrandbits(bits) for _ in range(count)], bits)

        with (
            patch.object(os, "urandom", random.Random(self.name).randbytes),
            # Tests of primality draw here too, and are not repeated within a process.
            patch.object(secrets, "randbelow", random.Random(self.name).randrange),
            patch.object(Naturals, "random", staticmethod(naturals)),
            patch.object(wire, "_ECDSA", ec.ECDSA(hashes.SHA256(), deterministic_signing=True)),
            _silently(),
        ):
            return Prepared(self, *zip(*self.cases(folder), strict=True))


def target(errors=InputError, runs=70, is_quick=True):
    return lambda cases: Target(cases.__name__, cases, errors, runs, is_quick)


@dataclass(frozen=True)
class Prepared:
    target: Target
    seeds: tuple[bytes, ...]
    parsers: tuple[Callable, ...]

    @property
    def inputs(self):
        return [bytes([case]) + seed for case, seed in enumerate(self.seeds)]

    def judge(self, data, seconds=SECONDS):
        """The error with which the input is refused, or None. Anything else is a `Finding`."""
        parse = self.parsers[data[0] % len(self.parsers)]
        try:
            with _silently(), _within(seconds):
                parse(data[1:])
        except self.target.errors as error:
            if problem := _fault_in(str(error)):
                raise Finding(f"{problem}: {str(error)!a:.300}", _place(error)) from error
            return error
        except _TooSlow as error:
            raise Finding(f"it takes over {seconds} s of CPU time", "slow") from error
        except (KeyboardInterrupt, Finding):
            raise
        except BaseException as error:  # A panic in Rust is no `Exception`.
            raise Finding(f"{type(error).__name__}: {str(error)!a:.300}", _place(error)) from error
        return None


def _fault_in(message):
    if not message.strip() or message.count("\n") > 1:
        return "the message is not one or two lines"
    if any(unicodedata.category(each) == "Cc" for each in set(message) - {"\n"}):
        return "the message has what a terminal obeys"
    return None


def _place(error):
    while error.__suppress_context__ and type(error.__context__) is type(error):
        error = error.__context__  # It was raised again with its file's name.
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([each for each in frames if "/src/selftrust/" in each.filename] or frames)[-1]
    return f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"


def _silently():
    return warnings.catch_warnings(action="ignore")


@contextmanager
def _within(seconds):
    def expire(*_):
        raise _TooSlow

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@contextmanager
def capped_memory():
    """Past the cap Python raises `MemoryError`, and Rust ends the process."""
    status = Path("/proc/self/status").read_text()
    used = int(re.search(r"VmData:\s*(\d+)", status)[1]) << 10
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    cap = min(limit for limit in (used + MEMORY, soft) if limit != resource.RLIM_INFINITY)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
