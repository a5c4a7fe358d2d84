"""A store at its limit takes no more and loses nothing, under the caps."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from selftrust.errors import CheatingDetected, UsageError
from selftrust.protocols.store import comparing
from selftrust.protocols.store.inventory import Lot
from selftrust.protocols.store.kinds import RANDOMS
from tests.limits.rows import MiB, capped, past, refused, services
from tests.protocols.store.rig import Depot

MOST = 161_319
pytestmark = [services, capped(room=512 * MiB, seconds=30)]


def add_batches(depot, numbers):
    """Of one input mask each, at party 1. Nothing unseals them."""
    names = [(number.to_bytes(16),) for number in numbers]
    with closing(sqlite3.connect(depot.file(1))) as database, database:
        database.executemany(f"INSERT INTO lots VALUES (NULL, ?, {RANDOMS}, '12', 'ready')", names)
        database.executemany("INSERT INTO pieces VALUES (?, 0, 1, x'00')", names)


@past("A store's batches")
def test_a_full_store():
    depot = Depot(pytest.MonkeyPatch(), Path.cwd(), 2).fill(randoms=1)
    add_batches(depot, range(MOST - 1))
    storage = depot.storage(1, making=True)
    with refused(UsageError, "at most 161,319 batches for these parties; what it holds is kept"):
        storage.store.add({Lot(b"the one too many", RANDOMS): []})
    storage.close(orderly=True)
    assert depot.sql(1, "SELECT count(*) FROM pieces") == [(MOST,)]

    add_batches(depot, [MOST])
    with refused(UsageError, "at most 161,319 batches for these parties; .*--discard"):
        depot.storage(1)


@past("A store's batches")
def test_a_peer_that_lists_more():
    depot = Depot(pytest.MonkeyPatch(), Path.cwd(), 2).fill(randoms=1)
    comparing.encode_spans = lambda _: bytes(5 * MiB)
    with refused(CheatingDetected, "where the most is 4,194,"):
        depot.run(lambda rt: rt.synchronize()).outcomes[2].raiseException()
