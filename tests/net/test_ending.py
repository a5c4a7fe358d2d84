import asyncio

import pytest

from selftrust.errors import (
    BoundError,
    CheatingDetected,
    InputError,
    PeerLost,
    SetupMismatch,
    UsageError,
)
from selftrust.net import is_secondhand
from selftrust.net.frames import CHUNK, MAX_NOTICE_TEXT, WINDOW, Kind, frame
from selftrust.net.mesh import GRACE, LINGER
from tests.net.memory_rig import PENDING, TIMEOUT, A, B, Outcome, Rig


@pytest.mark.parametrize("kind", [ValueError, UsageError, InputError, BoundError, SystemExit])
def test_a_programs_error_stops_the_others_and_its_text_stays_at_home(kind):
    rig, error = Rig(3), kind("my bid is 1625")
    written, wait = rig.record(2, 1), Outcome(rig[1].receive(3, A, 1))
    aborted = Outcome(rig[2].abort(error))
    rig.deliver()
    assert written == [frame(Kind.NOTICE, b"\x01\x00\x00")]
    assert rig.failures[2] is error
    assert aborted.value is None
    assert isinstance(wait.value, PeerLost)
    assert str(wait.value) == "party 2 stopped: its program raised an error"
    assert wait.value.parties == (2,)
    assert is_secondhand(wait.value)
    assert rig.clock.getDelayedCalls() == []


@pytest.mark.parametrize("kind", [KeyboardInterrupt, asyncio.CancelledError])
def test_an_interruption_is_named(kind):
    rig = Rig(2)
    rig[2].abort(kind())
    rig.deliver()
    assert str(rig.failures[1]) == "party 2 stopped: it was interrupted"


def test_a_loss_is_reported_with_both_parties():
    rig = Rig(3)
    rig[1].abort(PeerLost("nothing came from party 3", [3]))
    rig.deliver()
    assert str(rig.failures[2]) == "party 1 gave up: nothing came from party 3"
    assert rig.failures[2].parties == (1, 3)


def test_a_notice_is_short_and_cannot_steer_a_terminal():
    rig = Rig(2)
    rig[1].abort(PeerLost("\x1b[2J\n\u202e\udc80" + "é" * 5000))
    rig.deliver()
    assert str(rig.failures[2]).isprintable()
    assert len(str(rig.failures[2])) < MAX_NOTICE_TEXT


def test_after_a_failure_nothing_is_sent_and_all_fails_with_the_first_error():
    rig, first, seen = Rig(2), ValueError(), []
    rig[1].on_failure(seen.append)
    rig[1].send(2, A, bytes(CHUNK + 1))
    Outcome(rig[2].receive(1, A, CHUNK + 1))
    written = rig.record(1, 2)
    aborts = [Outcome(rig[1].abort(first)), Outcome(rig[1].abort(KeyError()))]
    with pytest.raises(ValueError, match=r"^$") as raised:
        rig[1].send(2, A, b"secret")
    rig.elapse(10)
    rig[1].on_failure(seen.append)
    assert raised.value is first
    assert [data[0] for data in written] == [Kind.NOTICE]
    assert seen == [first, first]
    assert Outcome(rig[1].receive(2, A, 1)).value is first
    assert Outcome(rig[1].close()).value is first
    assert [outcome.value for outcome in aborts] == [None] * 2


def test_abort_ends_although_no_peer_answers():
    rig = Rig(3)
    aborted = Outcome(rig[1].abort(ValueError()))
    assert aborted.value is PENDING
    rig.clock.advance(LINGER)
    assert aborted.value is None


def test_a_dropped_connection_fails_the_session_after_what_came_before_it():
    rig = Rig(3)
    received = Outcome(rig[1].receive(2, A, 4))
    rig[2].send(1, A, b"last")
    rig.wire(2, 1).write(frame(Kind.MESSAGE, B, b"cut short")[:-1])
    rig.wire(2, 1).close()
    rig.deliver()
    assert received.value == b"last"
    assert isinstance(rig.failures[1], PeerLost)
    assert rig.failures[1].parties == (2,)
    assert is_secondhand(rig.failures[1])


