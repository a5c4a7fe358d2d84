"""The trustees' desks, and the one list that they fix at the close."""

import dataclasses
from datetime import UTC, datetime, timedelta

import pytest

from selftrust.apps.election import closing
from selftrust.apps.election.ballots import seal_ballot
from selftrust.apps.election.closing import close_polls
from selftrust.apps.election.desk import BallotDesk
from selftrust.apps.election.weeding import weed
from selftrust.clients import ClientKey, Refused, check_receipt
from selftrust.errors import CheatingDetected, SetupMismatch, UsageError
from selftrust.protocols.clients import union, wire
from selftrust.protocols.clients.envelope import Envelope, wrap
from tests.apps.election.rig import Polling
from tests.protocols.clients.rig import with_other_signature


@pytest.fixture(scope="module")
def polling():
    return Polling()


class Polls:
    """Each call opens a trustee's store anew, as after a crash."""

    def __init__(self, polling, folder):
        self.polling, self.folder, self.election = polling, folder, polling.election

    def desk(self, trustee):
        identity = self.polling.seats[trustee].identity
        return BallotDesk(self.election, identity, self.folder / str(trustee))

    def ballot(self, voter, counter=1):
        return seal_ballot(self.election, self.polling.keys[voter], [[0, 1]], counter)

    def copy(self, voter):
        """Another voter's row, under this one's signature."""
        payload = Envelope.parse(self.ballot(voter + 1)).payload
        return wrap(self.election, self.polling.keys[voter], payload)

    def give(self, trustee, *ballots):
        """For each, the number on its receipt or the reason for its refusal."""
        with self.desk(trustee) as desk:
            answers = [desk.accept_many([(None, ballot)])[0] for ballot in ballots]
        return [
            each.reason if isinstance(each, Refused) else check_receipt(self.election, data, each)
            for data, each in zip(ballots, answers, strict=True)
        ]

    def close(self, *without, cheat=lambda desk: None):
        async def main(rt):
            with self.desk(rt.id) as desk:
                cheat(desk)
                return await close_polls(rt, desk)

        first, *others = self.polling.run(main, without=without)
        assert all(other == first for other in others)
        return sorted(first)


@pytest.fixture
def polls(polling, tmp_path):
    return Polls(polling, tmp_path)


def test_a_voter_needs_a_higher_counter_each_time(polls):
    first, third = polls.ballot(0), polls.ballot(0, 3)
    assert polls.give(1, first, third) == [1, 1]
    others = [polls.ballot(0, counter) for counter in (1, 2, 3)]
    assert polls.give(1, *others, first, third) == [*["duplicate"] * 3, 1, 1]
    assert polls.close() == sorted([first, third])


def test_one_faulty_ballot_of_a_voter_is_kept_and_blocks_nothing(polls):
    bad, good = polls.copy(0), polls.ballot(0)
    empty = wrap(polls.election, polls.polling.keys[1], b"")
    stranger = wrap(polls.election, ClientKey.generate("eve"), Envelope.parse(good).payload)
    assert polls.give(2, bad, stranger, b"junk") == ["proof", "stranger", "malformed"]
    assert polls.give(2, bad, polls.copy(0), empty, good) == ["proof", "proof", "malformed", 2]
    box = weed(polls.election, polls.close())
    assert [each.data for each in box.cast] == [good]
    assert {each.data: each.reason for each in box.rejected} == {bad: "proof", empty: "malformed"}


@pytest.mark.parametrize(("hours", "answer"), [(1, "early"), (-1, 1), (-3, "late")])
def test_ballots_are_taken_only_between_opening_and_close(polls, hours, answer):
    opens = datetime.now(UTC) + timedelta(hours=hours)
    closes = opens + timedelta(hours=2)
    polls.election = dataclasses.replace(polls.election, opens=opens, closes=closes)
    assert polls.give(1, polls.ballot(0)) == [answer]


def test_trustees_with_two_signatures_of_a_ballot_get_the_same_bytes(polls):
    twins = [ballot := polls.ballot(0), with_other_signature(ballot)]
    assert polls.give(1, *twins) + polls.give(2, twins[1]) == [1, 1, 2]
    assert polls.close() == sorted(twins)


def test_a_later_session_takes_over_the_list_that_was_fixed(polls):
    ballots = [polls.ballot(voter) for voter in range(3)]
    for trustee, ballot in enumerate(ballots, 1):
        polls.give(trustee, ballot)
    fixed = polls.close(3)
    assert fixed == sorted(ballots[:2])
    assert polls.give(1, ballots[2]) == ["late"]
    assert polls.close(2) == polls.close(1) == polls.close() == fixed
    with polls.desk(3) as desk:
        assert desk.left_out == 1


