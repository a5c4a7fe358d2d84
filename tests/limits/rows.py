"""Ties tests to the rows of docs/limits.md, which are known as in `figures.py`.

The whole body of a test with the mark `past` or `capped` runs in a capped child; its fixtures run
outside. One that is `past` a row fails unless it has met a refusal, or the row is in `NO_REFUSAL`.
"""

import os
import re
from contextlib import contextmanager
from pathlib import Path

import pytest

past, capped, services = pytest.mark.past, pytest.mark.capped, pytest.mark.services
MiB = 1 << 20

NO_REFUSAL = {
    "A value that is compared": "a wider one takes more triples",
    "A public `Decimal`": "a further exponent is not written out",
    "Ballots that a trustee": "a faulty ballot is refused below the limit too, but is stored",
    "Messages held": "the sender waits",
    "A notice's text": "it is cut",
    "Incoming connections": "strangers are dropped without a word",
    "The `--timeout`": "a longer one is told as the longest",
    "`connections`": "an idle connection is dropped without a word",
    "Addresses whose": "one is forgotten",
    "What is kept": "the start of the output is dropped",
    "Plots in a report": "the page leaves some out",
}
"""The test of such a row shows what happens instead, and that it stays within the caps."""

_LONGEST_MESSAGE = 1000
_refusals = []


def cases(table, slow=()):
    """Run a test for each `name` in a table, whose entries begin with their row."""
    marked = [
        pytest.param(name, marks=[past(row), *[services] * (name in slow)], id=name[:60])
        for name, (row, *_) in table.items()
    ]
    return pytest.mark.parametrize("name", marked)


def demand(words, message):
    """The message of a refusal gives its cause, and does not repeat the input."""
    assert len(message) < _LONGEST_MESSAGE, f"{len(message):,} characters: {message[:200]}"
    assert re.search(words, message), f"{words!r} is not in {message!r}"
    _refusals.append(message)


@contextmanager
def refused(kind, words):
    with pytest.raises(kind) as caught:
        yield caught
    demand(words, str(caught.value))


def count_refusals(test, arguments):
    """In the child."""
    test(**arguments)
    return len(_refusals)


def sparse(path, size, start=b""):
    Path(path).write_bytes(start)
    os.truncate(path, size)
    return Path(path)
