"""A party dies at each step of making and of spending, and nothing is ever used twice.

A step is the moment before or after a round, or before or after a change to the database.
"""

import itertools
from functools import partial

import pytest

from selftrust import InputError
from selftrust.broadcast import Rounds
from selftrust.protocols.store.records import Records
from selftrust.protocols.store.store import Store
from selftrust.runtime.material import Needs
from tests.protocols.store.rig import Dealt, telltale

slow = pytest.mark.services


class Killed(InputError):
    pass


class Reaper:
    """Once it has struck, the victim sends and writes nothing more."""

    def __init__(self, depot, victim):
        self._depot, self._steps_left = depot, None
        exchange, transact = Rounds.exchange, Records._transact

        async def mortal_exchange(rounds, posts):
            self._step(rounds.me == victim)
            await exchange(rounds, posts)
            self._step(rounds.me == victim)

        def mortal_transact(records, work, *, write=False):
            at_risk = write and records.folder == depot.place(victim).folder

            def uncommitted(connection):
                result = work(connection)
                self._step(at_risk)
                return result

            result = transact(records, uncommitted, write=write)
            self._step(at_risk)
            return result

        depot.monkeypatch.setattr(Rounds, "exchange", mortal_exchange)
        depot.monkeypatch.setattr(Records, "_transact", mortal_transact)

    def _step(self, at_risk):
        if at_risk and self._steps_left is not None:
            self._steps_left -= 1
            if self._steps_left < 0:
                raise Killed("killed")

    def sweep(self, action):
        """From the same stores each time, kill `action` one step later, and give the step."""
        restores = [self._depot.back_up(party) for party in self._depot.seats]
        for step in itertools.count():
            for restore in restores:
                restore()
            self._depot.history, self._steps_left = [], step
            try:
                action()
            except Killed:  # While it opened its store.
                assert step < 4
            survived, self._steps_left = self._steps_left >= 0, None
            if survived:
                assert step > 20
                return
            yield step


async def two_flushes(rt):
    await telltale(rt, products=2)
    return await telltale(rt, products=2)


@slow
@pytest.mark.parametrize("victim", [1, 2])
def test_while_spending(depot, victim):
    depot.monkeypatch.setattr(Dealt, "largest", 3)
    depot.fill(triples=12, randoms=4)
    for step in Reaper(depot, victim).sweep(lambda: depot.run(two_flushes)):
        # The first run can have begun two batches, so the other two serve the second.
        assert depot.run(two_flushes).results() == [0, 0], step
        assert depot.all_left().triples >= 2, step
        assert not depot.reused(), step


@slow
@pytest.mark.parametrize("victim", [3])
def test_while_spending_every_kind_among_three(trio, victim):
    program = partial(telltale, compare=True)
    trio.fill(triples=12, bits=4, randoms=8, masks={65: 2})
    for step in Reaper(trio, victim).sweep(lambda: trio.run(program)):
        trio.run(program).results()
        assert not trio.reused(), step


@slow
@pytest.mark.parametrize("victim", [1, 2])
def test_while_spending_and_the_survivor_restores_a_backup(depot, victim):
    depot.fill(triples=6, randoms=6)
    restore = depot.back_up(3 - victim)
    for step in Reaper(depot, victim).sweep(lambda: depot.run(telltale)):
        restore()
        depot.run(telltale).results()
        assert not depot.reused(), step


@slow
@pytest.mark.parametrize("victim", [1, 2])
def test_while_making(depot, victim):
    depot.monkeypatch.setattr(Dealt, "largest", 2)
    depot.fill(triples=1)
    for step in Reaper(depot, victim).sweep(lambda: depot.fill(triples=5, randoms=5)):
        had = [depot.left(party).triples for party in (1, 2)]
        assert max(had) - min(had) <= 2, step
        assert depot.fill(triples=5, randoms=5).results() == [5 - min(had)] * 2, step
        assert depot.all_left() == Needs(triples=5, randoms=5), step
        assert depot.run(partial(telltale, products=5)).results() == [0, 0], step
        assert not depot.reused(), step


def test_control_a_store_that_forgets_to_erase_shows_in_the_traffic(depot):
    withdraw = Records.withdraw

    def only_read(records, cells):
        taken = withdraw(records, cells)
        records.add((1, 2), taken, new=())
        return taken

    close = Store.close
    depot.fill(triples=6, randoms=6)
    depot.without(Records, "withdraw", only_read)
    depot.without(Store, "close", lambda store, orderly: close(store, orderly=False))
    depot.run(telltale).run(telltale)
    assert len(depot.reused()) >= 2 * 6
