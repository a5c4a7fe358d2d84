"""Injections 5 and 8: parties that withdraw, and messages that come late or out of order."""

import random

import pytest
from twisted.python.failure import Failure

from selftrust import CheatingDetected, PeerLost, SecureInt, stack
from selftrust.launch.simulation import Simulation
from selftrust.net import Mesh
from selftrust.net.memory import MemoryWire
from selftrust.net.watchdog import Watchdog
from tests.injections.arena import casts, every_size, failing, one_cast
from tests.injections.test_transport import flip, product
from tests.parties import SMALL


class Impatient(Simulation):
    """Ends a run that is still going after two time-outs, so that a hang is a failure."""

    def _skip_ahead(self):
        if self._clock.seconds() > 2 * self.options.timeout:
            for mesh in self.meshes.values():
                mesh.abort(TimeoutError("the run hangs"))
        return bool(self._calls) or super()._skip_ahead()


def without_deadlines(arena):
    arena.without(Watchdog, "_deadlines", lambda *arguments: [])


def assert_hung(arena):
    assert any(isinstance(error, TimeoutError) for error in arena.errors())


def withdraw(arena, how, rounds):
    """Make the cheaters fall silent, or hang up, after so many rounds."""

    def cheat(send, mesh, to, data):
        if len(arena.labels(mesh.me)) <= rounds[0]:
            return send(data)
        for link in mesh._links.values():
            if how == "disconnection":
                link.wire.abort()
            link.wire.write = lambda data: None
            link.wire.close = link.wire.abort = lambda link=link: link.connection_lost()
        return None

    arena.on_the_wire(cheat)
    arena.simulation = Impatient


@every_size
@pytest.mark.parametrize("how", ["silence", "disconnection"])
def test_05_withdrawal_in_each_round(arena, how):
    stocks, limit = {}, [99]

    async def main(rt):
        stocks[rt.id] = rt._scheduler.party.stock
        x = rt.input(1, 3)
        return await rt.open(x * x)

    withdraw(arena, how, limit)
    honest_run = arena.run(main).labels(1)
    for limit[0] in range(len(honest_run)):
        for error in arena.run(main).errors():
            assert isinstance(error, PeerLost)
            assert any(f"party {cheater}" in str(error) for cheater in arena.cheaters)
        for party in arena.honest:
            assert len(arena.labels(party)) <= limit[0] + 1
            if arena.sent(party, "opening"):
                assert stocks[party].triple_count == 0


@one_cast
def test_05_control_without_deadlines_silence_hangs_the_run(arena):
    without_deadlines(arena)
    with failing():
        test_05_withdrawal_in_each_round(arena, "silence")
    assert_hung(arena)


@casts((2, [1]))
def test_05_silence_in_each_round_of_preprocessing(arena):
    limit = [99]
    withdraw(arena, "silence", limit)
    rounds = len(arena.run(lambda rt: rt.preprocess(random_bits=1), **SMALL).labels(1))
    assert rounds > 20
    for limit[0] in range(rounds):
        [error] = arena.run(lambda rt: rt.preprocess(random_bits=1), **SMALL).errors()
        assert isinstance(error, PeerLost)
        assert error.parties == (1,)


class Disorder(Simulation):
    """Delivers on one random link at a time, and sometimes only when nothing else can move."""

    random = None

    def __init__(self, *arguments):
        self._held = []
        super().__init__(*arguments)

    def deliver_soon(self, delivery):
        self._held.append(delivery)
        if self.random.random() < 0.3:
            self.call_soon(self._release)

    def _release(self):
        if self._held:
            self._held.pop(self.random.randrange(len(self._held)))()

    def _skip_ahead(self):
        if self._held:
            self.call_soon(self._release)
        return bool(self._calls) or super()._skip_ahead()


@casts((2, []), (3, []), (9, []))
def test_08_delays_and_reordering_change_nothing(arena):
    async def main(rt):
        async def richest(runtime):
            fortunes = SecureInt.input(runtime, [1, 2], rt.id, bits=2)
            return await runtime.open(stack(fortunes).argmax())

        work = [richest(rt), product(rt), rt.broadcast(2, None, "hi")]
        beside = rt.fork("beside").gather(richest(rt.fork("beside")), flip(rt))
        return await rt.gather(*work), (await beside)[0], rt.stats.online.rounds

    expected = arena.run(main).outcomes
    assert not any(isinstance(outcome, Failure) for outcome in expected.values()), expected
    assert expected[1][:2] == ([1, 6 * (arena.n + 5), "hi"], 1)
    arena.simulation = Disorder
    for seed in range(30 // arena.n):
        Disorder.random = random.Random(seed)
        assert arena.run(main).outcomes == expected, f"seed {seed}"


@casts((3, []))
def test_08_control_with_one_stream_for_all_forks_the_order_of_arrival_matters(arena):
    send, expect, one = Mesh.send, Mesh.expect, bytes(16)
    arena.without(Mesh, "send", lambda mesh, to, _, data: send(mesh, to, one, data))
    arena.without(Mesh, "expect", lambda mesh, peer, _, *rest: expect(mesh, peer, one, *rest))
    with failing():
        test_08_delays_and_reordering_change_nothing(arena)
    assert all(isinstance(error, CheatingDetected) for error in arena.errors())


@casts((3, []))
def test_08_control_without_order_on_a_link_only_the_disorderly_runs_fail(arena):
    def post(wire, item):
        wire._call_soon(lambda: wire._items.append(item) or wire._deliver())

    arena.without(MemoryWire, "_post", post)
    with failing() as failure:
        test_08_delays_and_reordering_change_nothing(arena)
    failure.match("^seed")


@casts((3, []))
def test_08_the_same_with_real_triples(arena):
    arena.simulation, Disorder.random = Disorder, random.Random(0)
    assert arena.run(product, **SMALL).results() == [48] * 3