@pytest.mark.parametrize("report", [CheatingDetected("bad proof", [3]), SetupMismatch("bad proof")])
def test_a_reported_fault_leaves_time_to_see_it(report):
    rig = Rig(3)
    unmet = Outcome(rig[2].receive(1, B, 9))
    rig[1].send(2, A, b"evidence")
    rig[1].abort(report)
    rig[3].send(2, A, b"more")
    rig.deliver()

    hearsay = unmet.value
    assert type(hearsay) is type(report)
    assert str(hearsay) == "party 1 reports: bad proof"
    assert getattr(hearsay, "culprits", ()) == ()
    assert is_secondhand(hearsay)
    with pytest.raises(type(report)):
        rig[2].send(3, A, b"secret")
    assert Outcome(rig[2].receive(1, A, 9)).value == b"evidence"
    assert Outcome(rig[2].receive(1, A, 9)).value is hearsay
    assert Outcome(rig[2].receive(3, A, 9)).value == b"more"

    in_vain = Outcome(rig[2].receive(3, A, 9))
    assert 2 not in rig.failures
    rig.clock.advance(GRACE)
    assert rig.failures[2] is in_vain.value is hearsay


def test_a_fault_seen_during_the_grace_is_the_first_error():
    rig, seen = Rig(3), CheatingDetected("bad proof", [3])
    rig[1].abort(CheatingDetected("bad proof", [3]))
    rig.deliver()
    rig[2].abort(seen)
    rig.elapse(5)
    assert rig.failures[2] is seen


def test_close_waits_for_every_peer_and_loses_no_queued_message():
    rig, count = Rig(3), 2 * WINDOW // CHUNK
    for size in [CHUNK] * count + [5 * CHUNK]:
        rig[1].send(2, A, bytes(size))
    closed = [Outcome(rig[party].close()) for party in (1, 3)]
    rig.elapse(2 * TIMEOUT)
    assert [outcome.value for outcome in closed] == [PENDING, PENDING]
    received = [Outcome(rig[2].receive(1, A, 5 * CHUNK)) for _ in range(count + 1)]
    closed.append(Outcome(rig[2].close()))
    rig.deliver()
    assert len(received[-1].value) == 5 * CHUNK
    assert [outcome.value for outcome in closed] == [None] * 3
    assert Outcome(rig[1].close()).value is Outcome(rig[1].abort(ValueError())).value is None
    assert rig.failures == {}
    assert rig.clock.getDelayedCalls() == []
    with pytest.raises(UsageError, match="closed"):
        rig[1].send(2, A, b"")


def test_close_times_out_on_a_silent_peer():
    rig = Rig(2)
    rig.silence(2)
    closed = Outcome(rig[1].close())
    rig.elapse(TIMEOUT + 2)
    assert closed.value.parties == (2,)


def test_close_fails_if_a_peer_does():
    rig = Rig(2)
    closed = Outcome(rig[1].close())
    rig[2].abort(ValueError())
    rig.deliver()
    assert "party 2 stopped" in str(closed.value)


@pytest.mark.parametrize("ask_first", [False, True])
def test_waiting_for_a_party_that_has_finished_is_a_divergence(ask_first):
    rig = Rig(2)
    closed = Outcome(rig[1].close())
    if not ask_first:
        rig.deliver()
    wait = Outcome(rig[2].receive(1, A, 1))
    rig.deliver()
    for error in (wait.value, closed.value):
        assert isinstance(error, SetupMismatch)
        assert "diverged" in str(error)


@pytest.mark.parametrize("size", [1, CHUNK + 1])
@pytest.mark.parametrize("close_first", [False, True])
def test_an_unread_message_is_a_divergence(size, close_first):
    rig = Rig(3)
    rig[3].send(2, A, bytes(size))
    if not close_first:
        rig.deliver()
    closed = Outcome(rig[2].close())
    rig.deliver()
    assert isinstance(closed.value, SetupMismatch)
    assert "diverged: party 3 sent" in str(closed.value)
    assert not is_secondhand(closed.value)
