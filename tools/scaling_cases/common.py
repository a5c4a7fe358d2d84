"""The list of cases, and what several subjects need."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from typing import NamedTuple

from selftrust.testing import run_parties


class Case(NamedTuple):
    work: str
    grows: str
    size: int
    prepare: Callable


CASES = []


def case(work, grows, size, **fixed):
    def register(prepare):
        # Stacked decorators apply from the bottom up, and their rows should read from the top.
        last = (n for n, each in enumerate(CASES) if each.prepare.func is prepare)
        CASES.insert(next(last, len(CASES)), Case(work, grows, size, partial(prepare, **fixed)))
        return prepare

    return register


def written(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def at_parties(main):
    """Both parties' results."""
    results = []
    with redirect_stderr(io.StringIO()):  # Each run warns of its insecure triples.
        run_parties(2, main).addBoth(results.append)
    if not isinstance(results[0], list):
        results[0].raiseException()
    return results[0]
