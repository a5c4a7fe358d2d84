"""The verifier weeds a record's ballots again, and demands the same two lists.

Tasks judge each ballot by itself. A good one is cast, unless its voter has another or it shares an
α. So of most ballots only a few bytes are kept, and the few that have rivals are read again and
settled by the trustees' own rule.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from selftrust.apps.election.ballots import payload_size, row_format
from selftrust.apps.election.definition import Election
from selftrust.apps.election.record.ballots import Line, cast_line, rejected_line
from selftrust.apps.election.record.layout import CAST, REJECTED
from selftrust.apps.election.record.text import digest_of
from selftrust.apps.election.verifier.files import EXPANSION, RecordFiles, require_room
from selftrust.apps.election.verifier.lists import CastBallots, CheckedBox, Listing
from selftrust.apps.election.verifier.task import TAIL_SIZE, UNREADABLE, Findings, tasks_for
from selftrust.apps.election.weeding import Box, Rejected, box_digest, settle
from selftrust.errors import UsageError, VerificationError
from selftrust.protocols.clients.envelope import OVERHEAD, Envelope
from selftrust.tasks import Workers, unreadable_result
from selftrust.wording import counted

_LARGEST_REJECTED = 1 << 34
_REJECTED_COST = 600
"""The least memory for a rejected ballot, besides its bytes. All are held, to be put in order."""
_TASK = "checking the ballots"


class CastRows(NamedTuple):
    """What ties some consecutive cast ballots to the mix."""

    ballots: int
    summary: bytes


@dataclass(frozen=True, slots=True)
class _Fault:
    """Why a ballot is bad by itself."""

    voter: str | None
    reason: str


class _Survey:
    """What the tasks have found. An index counts the cast lines and then the rejected ones."""

    def __init__(self, election: Election) -> None:
        self._roll, self.width = election.roll, row_format(election).width
        self._places = {name: place for place, name in enumerate(election.roll)}
        self.lines = 0
        self.good, self.places = array("q"), array("i")
        """The index of each good ballot, and its voter's place on the roll."""
        self._tails = bytearray()
        self.faults: dict[int, _Fault] = {}
        self.first_wrong: int | None = None
        """The first cast line that is wrong by itself. No later one could be the one reported."""
        self.digests, self.rows = bytearray(), list[CastRows]()
        """Of the cast ballots, if none is wrong."""

    def add(self, name: str, found: Findings) -> None:
        tails, size, proved = bytes.fromhex(found.tails), TAIL_SIZE * self.width, 0
        for at, (reason, sender) in enumerate(zip(found.reasons, found.senders, strict=True)):
            index = self.lines + at
            proved += reason is None
            if sender is not None and self._roll.get(sender[0]) != bytes.fromhex(sender[1]):
                reason, sender = "stranger", None
            if reason is None:
                assert sender is not None
                self.good.append(index)
                self.places.append(self._places[sender[0]])
                self._tails += tails[(proved - 1) * size : proved * size]
            if name == CAST and self.first_wrong is None and (reason or at == found.misstated):
                self.first_wrong = index
            if reason and (name == REJECTED or index == self.first_wrong):
                voter = None if sender is None or reason == "signature" else sender[0]
                self.faults[index] = _Fault(voter, reason)
        self.lines += len(found.reasons)
        if name == CAST and found.reasons:
            self.digests += bytes.fromhex(found.digests)
            self.rows.append(CastRows(len(found.reasons), bytes.fromhex(found.rows)))

    def rivals(self) -> list[int]:
        """The good ballots whose fate may depend on another, or on an α that comes twice."""
        tails = np.frombuffer(self._tails, np.uint64).reshape(-1, self.width)
        same_voter = _repeated(np.asarray(self.places))
        rivals: list[int] = np.asarray(self.good)[same_voter | _repeated(tails).any(1)].tolist()
        return rivals


