"""A voter's questions after the count: what is the result, and was my ballot cast?"""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from selftrust.apps.deployment.words import time_text
from selftrust.apps.election.announcement import CAST, FATES, RESULT, Announcement, decode_fates
from selftrust.apps.election.definition import Election
from selftrust.apps.election.voter import Voter
from selftrust.clients import Answers, Refused, fetch
from selftrust.clients.https.sending import describe_server, is_passing
from selftrust.errors import PeerLost, SelftrustError, VerificationError
from selftrust.net.documents import located

_PAUSE = 0.5


@dataclass(frozen=True)
class Heard:
    announcement: Announcement
    witnesses: list[int]
    """The trustees who gave it."""
    failures: Mapping[int, SelftrustError]
    """Of those who counted and did not answer."""


def hear_result(election: Election, wait: float) -> Heard:
    """Ask until all who counted have answered, or `wait` has passed. An absentee delays nothing."""
    end = time.monotonic() + wait
    received: dict[int, bytes] = {}
    while True:
        answers = fetch(election, RESULT, election.addresses, wait=0)
        received |= answers.received
        left = end - time.monotonic()
        if received:
            with located("the trustees' result"):
                announcement = Announcement.from_bytes(election, _agreed(election, received))
            silent = {n: answers.failures[n] for n in announcement.trustees if n not in received}
            if not silent or left <= 0:
                return Heard(announcement, sorted(received), silent)
        elif left <= 0 or not any(map(is_passing, answers.failures.values())):
            raise _no_result(election, answers)
        time.sleep(min(left, _PAUSE))


def check_ballot(election: Election, voter: Voter, heard: Heard) -> list[str]:
    """What became of the voter's ballots, in sentences.

    It raises `VerificationError` unless the last one that has a receipt, or a later one, was cast.
    """
    ballots = voter.ballots()
    name = ballots[-1].envelope.name
    fates, speakers = _fates(election, name, heard)
    for ballot in ballots:
        broken = [n for n in voter.holders(ballot) if n in heard.announcement.trustees]
        if not broken or ballot.code in fates:
            continue
        # One trustee's word is no evidence against another.
        if not (broken := [n for n in broken if n in speakers]):
            raise VerificationError(
                f"by the word of {name_trustees(election, speakers)}, the ballot {ballot.code} is "
                "not in the record; get the record, and run selftrust verify on it with --code"
            )
        raise VerificationError(
            f"the ballot {ballot.code} is not in the record, although "
            f"{name_trustees(election, broken)} gave a receipt for it and took part in the "
            f"count\nThe receipts in {voter.folder} prove it. The only excuse is a "
            "list of ballots that was fixed before that trustee came."
        )
    lines: list[str] = []
    for ballot in reversed(ballots):
        fate, subject = fates.get(ballot.code), f"ballot {ballot.counter} of {name}, {ballot.code},"
        if fate == CAST:
            return [*lines, f"The {subject} was cast."]
        if fate is not None:
            others = [code for code, each in fates.items() if each == CAST]
            instead = f"; {others[0]}, signed with the same key, was cast" if others else ""
            raise VerificationError(f"the {subject} was rejected ({fate}){instead}")
        if holders := voter.holders(ballot):
            raise VerificationError(
                f"the {subject} was not cast: it reached only {name_trustees(election, holders)}, "
                "who did not count"
            )
        lines.append(f"Warning: the {subject} has no receipt, and was not cast.")
    raise VerificationError(f"no ballot in {voter.folder} has a receipt, and none was cast")


def name_trustees(election: Election, trustees: list[int]) -> str:
    return " and ".join(describe_server(election, each) for each in trustees)


def _fates(election: Election, name: str, heard: Heard) -> tuple[dict[str, str], list[int]]:
    """By tracking code, and the trustees who say so."""
    answers = fetch(election, FATES, election.addresses, name=name, wait=0)
    # A trustee publishes these before the result, and none for a voter without a ballot.
    said = {
        trustee: b""
        for trustee, error in answers.failures.items()
        if trustee in heard.witnesses and isinstance(error, Refused) and error.reason == "not-ready"
    } | dict(answers.received)
    if not said:
        raise answers.worst()
    with located("the trustees' list"):
        return (decode_fates(data) if (data := _agreed(election, said)) else {}), sorted(said)


def _agreed(election: Election, received: Mapping[int, bytes]) -> bytes:
    speakers = {data: trustee for trustee, data in received.items()}
    if len(speakers) > 1:
        raise VerificationError(
            f"{name_trustees(election, sorted(speakers.values()))} give different answers; "
            "get the record, and run selftrust verify on it"
        )
    return next(iter(speakers))


def _no_result(election: Election, answers: Answers) -> SelftrustError:
    if not is_passing(worst := answers.worst()):
        return worst
    if election.closes is not None and time.time() < election.closes.timestamp():
        return PeerLost(f"there is no result yet: voting closes at {time_text(election.closes)}")
    return PeerLost(
        f"{worst}\nNo trustee has given a result. Try again, with a longer --wait.",
        answers.failures,
    )
