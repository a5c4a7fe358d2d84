"""Injections 1 to 8: misbehaviour in transport and set-up."""

import hashlib
import itertools
import random

import pytest
from twisted.python.failure import Failure

from selftrust import Channel, CheatingDetected, PeerLost, SecureInt, SetupMismatch, stack
from selftrust.broadcast import Rounds, coin, crusader
from selftrust.launch import assemble, simulation
from selftrust.launch.simulation import Simulation
from selftrust.net import Mesh
from selftrust.options import Options
from selftrust.runtime import handshake
from tests.injections.arena import add_to_scalar, casts, every_cast, every_size, one_cast
from tests.parties import SMALL, P

with_two_honest = casts((3, [1]), (3, [3]), (9, [1]), (9, [9]), (9, [*range(2, 9)]))


async def product(rt):
    x, y = rt.input([1, rt.num_players], rt.id + 5)
    return await rt.open(x * y)


def ignore_transcripts(arena):
    receive, send = Rounds._receive, Rounds._send
    blank = hashlib.sha256().digest()
    arena.without(Rounds, "_send", lambda r, to, posts, _, topic: send(r, to, posts, blank, topic))
    arena.without(Rounds, "_receive", lambda r, posts, _, topic: receive(r, posts, blank, topic))


@with_two_honest
@pytest.mark.parametrize("label", ["input", "opening"])
def test_01_different_values_to_different_parties(arena, label):
    async def main(rt):
        x = rt.input(arena.cheaters[0], 5)
        return await rt.open(x * x)

    for victim in arena.honest:
        arena._tampers.clear()
        arena.tamper(label, lambda data: add_to_scalar(data, 1) if data else data, victims=[victim])
        # Nobody is named: the victim's later shares look wrong too, through no fault of its own.
        arena.run(main).assert_caught(named=False, saying="disagree on what was broadcast")
        assert all(len(arena.sent(party, "opening")) == 1 for party in arena.honest)


@one_cast
def test_01_control_without_the_sync_the_victim_is_accused(arena):
    ignore_transcripts(arena)
    arena.tamper("opening", lambda data: add_to_scalar(data, 1), victims=[1])
    assert {2} <= set(arena.run(product).errors()[0].culprits)


@with_two_honest
def test_01_a_programs_broadcast_differs_between_receivers(arena):
    async def main(rt):
        return await rt.broadcast(arena.cheaters[0], rt.players, b"yes")

    arena.tamper("broadcast", lambda data: b"bno", victims=arena.honest[:1])
    arena.run(main).assert_caught(named=False, saying="disagree on a broadcast")

    arena.without(crusader, "tuple_hash", lambda *parts: bytes(32))
    assert arena.run(main).results()[:2] == [b"no", b"yes"]


@every_size
@pytest.mark.parametrize("origin", ["run", "position", "receiver", "sender"])
def test_02_replay(arena, origin):
    log, earlier = {}, {}
    send = Mesh.send

    def logged(mesh, to, stream, data):
        log.setdefault((mesh.me, to), []).append(data)
        return send(mesh, to, stream, data)

    def replay(send, mesh, to, data):
        me, position = mesh.me, len(log.get((mesh.me, to), []))
        if position != 4 or to not in arena.honest:
            return send(data)
        other = next((party for party in mesh.peers if party != to), None)
        replayed = {
            "run": earlier[me, to][4],
            "position": log[me, to][3],
            "receiver": log[me, other][-1] if other else log[me, to][2],
            "sender": log[to, me][-1],
        }
        return send(replayed[origin])

    arena.monkeypatch.setattr(Mesh, "send", logged)
    assert arena.run(product).results() == [6 * (arena.n + 5)] * len(arena.honest)
    earlier.update(log)
    log.clear()
    arena.on_the_wire(replay)
    arena.run(product).assert_caught(named=True, saying="another run or round")


