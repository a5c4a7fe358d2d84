import re

import pytest
from twisted.internet.defer import Deferred

from selftrust.errors import PeerLost
from selftrust.net import is_secondhand
from selftrust.net.frames import CHUNK, NUMBER, Kind, frame
from tests.lan.network import CUTS
from tests.net.memory_rig import MAX_WAIT, PENDING, TIMEOUT, A, B, Outcome, Rig


def test_silence_ends_a_wait_and_names_the_party():
    rig = Rig(2)
    rig.elapse(3 * TIMEOUT)
    rig.silence(2)
    received = Outcome(rig[1].receive(2, A, 1))
    rig.elapse(TIMEOUT - 1)
    assert received.value is PENDING
    rig.elapse(1)
    assert isinstance(received.value, PeerLost)
    assert received.value.parties == (2,)
    assert "party 2" in str(received.value)
    assert not is_secondhand(received.value)


@pytest.mark.parametrize(("tcp_tells", "limit"), [(False, TIMEOUT), (True, TIMEOUT - 4)])
@pytest.mark.parametrize("awaited", [False, True])
@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_ends_every_party_in_time_although_others_work(cut, awaited, tcp_tells, limit):
    rig = Rig(9)
    rig.elapse(10)
    for direction in CUTS[cut]:
        rig.cut(*direction, tcp_tells)
    if awaited:
        Outcome(rig[7].receive(2, A, 1))
    rig.elapse(limit - 1)
    assert rig.failures == {}
    rig.elapse(1)
    assert len(rig.failures) == 9
    for party, error in rig.failures.items():
        witness = int(re.findall(r"(\d) gave up", f"{party} gave up {error}")[-1])
        unheard = {sender for sender, receiver in CUTS[cut] if receiver == witness}
        assert set(map(int, re.findall(r"party (\d)(?! gave up)", str(error)))) == unheard != set()


@pytest.mark.parametrize("tcp_tells", [False, True])
def test_a_party_does_not_linger_for_a_link_that_is_known_to_be_cut(tcp_tells):
    rig = Rig(2)
    rig.cut(1, 2, tcp_tells)
    rig.cut(2, 1, tcp_tells)
    while 1 not in rig.failures:
        rig.elapse(1)
    disconnected = Outcome(rig[1].abort(rig.failures[1]))
    assert (disconnected.value is None) == tcp_tells


def test_links_that_broke_together_are_named_together():
    rig = Rig(4)
    rig.elapse(14)
    rig[3].send(1, A, b"")
    rig.elapse(0)
    for sender in (2, 3):
        rig.cut(sender, 1)
    rig.elapse(TIMEOUT - 4)
    assert str(rig.failures[1]).startswith("nothing came from party 2 and party 3 for 56 s")


def test_a_party_that_stood_still_does_not_take_that_for_silence():
    rig = Rig(3)
    rig.clock.advance(10 * TIMEOUT)
    rig.elapse(2 * TIMEOUT)
    assert rig.failures == {}


def test_parties_that_only_wait_say_so_and_time_out():
    rig = Rig(2)
    written = rig.record(1, 2)
    waits = [Outcome(rig[1].receive(2, A, 1)), Outcome(rig[2].receive(1, A, 1))]
    rig.elapse(TIMEOUT - 1)
    assert set(written) == {frame(Kind.WAITING, b"\x00\x04")}
    rig.elapse(1)
    assert all(isinstance(wait.value, PeerLost) for wait in waits)
    assert "same program" in str(waits[0].value)


def test_a_silent_party_is_named_and_not_those_that_it_holds_up():
    rig = Rig(3)
    for party in (1, 2):
        Outcome(rig[party].receive(party + 1, A, 1))
    rig.elapse(10)
    rig.silence(3)
    rig.elapse(TIMEOUT)
    assert rig.failures[1].parties == (3,)


@pytest.mark.parametrize("works", [False, True])
def test_a_time_out_follows_the_waits_to_their_end(works):
    rig = Rig(4)
    for party, awaited in [(1, 2), (2, 3), (3, 4), *([] if works else [(4, 3)])]:
        Outcome(rig[party].receive(awaited, A, 1))
    rig.elapse(MAX_WAIT if works else TIMEOUT)
    error = rig.failures[1]
    assert "party 2 says that it waits for party 3; party 3 says that it waits for party 4" in str(
        error
    )
    assert error.parties == (2, 3, 4)
    assert is_secondhand(error)
    assert rig.failures[3].parties == (4,)
    assert not is_secondhand(rig.failures[3])


@pytest.mark.parametrize("claim", [b"\x00\x00", b"\xff\xff"])
def test_a_peer_cannot_talk_itself_out_of_a_time_out(claim):
    rig = Rig(3, max_wait=TIMEOUT)
    write = rig.wire(2, 1).write
    rig.wire(2, 1).write = lambda data: write(frame(Kind.WAITING, claim))
    wait = Outcome(rig[1].receive(2, A, 1))
    rig.elapse(TIMEOUT)
    assert wait.value.parties == ((2, 3) if any(claim) else (2,))


def test_a_party_that_is_kept_busy_does_not_say_for_whom_it_waits():
    rig = Rig(3)
    wait = Outcome(rig[1].receive(2, A, 1))
    rig.elapse(1)
    Outcome(rig[2].receive(3, A, 1))
    for _ in range(MAX_WAIT - 1):
        rig[3].send(2, B, b"")
        rig.elapse(1)
    assert wait.value.parties == (2,)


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
