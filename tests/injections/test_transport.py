"""Injections 1 to 4: messages that differ, are replayed, damaged or ill-formed."""

import hashlib
import itertools
import random
from dataclasses import replace

import pytest
from twisted.python.failure import Failure

from selftrust import Channel, CheatingDetected, SecureInt, SetupMismatch
from selftrust.broadcast import Rounds, crusader
from selftrust.errors import SelftrustError
from selftrust.net import Mesh
from selftrust.net.inbox import Inbox
from tests.injections.arena import add_to_scalar, casts, every_cast, every_size, failing, one_cast
from tests.parties import GROUP, SMALL, P

with_two_honest = casts((3, [1]), (3, [3]), (9, [1]), (9, [9]), (9, [*range(2, 9)]))


async def product(rt):
    x, y = rt.input([1, rt.num_players], rt.id + 5)
    return await rt.open(x * y)


async def flip(rt):
    return await rt.channel("c").coin(8)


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
def test_01_control_without_the_transcript_the_victim_is_accused(arena):
    ignore_transcripts(arena)
    with failing():
        test_01_different_values_to_different_parties(arena, "opening")
    assert 1 in arena.outcomes[2].value.culprits or 2 in arena.outcomes[1].value.culprits


@with_two_honest
def test_01_a_programs_broadcast_differs_between_receivers(arena):
    async def main(rt):
        return await rt.broadcast(arena.cheaters[0], rt.players, b"yes")

    arena.tamper("broadcast", lambda data: b"bno", victims=arena.honest[:1])
    arena.run(main).assert_caught(named=False, saying="disagree on a broadcast")


@one_cast
def test_01_control_without_the_echo_the_receivers_part_ways(arena):
    arena.without(crusader, "tuple_hash", lambda *parts: bytes(32))
    with failing():
        test_01_a_programs_broadcast_differs_between_receivers(arena)
    assert arena.results() == [b"no", b"yes"]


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
    arena.assert_stopped_at("opening")


@one_cast
@pytest.mark.parametrize("origin", ["run", "position"])
def test_02_control_without_the_tag_a_replay_cannot_be_pinned_on_its_sender(arena, origin):
    arena.without(Rounds, "_tag", lambda *arguments: bytes(16))
    with failing():
        test_02_replay(arena, origin)
    arena.assert_caught(named=False, saying="disagree on what was broadcast")


@every_cast
def test_02_replay_on_a_channel(arena):
    payer = arena.cheaters[0]

    async def main(rt):
        channel, received = rt.channel("c"), None
        if rt.id == payer:
            channel.send(arena.honest[0], b"pay")
        if rt.id == arena.honest[0]:
            received = [await channel.receive(payer, max_size=9) for _ in range(2)]
            seen.append(received)
        await rt.synchronize()
        return received

    def repeat(send, mesh, to, data):
        for _ in range(2 if data.endswith(b"pay") else 1):
            send(data)

    seen = []
    arena.on_the_wire(repeat)
    arena.run(main).assert_caught(named=True, saying="another run or place")
    assert not seen


@one_cast
def test_02_control_without_the_tag_a_message_counts_twice(arena):
    arena.without(Channel, "_next_tag", lambda *arguments: bytes(16))
    with failing():
        test_02_replay_on_a_channel(arena)
    assert arena.results()[0] == [b"pay"] * 2


DAMAGE = {
    "empty": lambda send, data: send(b""),
    "cut in the header": lambda send, data: send(data[:20]),
    "cut in the body": lambda send, data: send(data[:-1]),
    "a byte too long": lambda send, data: send(data + b"\0"),
    "oversized": lambda send, data: send(data + bytes(2**20)),
    "announced body oversized": lambda send, data: [send(data[:64] + b"\0"), send(bytes(2**20))],
    "duplicated": lambda send, data: [send(data), send(data)],
}


@pytest.fixture
def taken(monkeypatch):
    """The sizes of the parts of long messages that any party has taken into its memory."""
    sizes, on_part = [], Inbox.on_part
    monkeypatch.setattr(
        Inbox, "on_part", lambda i, data: sizes.append(len(data)) or on_part(i, data)
    )
    return sizes