@every_cast
def test_02_replay_on_a_channel(arena):
    payer, received = arena.cheaters[0], []

    async def main(rt):
        channel = rt.channel("c")
        if rt.id == payer:
            channel.send(arena.honest[0], b"pay")
        if rt.id == arena.honest[0]:
            received[:] = [await channel.receive(payer, max_size=9) for _ in range(2)]
        await rt.synchronize()

    def repeat(send, mesh, to, data):
        for _ in range(2 if data.endswith(b"pay") else 1):
            send(data)

    arena.on_the_wire(repeat)
    arena.run(main).assert_caught(named=True, saying="another run or place")
    assert not received

    arena.without(Channel, "_next_tag", lambda *arguments: bytes(16))
    arena.run(main).results()
    assert received == [b"pay"] * 2


DAMAGE = {
    "empty": lambda send, data: send(b""),
    "cut in the header": lambda send, data: send(data[:20]),
    "cut in the body": lambda send, data: send(data[:-1]),
    "a byte too long": lambda send, data: send(data + b"\0"),
    "oversized": lambda send, data: send(data + bytes(2**20)),
    "announced body oversized": lambda send, data: [send(data[:64] + b"\0"), send(bytes(2**20))],
    "duplicated": lambda send, data: [send(data), send(data)],
}


@every_size
@pytest.mark.parametrize("damage", DAMAGE)
def test_03_damaged_messages(arena, damage):
    def cheat(send, mesh, to, data):
        hit = to in arena.honest and arena.labels(mesh.me)[-1] == "input"
        return DAMAGE[damage](send, data) if hit else send(data)

    arena.on_the_wire(cheat)
    arena.run(product).assert_caught(named=True)


@every_size
@pytest.mark.parametrize("change", [lambda data: data[:-32], lambda data: data + bytes(32)])
def test_03_a_vector_of_the_wrong_length(arena, change):
    arena.tamper("opening", change, victims=arena.honest)
    arena.run(product).assert_caught(named=True, saying="wrong length")
    arena.assert_stopped_at("opening")


@every_cast
def test_03_a_surplus_message_after_the_last(arena):
    def cheat(send, mesh, to, data):
        send(data)
        if arena.labels(mesh.me).count("barrier") == 2 and to in arena.honest:
            send(b"surplus")

    arena.on_the_wire(cheat)
    assert all(isinstance(error, SetupMismatch) for error in arena.run(product).errors())


@every_size
@pytest.mark.parametrize("label", ["mask", "input", "opening", "barrier"])
def test_04_a_scalar_that_is_not_reduced(arena, label):
    """The same number modulo p, so only the decoder can object."""

    def unreduced(data):
        return (int.from_bytes(data[:32], "little") + P).to_bytes(32, "little") + data[32:]

    async def main(rt):
        owner = arena.cheaters[0] if label == "input" else arena.honest[0]
        return await rt.open(rt.input(owner, 3) ** 2)

    arena.tamper(label, lambda data: data and unreduced(data))
    arena.run(main).assert_caught(named=True, saying="not below the group's order")


@every_size
@pytest.mark.parametrize("encoding", [2, 2**255 - 19], ids=["no point", "not canonical"])
def test_04_an_element_that_is_not_in_the_group(arena, encoding):
    arena.tamper("commitments", lambda data: encoding.to_bytes(32, "little") + data[32:])
    arena.run(lambda rt: rt.open(rt.random_share()), **SMALL)
    arena.assert_caught(named=True, saying="not that of a group element")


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


