"""What a peer sends: frames, hellos, notices, the messages of rounds, and broadcast values."""

import json
from dataclasses import replace
from types import SimpleNamespace

from twisted.internet.defer import Deferred

from selftrust.broadcast.rounds import Rounds
from selftrust.broadcast.values import decode_value, encode_value
from selftrust.errors import CheatingDetected, PeerLost, SetupMismatch
from selftrust.net import frames as wire
from selftrust.net.connection import Connection
from selftrust.net.frames import Kind, Violation, frame
from selftrust.net.hello import Hello, Purpose, compare
from selftrust.net.notices import decode_notice, encode_notice
from selftrust.runtime.handshake import PROTOCOL_VERSION, shake_hands
from selftrust.runtime.stats import PhaseStats
from tests.fuzz.oracle import target
from tests.fuzz.rig import ROSTER, ignore
from tests.net.memory_rig import PENDING, A, B, C, Outcome, Rig

PEER_ERRORS = (CheatingDetected, PeerLost, SetupMismatch)
HELLO = Hello(Purpose.RUN, ROSTER.fingerprints, (1, 2), 60.0, b"i" * 16)
TRAFFIC = b"".join(
    [
        frame(Kind.KEEPALIVE),
        frame(Kind.MESSAGE, A, b"asked for"),
        frame(Kind.MESSAGE, C, b"early"),
        frame(Kind.OFFER, B + wire.NUMBER.pack(wire.CHUNK + 1)),
        frame(Kind.ACCEPT, A),
    ]
)


def frames_in(*pieces):
    reader, found = wire.FrameReader(), []
    for piece in pieces:
        reader.feed(piece)
        found += iter(reader.next_frame, None)
    return found, reader.drain()


def payload_of(kind, data):
    """A payload reaches its parser only in a frame, which bounds its length."""
    return frames_in(frame(kind, data))[0][0][1]


def started(coroutine):
    return Outcome(Deferred.fromCoroutine(coroutine))


def value_of(outcome):
    assert outcome.value is not PENDING, "it waits for more"
    if isinstance(outcome.value, BaseException):
        raise outcome.value
    return outcome.value


@target(Violation, runs=300)
def frames(folder):
    def parse(data):
        found, rest = frames_in(data)
        assert b"".join(frame(*each) for each in found) + rest == data
        assert frames_in(*(data[at : at + 7] for at in range(0, len(data), 7))) == (found, rest)

    yield TRAFFIC, parse
    yield frame(Kind.HELLO, HELLO.encode()) + frame(Kind.CHOSEN) + frame(Kind.READY), parse


@target(PEER_ERRORS)
def session_frames(folder):
    """Party 1 awaits a short message and a long one, and has offered a long one."""
    long = bytes(wire.CHUNK + 1)

    def parse(data):
        rig = Rig(2)
        rig.wire(1, 2).write = lambda _: None
        receives = [Outcome(rig[1].receive(2, A, 20)), Outcome(rig[1].receive(2, B, len(long)))]
        rig[1].send(2, A, long)
        rig[1].send(2, C, b"short")
        rig.inject(2, 1, data)
        rig.elapse(4)
        if 1 in rig.failures:
            raise rig.failures[1]
        for receive, most in zip(receives, (20, len(long)), strict=True):
            assert receive.value is PENDING or len(value_of(receive)) <= most

    def parse_frames(data):
        """Kinds and payloads with a mark between them, so that a mutant's lengths are right."""
        parse(b"".join(frame(line[0] % 16, line[1:]) for line in data.split(b"\xff") if line))

    yield TRAFFIC, parse
    lines = (bytes([kind]) + payload for kind, payload in frames_in(TRAFFIC)[0])
    yield b"\xff".join(lines), parse_frames
    yield frame(Kind.CREDIT, wire.NUMBER.pack(1)), parse


