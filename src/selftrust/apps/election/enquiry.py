"""A voter's questions after the count: what is the result, and was my ballot cast?"""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from selftrust.apps.deployment.words import ASK_AGAIN, time_text
from selftrust.apps.election.announcement import (
    CAST,
    FATES,
    RESULT,
    SIGNED,
    Announcement,
    decode_fates,
)
from selftrust.apps.election.definition import Election
from selftrust.apps.election.record import layout as names
from selftrust.apps.election.record.signatures import Signatures
from selftrust.apps.election.signed_result import is_signed, sound_signatures
from selftrust.apps.election.voter import Voter
from selftrust.clients import Answers, Refused, fetch
from selftrust.clients.https.sending import describe_server, holdup, is_passing
from selftrust.errors import InputError, PeerLost, SelftrustError, VerificationError
from selftrust.net.documents import located
from selftrust.options import MIN_PARTIES

_PAUSE = 0.5


@dataclass(frozen=True)
class Heard:
    announcement: Announcement
    witnesses: list[int]
    """The trustees who gave it."""
    failures: Mapping[int, SelftrustError]
    """Of those who counted and did not answer."""
    overruled: list[int]
    """Those who gave something else than the result that was signed."""
    early_fates: Mapping[int, bytes]
    """What trustees said of the voter's ballots while others were still awaited."""


def hear_result(election: Election, wait: float, voter: Voter | None = None) -> Heard:
    """Ask until all who counted have answered, or `wait` has passed. An absentee delays nothing."""
    end = time.monotonic() + wait
    received: dict[int, bytes] = {}
    fates: dict[int, bytes] = {}
    while True:
        answers = fetch(election, RESULT, election.addresses, wait=0)
        received |= answers.received
        silent = {n: error for n, error in answers.failures.items() if n not in received}
        left = end - time.monotonic()
        more_may_come = left > 0 and any(map(is_passing, silent.values()))
        if received:
            try:
                announcement, witnesses = _settle(election, received)
            except (InputError, VerificationError):
                # A liar may have spoken before the others had their result.
                if not more_may_come:
                    raise
            else:
                awaited = {n: silent[n] for n in announcement.trustees if n in silent}
                if not awaited or left <= 0:
                    overruled = sorted(received.keys() - witnesses)
                    return Heard(announcement, witnesses, awaited, overruled, fates)
        elif not more_may_come:
            raise _no_result(election, answers)
        if voter is not None and answers.received.keys() - fates:
            # Those who have answered may have stopped serving by the end of the wait.
            name = voter.ballots()[-1].envelope.name
            told = fetch(election, FATES, election.addresses, name=name, wait=0)
            fates |= _said(told, received)
        time.sleep(min(left, _PAUSE))


def _settle(election: Election, received: Mapping[int, bytes]) -> tuple[Announcement, list[int]]:
    """The answer of all, or else the one that was signed; and the trustees who gave it."""
    if len(set(received.values())) > 1 and (signatures := _only_signatures(election)):
        signed: dict[int, Announcement] = {}
        for trustee, data in sorted(received.items()):
            with suppress(InputError):
                announcement = Announcement.from_bytes(election, data)
                if is_signed(election, announcement, signatures):
                    signed[trustee] = announcement
        if signed:
            return signed[min(signed)], list(signed)
    with located("the trustees' result"):
        return Announcement.from_bytes(election, _agreed(election, received)), sorted(received)


def _only_signatures(election: Election) -> Signatures | None:
    """None if the trustees show two signed records: which is true, only the proofs can tell."""
    shown = fetch(election, SIGNED, election.addresses, wait=0).received.values()
    sound = list(filter(None, (sound_signatures(election, data) for data in set(shown))))
    if len({(each.files.get(names.RESULT), *each.on_result) for each in sound}) != 1:
        return None
    # With the threshold 1, a liar could else overrule the others by signing its own lie.
    return sound[0] if len(sound[0].on_result) >= MIN_PARTIES else None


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
    everyone = {**heard.early_fates, **_said(answers, heard.witnesses)}
    said = {n: data for n, data in everyone.items() if n not in heard.overruled}
    if not said:
        raise answers.worst()
    with located("the trustees' list"):
        return (decode_fates(data) if (data := _agreed(election, said)) else {}), sorted(said)


def _said(fates: Answers, with_result: Collection[int]) -> dict[int, bytes]:
    # A trustee publishes these before the result, and none for a voter without a ballot.
    return {
        trustee: b""
        for trustee, error in fates.failures.items()
        if trustee in with_result and isinstance(error, Refused) and error.reason == "not-ready"
    } | dict(fates.received)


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
    advice = f"No trustee has given a result. {ASK_AGAIN}"
    return PeerLost(f"{holdup(answers)}\n{advice}", answers.failures)