@every_size
@pytest.mark.parametrize("damage", DAMAGE)
def test_03_damaged_messages(arena, taken, damage):
    def cheat(send, mesh, to, data):
        hit = to in arena.honest and arena.labels(mesh.me)[-1] == "input"
        return DAMAGE[damage](send, data) if hit else send(data)

    arena.on_the_wire(cheat)
    arena.run(product).assert_caught(named=True)
    # A duplicate is met in the place of the next round's message.
    arena.assert_stopped_at(*(("opening", 1) if damage == "duplicated" else ("input", 2)))
    assert not taken


@one_cast
@pytest.mark.parametrize("damage", ["oversized", "announced body oversized"])
def test_03_control_without_the_limit_the_whole_message_is_taken_in(arena, taken, damage):
    expect = Mesh.expect
    arena.without(Mesh, "expect", lambda m, peer, stream, _, to: expect(m, peer, stream, 2**30, to))
    with failing():
        test_03_damaged_messages(arena, taken, damage)
    assert sum(taken) > 2**20


@every_size
@pytest.mark.parametrize("change", [lambda data: data[:-32], lambda data: data + bytes(32)])
def test_03_a_vector_of_the_wrong_length(arena, change):
    arena.tamper("opening", change, victims=arena.honest)
    arena.run(product).assert_caught(named=True, saying="wrong length")
    arena.assert_stopped_at("opening")


@one_cast
def test_03_control_without_the_lengths_the_error_has_no_type(arena):
    def any_length(rounds, bodies, posts, split=Rounds._split):
        sizes = dict.fromkeys(rounds.peers, 2**30)
        return split(rounds, bodies, [replace(post, sizes=sizes, exact=False) for post in posts])

    arena.without(Rounds, "_split", any_length)
    with failing():
        test_03_a_vector_of_the_wrong_length(arena, lambda data: data + bytes(32))
    assert not all(isinstance(error, SelftrustError) for error in arena.errors())


@every_cast
def test_03_a_surplus_message_after_the_last(arena):
    def cheat(send, mesh, to, data):
        send(data)
        if arena.labels(mesh.me).count("barrier") == 2 and to in arena.honest:
            send(b"surplus")

    arena.on_the_wire(cheat)
    assert all(isinstance(error, SetupMismatch) for error in arena.run(product).errors())


@one_cast
def test_03_control_if_nobody_looks_for_unread_messages_the_surplus_passes(arena):
    arena.without(Inbox, "has_unread", False)
    with failing():
        test_03_a_surplus_message_after_the_last(arena)
    assert arena.results() == [48, 48]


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
    if label == "mask":
        assert not arena.sent(arena.honest[0], "input")
    else:
        arena.assert_stopped_at(label)


@one_cast
@pytest.mark.parametrize("label", ["mask", "input", "opening", "barrier"])
def test_04_control_a_decoder_that_reduces_takes_a_second_encoding(arena, label):
    arena.without(type(GROUP), "decode_scalars", lambda group, data: group.reduce_scalars(data, 32))
    with failing():
        test_04_a_scalar_that_is_not_reduced(arena, label)
    assert arena.results() == [9, 9]


@every_size
@pytest.mark.parametrize("encoding", [2, 2**255 - 19], ids=["no point", "not canonical"])
def test_04_an_element_that_is_not_in_the_group(arena, encoding):
    arena.tamper("commitments", lambda data: encoding.to_bytes(32, "little") + data[32:])
    arena.run(lambda rt: rt.open(rt.random_share()), **SMALL)
    arena.assert_caught(named=True, saying="not that of a group element")
    arena.assert_stopped_at("commitments")


@one_cast
def test_04_control_a_decoder_that_reduces_lets_the_element_reach_the_proof(arena):
    decode = type(GROUP).decode_elements

    def reducing(group, data):
        numbers = (int.from_bytes(data[k : k + 32], "little") for k in range(0, len(data), 32))
        return decode(group, b"".join((s % (2**255 - 19)).to_bytes(32, "little") for s in numbers))

    arena.without(type(GROUP), "decode_elements", reducing)
    with failing():
        test_04_an_element_that_is_not_in_the_group(arena, 2**255 - 19)
    arena.assert_caught(named=True, saying="can open its commitments")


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
