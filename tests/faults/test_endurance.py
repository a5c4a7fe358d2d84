"""Memory, threads and open files stay level, in a long session and over many sessions."""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from selftrust.protocols.store.inventory import PIECE
from selftrust.protocols.store.records import Records
from selftrust.protocols.triples import packed
from tests.dependencies.test_sqlite import filled
from tests.faults.endurance import census

pytestmark = pytest.mark.services

NOISE = {"objects": 300, "blocks": 600, "heap": 200_000, "resident": 3_000_000}
"""Room for a few more workers. It is less than one Python object in each of 1,000 rounds."""
LEVEL = NOISE | {"files": 0, "threads": 0, "workers": 8}
PER_NAME = 1600
"""Bytes at each party for a new fork and a new channel, as docs/api.md states."""
RECENT_NAMES = 2 * 20 * 14_000
"""The last few are still whole."""
PER_TRIPLE = 2 * 3000
"""Bytes at both parties, while any of its batch is left."""


def grown(form, rounds, source="insecure"):
    command = [sys.executable, "-m", "tests.faults.endurance", source, f"{form}={rounds}"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)[form]


def excess(growth):
    return {name: amount for name, amount in growth.items() if amount > LEVEL[name]}


def test_a_thousand_rounds_in_one_session():
    assert not excess(grown("session", 1000))


def test_many_sessions_in_one_process():
    assert not excess(grown("sessions", 20))


def test_a_store_is_spent_in_level_memory():
    growth = grown("session", 100, "stored")
    growth["heap"] -= PIECE * PER_TRIPLE
    assert not excess(growth)


def test_spent_pieces_do_not_fill_the_database_s_cache(tmp_path):
    first, *others = filled(tmp_path, 60)[:25]  # A file that shrinks to nothing empties the cache.
    with closing(Records(tmp_path, print)) as records:
        records.withdraw([first])
        before = census()["heap"]
        for piece in others:
            records.withdraw([piece])
        assert census()["heap"] - before < 2 * NOISE["heap"]


def test_packed_batches_stop_growing_early():
    """The resident size is not judged: it depends on which threads have built tables so far."""
    growth = grown("products", 500, "packed")
    growth["heap"] -= packed.MODEST_BATCH * PER_TRIPLE
    assert excess(growth).keys() <= {"resident"}


def test_new_names_cost_no_more_than_is_documented():
    growth = grown("names", 300)
    assert excess(growth).keys() <= NOISE.keys()
    allowed = 2 * 300 * PER_NAME + RECENT_NAMES
    assert growth["resident"] < allowed + NOISE["resident"]
    # Python keeps its small objects, of about 64 bytes each, outside the heap of `malloc`.
    assert growth["heap"] + 64 * growth["blocks"] < allowed


def test_control_a_planted_leak_shows_in_every_count():
    assert excess(grown("leak", 30)).keys() == LEVEL.keys() - {"workers"}
