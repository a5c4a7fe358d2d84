"""Parties in memory with stores on disk, and a record of all that they send."""

import shutil
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing
from functools import cache

import pytest
from twisted.python.failure import Failure

from selftrust import SecureInt
from selftrust.database.sqlite import SQLiteFile
from selftrust.launch import assemble, simulation
from selftrust.launch.seats import Seat, imaginary_seats
from selftrust.launch.storage import Storage, fill_store
from selftrust.options import Options
from selftrust.protocols.store import records
from selftrust.protocols.store.kinds import needs_of
from selftrust.protocols.store.label import Label
from selftrust.protocols.store.place import DATABASE, StorePlace
from selftrust.protocols.store.upkeep import survey
from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.insecure import InsecureSource
from selftrust.protocols.triples.source import RealSource
from selftrust.runtime.material import Needs
from tests.injections.arena import Arena


class Dealt(RealSource):
    """Stands in for the default source where only the bookkeeping is under test."""

    largest = 200

    def _batching(self, peers):
        return Batching(1, 1, self.largest)

    def _cost(self, party, count):
        return 1

    async def _batch(self, party, make_way, count, meter):
        wanted = Needs(triples=party.stock.triple_count + count)
        await InsecureSource().replenish(party, wanted, foreseen=True)
        return party.stock.take_triples(count)


class Depot(Arena):
    """`run` opens each party's store as a real launcher does."""

    def __init__(self, monkeypatch, folder, n, cheaters=()):
        super().__init__(monkeypatch, n, cheaters)
        self.folder, self.seats, self.history = folder, imaginary_seats(n), []
        self.options = {"preprocessing": "distilled"}
        monkeypatch.setitem(assemble._SOURCES, "distilled", Dealt)
        # A new engine compiles its statements anew, which would be most of a test's time.
        monkeypatch.setattr(records, "SQLiteFile", cache(SQLiteFile))

        def open_runtime(mesh, *arguments, **keywords):
            store = self._storages[mesh.me].store
            return assemble.open_runtime(mesh, *arguments, **keywords, store=store)

        monkeypatch.setattr(simulation, "open_runtime", open_runtime)

    def place(self, party, making=False):
        return StorePlace(self.folder / str(party), making=making)

    def storage(self, party, making=False, **options):
        seat, options = self.seats[party], Options(**self.options | options)
        storage = Storage(
            Seat(seat.identity, seat.roster, store=self.place(party, making)), options
        )
        if storage.is_wanted():
            storage.open(assemble.scheme_of(options.group))
        return storage

    def run(self, main, making=False, **options):
        def close(party):
            failed = isinstance(self.outcomes.get(party), Failure) or not self.outcomes
            self._storages[party].close(orderly=not failed)

        self._reset()
        self._storages = {}
        with ExitStack() as stack:
            for party in set(self.seats) - set(options.get("without", ())):
                self._storages[party] = self.storage(party, making, **options)
                stack.callback(close, party)
            super().run(main, **self.options | options)
        self.history += self.traffic
        return self

    def fill(self, triples=0, bits=0, randoms=0, masks=(), **options):
        wanted = Needs(triples, bits, randoms, Counter(dict(masks)))

        async def main(rt):
            await fill_store(rt, wanted)
            return rt.stats.preprocessing.triples

        return self.run(main, making=True, **options)

    def left(self, party, members=None):
        seat = self.seats[party]
        label = Label.of(seat.identity, seat.roster, Options())
        holding = survey(self.place(party), label, print)[1].get(members or tuple(self.seats))
        return Needs() if holding is None else needs_of(holding.items.amounts())

    def all_left(self):
        first, *others = map(self.left, self.seats)
        assert others == [first] * len(others)
        return first

    def file(self, party):
        return self.place(party).folder / DATABASE

    def sql(self, party, statement, *values):
        with closing(sqlite3.connect(self.file(party))) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def back_up(self, party):
        """Gives what restores it."""
        saved = self.file(party).read_bytes()
        return lambda: self.file(party).write_bytes(saved)

    def lose(self, party):
        shutil.rmtree(self.place(party).folder)

    def reused(self):
        """The shares that some party has sent twice, in all runs of `telltale` so far."""
        seen = Counter()
        for sent in self.history:
            if sent.label in ("opening", "mask"):
                for data in set(sent.messages.values()):
                    seen.update((sent.sender, data[k : k + 32]) for k in range(0, len(data), 32))
        return [key for key, count in seen.items() if count > 1 and any(key[1])]


async def telltale(rt, products=3, compare=False):
    """All operands have zero shares, so each share that is opened depends on material alone."""
    zeros = rt.input(1, [0] * products, shape=products) * 0
    results = [(zeros * zeros).sum()]
    if compare:
        results.append(SecureInt.input(rt, 2, 0, bits=2) < 1)
    assert await rt.open(results) == [0, 1][: len(results)]
    return rt.stats.preprocessing.triples


@pytest.fixture
def depot(monkeypatch, tmp_path):
    return Depot(monkeypatch, tmp_path, 2)


@pytest.fixture
def trio(monkeypatch, tmp_path):
    return Depot(monkeypatch, tmp_path, 3)