@target(Violation, runs=100)
def setup_frames(folder):
    """What an authenticated peer sends before a session has its connection."""

    def parse(data):
        events = SimpleNamespace(greeted=ignore, frame_received=lambda own, *rest: own.hold(*rest))
        connection = Connection.__new__(Connection)
        vars(connection).update(hello=None, closing=False, early=bytearray(), _link=None)
        connection._events, connection._reader = events, wire.FrameReader()
        connection._reader.feed(data)
        connection._read_setup_frames()
        found, _ = frames_in(data)
        assert (connection.hello is None) == (not found)
        assert frames_in(connection.early) == (found[1:], b"")

    yield frame(Kind.HELLO, HELLO.encode()) + TRAFFIC, parse


@target(Violation, runs=300)
def hellos(folder):
    def parse(data):
        hello = Hello.decode(payload_of(Kind.HELLO, data))
        if difference := compare(HELLO, hello, ROSTER, 1):
            assert difference.what.isprintable()
        if hello.version == HELLO.version:
            # The time-out is a float, and is capped when it is written.
            assert replace(hello, timeout=0).encode() == data[:19] + bytes(4) + data[23:]

    yield HELLO.encode(), parse


@target(Violation, runs=200)
def notices(folder):
    def parse(data):
        error = decode_notice(payload_of(Kind.NOTICE, data), 2, "party 2", (1, 2, 3))
        assert isinstance(error, PEER_ERRORS)
        assert str(error).isprintable()
        assert not getattr(error, "culprits", ()), "hearsay names a culprit"
        assert set(getattr(error, "parties", ())) <= {1, 2, 3}

    for error in (PeerLost("gone", [3]), SetupMismatch("é", [1]), CheatingDetected("x"), OSError()):
        yield encode_notice(error), parse


@target(PEER_ERRORS, runs=200)
def round_messages(folder):
    def take_part(mesh):
        rounds = Rounds(mesh, b"run", ["fuzz"], lambda _: None)
        received = {}

        async def task(post):
            received[post.label] = (await post)[3 - mesh.me]

        async def both():
            rounds.tasks.start(task(rounds.announce("all", b"four")))
            most = dict.fromkeys(mesh.peers, 10)
            await task(rounds.whisper("one", {1: b"to 1", 2: b"to 2"}, most, exact=False))
            return received

        return started(rounds.run(both()))

    rig = Rig(2)
    sent = rig.record(2, 1)
    take_part(rig[2])
    [(_, payload)] = frames_in(*sent)[0]
    stream, seed = payload[: wire.STREAM_SIZE], payload[wire.STREAM_SIZE :]

    def parse(data):
        rig = Rig(2)
        outcome = take_part(rig[1])
        rig[2].send(1, stream, data)
        rig[2].send(1, stream, seed[65:])  # The body, if the header says that it follows.
        rig.deliver()
        parts = value_of(outcome)
        assert data[:64] == seed[:64], "it accepts another header"
        assert len(parts["all"]) == 4
        assert len(parts["one"]) <= 10
        assert data[65:] == b"" or len(data) == 65 + 4 + 4 + 4 + len(parts["one"])

    yield seed, parse


@target(PEER_ERRORS)
def run_settings(folder):
    settings = {"program": "abc", "--group": "P-256"}

    async def announce(rounds, hello):
        await rounds.announce("settings", hello, {1: 4096}, exact=False)
        await rounds.sync()

    def parse(data):
        rig = Rig(2)
        outcome = started(shake_hands(rig[1], settings, PhaseStats(), False))
        rounds = Rounds(rig[2], b"", ["handshake"], lambda _: None)
        started(rounds.run(announce(rounds, bytes(32) + data)))
        rig.deliver()
        value_of(outcome)
        assert json.loads(data).items() >= settings.items()

    yield json.dumps({"protocol version": PROTOCOL_VERSION, **settings}).encode(), parse


@target(runs=300)
def broadcast_values(folder):
    def parse(data):
        value = decode_value(data)
        assert decode_value(encode_value(value)) == value

    yield encode_value(b"bytes"), parse
    text = encode_value({"a": [1, -2.5, None, True], "é": {"b": "c"}})
    yield text[1:], lambda data: parse(text[:1] + data)
