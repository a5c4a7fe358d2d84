"""A peer or a caller that goes past a limit costs a party no more than the caps allow."""

import mmap
import socket

import pytest
from twisted.internet.threads import blockingCallFromThread

from selftrust.errors import CheatingDetected, PeerLost, UsageError
from selftrust.launch.engine import EngineThread
from selftrust.net import Identity, Roster, connect_mesh
from selftrust.net.frames import CHUNK, Kind, frame
from selftrust.options import Options
from selftrust.runtime import channel
from tests.limits.loopback import Time, call, is_open, rest_of
from tests.limits.rows import MiB, capped, past, refused
from tests.net.memory_rig import PENDING, A, Outcome, Rig
from tests.parties import run


def blames_party_1(rig, words):
    with refused(CheatingDetected, words) as caught:
        raise rig.failures[2]
    assert caught.value.culprits == (1,)


@past("A message")
def test_sending_too_much():
    # Pages that cannot be written do not count against the cap, but a copy of them would.
    message = mmap.mmap(-1, 2**30 + 1, mmap.MAP_PRIVATE, mmap.PROT_READ)
    with refused(UsageError, "at most 1 GiB"):
        Rig(2)[1].send(2, A, message)


@past("A message")
@pytest.mark.parametrize(
    ("data", "words"),
    [
        (bytes([Kind.MESSAGE]) + b"\xff" * 4, "impossible length"),
        (frame(Kind.OFFER, A, (2**30 + 1).to_bytes(4)), "impossible size"),
        (frame(Kind.OFFER, A, (2**30).to_bytes(4)), "1,?073,?741,?824 bytes"),
    ],
    ids=["frame", "offer", "more than is expected"],
)
def test_a_peer_that_announces_too_much(data, words):
    rig = Rig(2)
    Outcome(rig[2].receive(1, A, 2**30 - 1))
    rig.inject(1, 2, data)
    blames_party_1(rig, words)


@past("A JSON-like")
@pytest.mark.parametrize(("start", "times"), [(b"[", 102), (b"[", 10**6), (b"[[],", 10**6)])
def test_a_peer_that_broadcasts_too_much(start, times):
    async def main(rt):
        if rt.id == 1:
            channel.encode_value = lambda _: b"j" + start * times + b"]" * times
        await rt.broadcast(1, [2], 0 if rt.id == 1 else None)

    with refused(CheatingDetected, "party 1 .* JSON value within limits"):
        run(2, main)


@past("Messages held")
def test_a_sender_waits_with_more_than_the_memory_holds():
    rig, message = Rig(2), bytes(CHUNK)
    written = rig.record(1, 2)
    for _ in range(1024 * MiB // CHUNK):
        rig[1].send(2, A, message)
    rig.deliver()
    assert 3 * MiB < sum(map(len, written)) <= 4 * MiB
    received = [Outcome(rig[2].receive(1, A, CHUNK)) for _ in range(40)]
    rig.deliver()
    assert [each.value for each in received] == [message] * 40


@past("Messages held")
@pytest.mark.parametrize("size", [0, CHUNK])
def test_a_peer_that_does_not_wait(size):
    rig, message = Rig(2), frame(Kind.MESSAGE, A, bytes(size))
    rig.inject(1, 2, message * (4 * MiB // (1024 + size)))
    assert not rig.failures
    rig.inject(1, 2, message)
    blames_party_1(rig, "before they are asked for")


@past("Receives outstanding")
def test_receives():
    rig = Rig(2)
    waiting = [rig[2].receive(1, A, 1) for _ in range(32_768)]
    assert Outcome(waiting[-1]).value is PENDING
    with refused(UsageError, "at most 32768 receives"):
        rig[2].receive(1, A, 1)


@past("A notice's text")
@capped(room=64 * MiB)
def test_a_notice():
    rig = Rig(2)
    rig[1].abort(PeerLost("\x1b" + "a" * 10 * MiB))
    rig.deliver()
    assert str(rig.failures[2]) == "party 1 gave up:  " + "a" * 999


class Pair:
    """Two parties on one reactor, whose clock stands still."""

    def __init__(self):
        self.engine = EngineThread()
        self.time = Time(self.engine.reactor)
        self.identities = [Identity.generate(name) for name in ("ann", "bo")]
        self.listeners = [socket.create_server(("127.0.0.1", 0), backlog=512) for _ in range(2)]
        self.ports = [listener.getsockname()[1] for listener in self.listeners]
        places = zip(self.identities, self.ports, strict=True)
        self.roster = Roster(identity.card(f"127.0.0.1:{port}") for identity, port in places)
        self.engine.start()

    def start(self, party, **options):
        """Gives the function that waits for the party's mesh."""
        reactor, identity = self.engine.reactor, self.identities[party - 1]
        settings = (reactor, identity, self.roster, Options(**options))
        listener = self.listeners[party - 1]
        [mesh] = blockingCallFromThread(
            reactor, lambda: [connect_mesh(*settings, listener=listener)]
        )
        return lambda: blockingCallFromThread(reactor, lambda: mesh)


@past("Incoming connections")
def test_strangers_make_room_and_have_ten_seconds():
    pair = Pair()
    ann = pair.start(1)
    strangers = [call(pair.ports[0]) for _ in range(300)]
    assert set(map(rest_of, strangers[:-64])) == {b""}
    pair.time.advance(9.9)
    assert all(map(is_open, strangers[-64:]))
    pair.time.advance(0.1)
    assert set(map(rest_of, strangers[-64:])) == {b""}
    strangers = [call(pair.ports[0]) for _ in range(64)]
    bo = pair.start(2)
    assert (ann().peers, bo().peers) == ((2,), (1,))


@past("The `--timeout`")
def test_a_timeout_of_ages_is_told_as_a_day():
    pair = Pair()
    ann, bo = pair.start(1, timeout=1e12), pair.start(2, timeout=86_399)
    assert (ann()._members[2].timeout, bo()._members[1].timeout) == (86_399, 86_400)