@every_size
@pytest.mark.parametrize(
    ("difference", "message"),
    [
        ({"security": 39}, "--security 39"),
        ({"checks": "eager"}, "--checks eager"),
        ({"paillier": "main"}, "--paillier main"),
        ({"paillier_bits": 3072}, "--paillier-bits 3072"),
        ({"random_share": "fpp"}, "--random-share fpp"),
        ({"preprocessing": "distilled"}, "--preprocessing distilled"),
        ({"program": "another"}, "different program"),
    ],
)
def test_06_other_settings(arena, difference, message):
    """Another list of parties is refused while connecting; see tests/net/test_connect.py."""

    def open_runtime(mesh, host, engine, options, args, seat):
        changes = dict(difference) if mesh.me in arena.cheaters else {}
        program = changes.pop("program", "")
        options = Options(**vars(options) | changes)
        return assemble.open_runtime(mesh, host, engine, options, program=program)

    arena.monkeypatch.setattr(simulation, "open_runtime", open_runtime)
    for error in arena.run(product).errors():
        assert isinstance(error, SetupMismatch)
        assert message in str(error)
    arena.assert_stopped_at("settings")

    if "program" in difference:
        arena.without(handshake, "_compare", lambda *arguments: None)
        assert arena.run(product).results()


@one_cast
@pytest.mark.parametrize(
    "settings", [b"", b"[1]", b'{"a": 1}', b'{"a": "\\u001b[2J"}', b"[" * 4000]
)
def test_06_settings_that_cannot_be_read(arena, settings):
    arena.tamper("settings", lambda data: data[:32] + settings)
    arena.run(product).assert_caught(named=True, saying="cannot be read")


async def flip(rt):
    return await rt.channel("c").coin(8)


@every_size
@pytest.mark.parametrize("how", ["opened wrongly", "copied"])
def test_07_a_coin_that_is_not_the_one_committed_to(arena, how):
    if how == "copied":
        for label in ("coin commitment", "coin"):
            arena.tamper(label, lambda _, label=label: arena.overhear(arena.honest[0], label))
    else:
        arena.tamper("coin", lambda data: bytes(64))
    arena.run(flip).assert_caught(named=True, saying="revealed a coin other")
    arena.assert_stopped_at("coin")

    arena.without(coin, "_seal", lambda *arguments: bytes(32))
    assert arena.run(flip).results()


@every_cast
def test_07_a_withheld_coin_is_not_flipped_again(arena):
    withdraw(arena, "silence", [4])
    assert all(isinstance(error, PeerLost) for error in arena.run(flip).errors())
    for party in arena.honest:
        assert arena.labels(party)[2:] == ["coin commitment", "sync", "coin"]


@with_two_honest
def test_07_no_coin_is_revealed_while_commitments_differ(arena):
    arena.tamper("coin commitment", lambda data: bytes(32), victims=arena.honest[:1])
    arena.run(flip).assert_caught(named=False)
    assert not any(arena.sent(party, "coin") for party in arena.honest)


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

    expected = arena.run(main).results()
    assert expected[0][:2] == ([1, 6 * (arena.n + 5), "hi"], 1)
    arena.simulation = Disorder
    for seed in range(30 // arena.n):
        Disorder.random = random.Random(seed)
        assert arena.run(main).results() == expected, f"seed {seed}"


@casts((3, []))
def test_08_the_same_with_real_triples(arena):
    arena.simulation, Disorder.random = Disorder, random.Random(0)
    assert arena.run(product, **SMALL).results() == [48] * 3


@casts((2, [2]), (3, [1]))
def test_a_flipped_bit_in_any_message_never_gives_a_wrong_result(arena):
    async def main(rt):
        x, y = SecureInt.input(rt, [1, 2], rt.id, bits=2)
        return await rt.open(x < y, receivers=arena.honest)

    target, flips, sent = [0], random.Random(0), itertools.count()

    def cheat(send, mesh, to, data):
        if to == arena.honest[0] and next(sent) == target[0]:
            data = bytearray(data)
            data[flips.randrange(len(data))] ^= 1 << flips.randrange(8)
        send(data)

    arena.on_the_wire(cheat)
    for target[0] in [*range(10)] * 4:
        sent = itertools.count()
        outcome = arena.run(main).outcomes[arena.honest[0]]
        assert isinstance(outcome, Failure), target
        assert isinstance(outcome.value, CheatingDetected | SetupMismatch)
        assert set(getattr(outcome.value, "culprits", ())) <= set(arena.cheaters)