def check_box(
    files: RecordFiles,
    election: Election,
    progress: Callable[[str, float], object],
    workers: Workers,
    in_memory: bool,
) -> tuple[Box, list[CastRows]]:
    survey = _Survey(election)
    cast, rejected = _judge_lists(files, election, survey, progress, workers)
    held = {*survey.rivals(), *range(len(cast), survey.lines)}
    if survey.first_wrong is not None:
        held.add(survey.first_wrong)
    listed = {i: cast[i] if i < len(cast) else rejected[i - len(cast)] for i in sorted(held)}

    kept, left_out = _settle(election, listed, survey.faults)
    due = list(map(rejected_line, left_out))
    _check_fates(listed, len(cast), [*map(cast_line, kept), *due])
    _check_order(CAST, (places := survey.places[: len(cast)]), np.sort(places))
    _check_order(REJECTED, (listed[i] for i in range(len(cast), survey.lines)), due)
    if len(cast) < election.min_ballots:
        raise VerificationError(
            f"{CAST}: it has {counted(len(cast), 'ballot')}, but the election is not to be "
            f"counted with fewer than {election.min_ballots:,}"
        )
    ballots = list(CastBallots(cast)) if in_memory else CastBallots(cast)
    digest = box_digest(election, bytes(survey.digests), left_out)
    return CheckedBox(election, ballots, left_out, digest), survey.rows


def _judge_lists(
    files: RecordFiles,
    election: Election,
    survey: _Survey,
    progress: Callable[[str, float], object],
    workers: Workers,
) -> list[Listing]:
    longest_line = 2 * (OVERHEAD + payload_size(election)) + 1024
    limits = {CAST: len(election.roll) * longest_line, REJECTED: _LARGEST_REJECTED}
    listings, done, total = list[Listing](), 0, sum(map(files.size, limits))
    for name, most in limits.items():
        listings.append(listing := Listing(name, files.long_text(name, most)))
        longest = max(part.stop - part.start for part in listing.parts)
        held = len(listing.data) if name == REJECTED else 0
        require_room(name, held + EXPANSION * longest)
        results = workers.run(tasks_for(election, files.folder.root, name, listing.parts))
        for part, result in zip(listing.parts, results, strict=True):
            found = None if result == UNREADABLE else Findings.parse(result, survey.width)
            if found is None or found.source != digest_of(listing.data, part):
                listing.parse_next()
                raise UsageError(
                    f"{name} has been replaced meanwhile, or a worker has another file there; "
                    "every worker needs the same files at the same absolute path"
                )
            if len(found.reasons) != listing.count_next():
                raise unreadable_result()
            survey.add(name, found)
            require_room(name, held + _REJECTED_COST * len(survey.faults))
            done += part.stop - part.start
            progress(_TASK, done / max(total, done, 1))
    return listings


def _settle(
    election: Election, listed: dict[int, Line], faults: dict[int, _Fault]
) -> tuple[list[Envelope], list[Rejected]]:
    rejected = [Rejected(listed[i].ballot, each.voter, each.reason) for i, each in faults.items()]
    good = sorted(line.ballot for index, line in listed.items() if index not in faults)
    proved = [Envelope.parse(data, any_name=True) for data in good]
    return [proved[row] for row in settle(election, proved, rejected)], rejected


def _check_fates(listed: dict[int, Line], cast: int, due: list[Line]) -> None:
    """Both hold the same ballots. A wrong fate says more than the shift of lines that it causes."""
    unclaimed: dict[bytes, list[Line]] = {}
    for line in due:
        unclaimed.setdefault(line.ballot, []).append(line)
    taken: Counter[bytes] = Counter()
    for index, line in listed.items():
        right = unclaimed[line.ballot][taken[line.ballot]]
        taken[line.ballot] += 1
        name, number = (CAST, index + 1) if index < cast else (REJECTED, index - cast + 1)
        if name == REJECTED and right.reason is None:
            problem = f"the ballot of {right.voter} is good, and must be cast"
        elif line.reason != right.reason:
            problem = f"this ballot must be rejected with the reason {right.reason}"
        elif line.voter != right.voter:
            problem = f"the voter of this ballot is {right.voter or 'not known'}"
        elif line.code != right.code:
            problem = f"the tracking code of this ballot is {right.code}"
        else:
            continue
        raise VerificationError(f"{name}: line {number:,}: {problem}")


def _check_order(name: str, listed: Iterable[object], due: Iterable[object]) -> None:
    for number, (line, right) in enumerate(zip(listed, due, strict=True), 1):
        if line != right:
            raise VerificationError(f"{name}: line {number:,} is out of order")


def _repeated(values: np.ndarray) -> np.ndarray:
    """For each value, whether it comes more than once."""
    ordered = np.sort(values, axis=None)
    return np.isin(values, ordered[1:][ordered[1:] == ordered[:-1]])