def test_trustees_with_different_lists_do_not_count_together(tmp_path):
    polls = Polls(Polling(trustees=4), tmp_path)
    polls.give(1, polls.ballot(0))
    polls.give(3, polls.ballot(1))
    assert polls.close(3, 4) != polls.close(1, 2)
    with pytest.raises(SetupMismatch, match="different lists"):
        polls.close(2, 4)


@pytest.mark.parametrize("signers", [(3,), (3, 3), (2, 3), (3, 9)])
def test_one_trustee_cannot_claim_that_a_list_was_fixed(polls, signers, monkeypatch):
    victim = polls.ballot(0)
    polls.give(1, victim, polls.ballot(1))
    polls.give(3, victim)

    def claim(desk):
        if desk.server == 3:
            body = closing._body(desk.event, desk._holdings())
            signature = wire.sign(desk._identity.private_key, body)
            desk._agreed = body + b"".join(bytes([each]) + signature for each in signers)

    with pytest.raises(CheatingDetected) as caught:
        polls.close(cheat=claim)
    assert caught.value.culprits == (3,)
    monkeypatch.setattr(closing, "_endorsed", lambda election, endorsement: b"")
    assert polls.close(cheat=claim) == [victim]


def test_a_trustee_cannot_bring_less_than_the_fixed_list(polls):
    polls.give(1, polls.ballot(0), polls.ballot(1))
    polls.close(3)
    with pytest.raises(CheatingDetected, match="not the list"):
        polls.close(2, cheat=lambda desk: desk.server == 1 and desk._held.popitem())


def test_a_trustee_cannot_flood_the_list(polls, monkeypatch):
    monkeypatch.setattr(closing, "MOST_EACH", 2)
    polls.give(3, *(polls.ballot(0, counter) for counter in (1, 2, 3)))
    with pytest.raises(CheatingDetected, match="lists at least 3 submissions of voter-1"):
        polls.close()


def test_a_list_that_is_too_short_is_not_fixed(polls):
    polls.election = dataclasses.replace(polls.election, min_ballots=2)
    polls.give(1, polls.ballot(0), polls.ballot(0, 2))
    polls.give(3, polls.ballot(1))
    with pytest.raises(UsageError, match="ballots of 1 voter,"):
        polls.close(3)
    assert len(polls.close()) == 3


@pytest.mark.parametrize("faulty", [0, 3])
def test_a_faulty_ballot_does_not_make_a_list_long_enough(polls, faulty):
    polls.election = dataclasses.replace(polls.election, min_ballots=2)
    polls.give(1, polls.copy(faulty), polls.ballot(1))
    polls.give(3, polls.ballot(4))
    with pytest.raises(UsageError, match="ballots of 1 voter,"):
        polls.close(3)
    assert len(weed(polls.election, polls.close()).cast) == 2


def test_with_the_threshold_1_one_trustee_cannot_endorse_a_list(polls):
    polls.election = dataclasses.replace(polls.election, threshold=1)
    polls.give(1, ballot := polls.ballot(0))

    def claim(desk):
        if desk.server == 3:
            body = closing._body(desk.event, ())
            desk._agreed = body + b"\3" + wire.sign(desk._identity.private_key, body)

    with pytest.raises(CheatingDetected, match="not signed by enough"):
        polls.close(cheat=claim)
    assert polls.close(3) == [ballot]


@pytest.fixture
def forwarded(monkeypatch):
    """The ballots that trustee 1 is sent, one to a round."""
    seen = []

    def note(desk, envelopes):
        seen.extend(envelopes if desk.server == 1 else ())
        return [None] * len(envelopes)

    monkeypatch.setattr(union, "FORWARD_BYTES", 1)
    monkeypatch.setattr(BallotDesk, "_check_forwarded", note)
    return seen


def test_a_flood_is_stopped_before_it_is_all_in_memory(polls, forwarded, monkeypatch):
    monkeypatch.setattr(closing, "MOST_EACH", 2)
    polls.give(3, *(polls.ballot(0, counter) for counter in range(1, 9)))
    with pytest.raises(CheatingDetected) as caught:
        polls.close(2)
    assert (caught.value.culprits, len(forwarded)) == ((3,), 3)


def test_who_brings_more_than_the_fixed_list_is_named_and_not_heard(polls, forwarded):
    polls.give(2, polls.ballot(0))
    polls.close(1)
    more = Envelope.parse(polls.ballot(1))
    with pytest.raises(CheatingDetected, match="not the list") as caught:
        polls.close(cheat=lambda desk: desk.server == 3 and desk._adopted.append(more))
    assert (caught.value.culprits, forwarded) == ((3,), [])
