from twisted.internet.defer import Deferred

from selftrust.errors import PeerLost
from selftrust.net import is_secondhand
from selftrust.net.frames import CHUNK, NUMBER, Kind, frame
from tests.net.memory_rig import MAX_WAIT, PENDING, TIMEOUT, A, B, Outcome, Rig


def test_silence_ends_a_wait_and_names_the_party():
    rig = Rig(2)
    rig.silence(2)
    rig.elapse(3 * TIMEOUT + 1)
    received = Outcome(rig[1].receive(2, A, 1))
    rig.elapse(TIMEOUT - 1)
    assert received.value is PENDING
    rig.elapse(1)
    assert isinstance(received.value, PeerLost)
    assert received.value.parties == (2,)
    assert "party 2" in str(received.value)
    assert not is_secondhand(received.value)


def test_parties_that_only_wait_send_nothing_and_time_out():
    rig = Rig(2)
    written = rig.record(1, 2)
    waits = [Outcome(rig[1].receive(2, A, 1)), Outcome(rig[2].receive(1, A, 1))]
    rig.elapse(TIMEOUT - 1)
    assert written == []
    rig.elapse(1)
    assert all(isinstance(wait.value, PeerLost) for wait in waits)


def test_one_long_advance_turns_a_deadlock_into_a_timeout():
    rig = Rig(3)
    wait = Outcome(rig[1].receive(2, A, 1))
    rig.clock.advance(1e9)
    assert wait.value.parties == (2,)
    assert len(rig.calls) < 10


def test_a_party_in_the_users_code_extends_a_wait_up_to_the_limit():
    rig = Rig(2)
    wait = Outcome(rig[1].receive(2, A, 1))
    rig.elapse(MAX_WAIT - 1)
    assert wait.value is PENDING
    rig.elapse(1)
    assert wait.value.parties == (2,)
    assert "--max-wait" in str(wait.value)


def test_a_computing_party_keeps_a_chain_of_waits_alive():
    rig = Rig(3)
    waits = [Outcome(rig[party].receive(party % 3 + 1, A, 1)) for party in (1, 2, 3)]
    with rig[3].computing():
        rig.elapse(3 * TIMEOUT)
    assert rig.failures == {}
    rig.elapse(TIMEOUT + 10)
    assert all(isinstance(wait.value, PeerLost) for wait in waits)


def test_two_parties_in_a_long_exchange_keep_a_third_waiting():
    rig = Rig(3)
    wait = Outcome(rig[1].receive(2, A, 1))

    async def read_on(party, sender):
        while await rig[party].receive(sender, B, 1):
            pass

    for party, sender in [(2, 3), (3, 2)]:
        Deferred.fromCoroutine(read_on(party, sender))
    for _ in range(3 * TIMEOUT):
        rig[2].send(3, B, b"x")
        rig.elapse(1)
    assert wait.value is PENDING


def test_the_parts_of_a_slow_message_extend_the_wait():
    rig = Rig(2)
    write = rig.wire(1, 2).write
    rig.silence(1)
    wait = Outcome(rig[2].receive(1, A, 3 * CHUNK))
    write(frame(Kind.OFFER, A, NUMBER.pack(3 * CHUNK)))
    rig.wire(2, 1).write = lambda data: None
    for _ in range(3):
        rig.elapse(TIMEOUT - 1)
        write(frame(Kind.PART, A, bytes(CHUNK)))
    rig.deliver()
    assert wait.value == bytes(3 * CHUNK)


def test_a_message_that_is_never_taken_ends_the_session():
    rig = Rig(2)
    for party in (1, 2):
        rig[party].send(3 - party, A, bytes(CHUNK + 1))
    rig.elapse(MAX_WAIT)
    assert "party 2 has not taken a message" in str(rig.failures[1])
