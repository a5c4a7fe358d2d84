import random

import pytest
from twisted.internet.defer import CancelledError, Deferred

from selftrust.errors import CheatingDetected, UsageError
from selftrust.net import inbox, mesh, outbox
from selftrust.net.frames import (
    CHUNK,
    MAX_MESSAGE,
    NUMBER,
    OVERHEAD,
    WINDOW,
    FrameReader,
    Kind,
    frame,
)
from tests.net.memory_rig import PENDING, A, B, C, Outcome, Rig


def test_a_subset_keeps_its_numbers():
    rig = Rig(4, without=[2])
    assert list(rig.meshes) == [1, 3, 4]
    assert (rig[3].me, rig[3].members, rig[3].peers) == (3, (1, 3, 4), (1, 4))
    assert rig[1].identities == rig[4].identities
    assert len(set(rig[1].identities)) == 3
    assert rig[1].describe(4) == "party 4"


@pytest.mark.parametrize(("count", "without"), [(1, ()), (10, ()), (3, [4]), (3, [1, 2])])
def test_impossible_sessions_are_refused(count, without):
    with pytest.raises(UsageError):
        Rig(count, without=without)


@pytest.mark.parametrize("size", [0, 1, CHUNK, CHUNK + 1, 2 * CHUNK, 2 * CHUNK + 1, WINDOW + 1])
@pytest.mark.parametrize("ask_first", [False, True])
def test_a_message_arrives_whole(size, ask_first):
    rig, data = Rig(2), random.randbytes(size)
    rig[1].send(2, A, data)
    if not ask_first:
        rig.deliver()
    received = Outcome(rig[2].receive(1, A, size))
    rig.deliver()
    assert received.value == data


def test_nothing_is_delivered_synchronously():
    rig = Rig(2)
    received = Outcome(rig[2].receive(1, A, 1))
    rig[1].send(2, A, b"x")
    assert received.value is PENDING


def test_a_small_message_costs_one_write_and_no_timer():
    rig = Rig(2)
    timers, there, back = list(rig.clock.getDelayedCalls()), rig.record(1, 2), rig.record(2, 1)
    rig[2].receive(1, A, 5)
    rig[1].send(2, A, b"hello")
    assert rig.clock.getDelayedCalls() == timers
    rig.deliver()
    assert there == [b"\x04\x00\x00\x00\x15" + A + b"hello"]
    assert back == []


def test_a_small_message_does_not_overtake_a_large_one_on_its_stream():
    rig, order = Rig(2), []
    messages = [bytes(CHUNK + 1), b"small", bytes(3 * CHUNK), b""]
    for message in messages:
        rig[1].send(2, A, message)
        rig[2].receive(1, A, MAX_MESSAGE).addCallback(order.append)
    rig.deliver()
    assert order == messages


def test_a_large_message_stays_with_its_sender_until_it_is_asked_for():
    rig = Rig(2)
    written = rig.record(1, 2)
    rig[1].send(2, A, bytes(10 * CHUNK))
    rig[1].send(2, B, b"other")
    other = Outcome(rig[2].receive(1, B, 5))
    rig.deliver()
    assert other.value == b"other"
    assert sum(map(len, written)) < 100


def test_a_full_window_queues_and_blocks_no_other_stream():
    rig, count = Rig(2), 3 * WINDOW // CHUNK
    written = rig.record(1, 2)
    early = Outcome(rig[2].receive(1, B, 5))
    for index in range(count):
        rig[1].send(2, A, bytes([index]) * CHUNK)
    rig[1].send(2, B, b"early")
    late = Outcome(rig[2].receive(1, C, 5))
    rig.deliver()
    rig[1].send(2, C, b"late")
    rig.deliver()
    assert (early.value, late.value) == (b"early", b"late")
    assert sum(map(len, written)) <= WINDOW
    rest = [Outcome(rig[2].receive(1, A, CHUNK)) for _ in range(count)]
    rig.deliver()
    assert [outcome.value[0] for outcome in rest] == list(range(count))


def test_parts_wait_for_the_transport_and_streams_take_turns():
    rig = Rig(2)
    link = rig.wire(1, 2).link
    link.pause_writing()
    for stream in (A, B):
        rig[1].send(2, stream, bytes(2 * CHUNK))
        rig[2].receive(1, stream, 2 * CHUNK)
    written = rig.record(1, 2)
    rig.elapse(5)
    assert written == [frame(Kind.KEEPALIVE)]
    link.resume_writing()
    assert [part[5:21] for part in written[1:]] == [A, B, A, B]


@pytest.mark.parametrize(("count", "seed"), [(2, 0), (2, 1), (2, 2), (3, 3), (3, 4), (9, 5)])
def test_honest_traffic_in_any_order_never_fails(count, seed):
    rig, draw = Rig(count, seed), random.Random(seed)
    sizes = [0, 100, CHUNK // 2, CHUNK, CHUNK, CHUNK + 1]
    plan = [(bytes([draw.randrange(6)]) * 16, draw.choice(sizes)) for _ in range(600 // count**2)]

    async def party(mesh):
        for index, (stream, size) in enumerate(plan):
            for peer in mesh.peers:
                mesh.send(peer, stream, bytes([index]) * size)
        for index, (stream, size) in sorted(enumerate(plan), key=lambda item: item[1][0]):
            for peer in mesh.peers:
                assert await mesh.receive(peer, stream, size) == bytes([index]) * size
        await mesh.close()
        return "done"

    outcomes = [Outcome(Deferred.fromCoroutine(party(mesh))) for mesh in rig.meshes.values()]
    rig.deliver()
    assert [outcome.value for outcome in outcomes] == ["done"] * count
    assert rig.clock.getDelayedCalls() == []


def test_a_cancelled_receive_discards_its_message():
    rig = Rig(2)
    first = rig[2].receive(1, A, 1)
    cancelled, second = Outcome(first), Outcome(rig[2].receive(1, A, 1))
    first.cancel()
    rig[1].send(2, A, b"1")
    rig[1].send(2, A, b"2")
    rig.deliver()
    assert isinstance(cancelled.value, CancelledError)
    assert second.value == b"2"


def test_misuse_is_refused_and_leaves_the_session_alone(monkeypatch):
    monkeypatch.setattr(mesh, "MAX_MESSAGE", 10)
    monkeypatch.setattr(inbox, "MAX_RECEIVES", 1)
    rig = Rig(2)
    rig[1].receive(2, A, 1)
    for arguments in [(1, A, b""), (3, A, b""), (2, b"short", b""), (2, A, bytes(11))]:
        with pytest.raises(UsageError):
            rig[1].send(*arguments)
    with pytest.raises(UsageError):
        rig[1].receive(2, B, 1)
    assert rig.failures == {}


def test_frames_are_read_across_any_cuts():
    reader, frames = FrameReader(), []
    for byte in frame(Kind.MESSAGE, A, b"xyz") + frame(Kind.GOODBYE):
        reader.feed(bytes([byte]))
        frames.append(reader.next_frame())
    assert list(filter(None, frames)) == [(Kind.MESSAGE, A + b"xyz"), (Kind.GOODBYE, b"")]


def assert_caught(rig, words=""):
    error = rig.failures[2]
    assert isinstance(error, CheatingDetected)
    assert error.culprits == (1,)
    assert words in str(error)


@pytest.mark.parametrize("size", [10, 10 * CHUNK])
@pytest.mark.parametrize("ask_first", [False, True])
def test_a_message_over_its_limit_is_cheating(size, ask_first):
    rig = Rig(2)
    rig[1].send(2, A, bytes(size))
    if not ask_first:
        rig.deliver()
    received = Outcome(rig[2].receive(1, A, size - 1))
    rig.deliver()
    assert_caught(rig, f"{size:,} bytes")
    assert received.value is rig.failures[2]


OFFER = frame(Kind.OFFER, A, NUMBER.pack(CHUNK + 2))
BAD_FRAMES = {
    "unknown kind": b"\xff\x00\x00\x00\x00",
    "header of a huge frame": b"\x04\xff\xff\xff\xff",
    "header of a frame one byte too long": frame(Kind.MESSAGE, A, bytes(CHUNK + 1))[:5],
    "truncated stream": frame(Kind.MESSAGE, b"short"),
    "keep-alive with a payload": frame(Kind.KEEPALIVE, b"x"),
    "second hello": frame(Kind.HELLO, bytes(30)),
    "second ready": frame(Kind.READY),
    "small offer": frame(Kind.OFFER, B, NUMBER.pack(CHUNK)),
    "huge offer": frame(Kind.OFFER, B, NUMBER.pack(MAX_MESSAGE + 1)),
    "part without offer": frame(Kind.PART, B, b"x"),
    "part before acceptance": frame(Kind.OFFER, B, NUMBER.pack(CHUNK + 1))
    + frame(Kind.PART, B, bytes(CHUNK)),
    "tiny part": OFFER + frame(Kind.PART, A, b"x"),
    "surplus in a part": OFFER + frame(Kind.PART, A, bytes(CHUNK)) * 2,
    "acceptance without offer": frame(Kind.ACCEPT, A),
    "unearned credit": frame(Kind.CREDIT, NUMBER.pack(1)),
    "false stall": frame(Kind.STALLED),
    "want without stall": frame(Kind.WANT, A),
    "resume without stall": frame(Kind.RESUME),
    "message after goodbye": frame(Kind.GOODBYE) + frame(Kind.MESSAGE, A),
    "second goodbye": frame(Kind.GOODBYE) * 2,
    "unknown notice": frame(Kind.NOTICE, b"\x09\x00\x00"),
    "flood of large messages": frame(Kind.MESSAGE, B, bytes(CHUNK)) * (WINDOW // CHUNK),
    "flood of empty messages": frame(Kind.MESSAGE, B) * (WINDOW // OVERHEAD + 1),
    "flood of offers": frame(Kind.OFFER, B, NUMBER.pack(CHUNK + 1)) * (WINDOW // OVERHEAD + 1),
}


@pytest.mark.parametrize("name", BAD_FRAMES)
def test_a_bad_frame_is_cheating(name):
    rig = Rig(2)
    received = Outcome(rig[2].receive(1, A, MAX_MESSAGE))
    rig.inject(1, 2, BAD_FRAMES[name])
    assert_caught(rig)
    assert received.value is rig.failures[2]


def test_a_flood_of_requests_is_cheating(monkeypatch):
    monkeypatch.setattr(outbox, "MAX_RECEIVES", 10)
    rig = Rig(2)
    for _ in range(WINDOW // CHUNK):
        rig[2].send(1, A, bytes(CHUNK))
    rig.inject(1, 2, b"".join(frame(Kind.WANT, bytes([n]) * 16) for n in range(11)))
    assert_caught(rig, "too many requests")


def test_random_frames_cause_only_typed_errors():
    draw = random.Random(0)
    kinds = set()
    for _ in range(300):
        rig = Rig(2)
        Outcome(rig[2].receive(1, A, MAX_MESSAGE))
        rig[2].send(1, A, bytes(CHUNK + 1))
        for _ in range(5):
            head = draw.choice([b"", A, B])
            tail = draw.randbytes(draw.choice([0, 0, 3, 4]))
            rig.inject(1, 2, frame(draw.choice(list(Kind)), head, tail))
        kinds.add(type(rig.failures.get(2)).__name__)
    assert "CheatingDetected" in kinds
    assert kinds <= {"CheatingDetected", "PeerLost", "SetupMismatch", "NoneType"}
