"""A voter's record of one election: each sealed ballot and its receipts, and never the choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from selftrust.apps.deployment.client_folder import Receipts, beside_key
from selftrust.apps.deployment.keeping import keep, kept
from selftrust.apps.election.ballots import MAX_COUNTER, seal_ballot, tracking_code
from selftrust.apps.election.contest import Ranking
from selftrust.apps.election.definition import Election
from selftrust.clients import Answers, ClientKey
from selftrust.errors import InputError, UsageError
from selftrust.net.documents import located
from selftrust.protocols.clients.envelope import Envelope, unwrap


@dataclass(frozen=True)
class SealedBallot:
    envelope: Envelope
    counter: int

    @property
    def code(self) -> str:
        return tracking_code(self.envelope.data)


class Voter:
    """A ballot is on the disk before it is sent, so no counter is ever used for two."""

    def __init__(self, election: Election, key_path: Path) -> None:
        """The record is beside the key, whose file or folder `key_path` is."""
        home = beside_key(key_path, "ballots", "a voter's folder comes from election keygen")
        self._election, self.folder = election, home / election.fingerprint

    def ballots(self) -> list[SealedBallot]:
        """All that have been sealed, oldest first."""
        return [self._read(counter) for counter in self._counters()]

    def latest(self) -> SealedBallot | None:
        return next(map(self._read, reversed(self._counters())), None)

    def seal(
        self, key: ClientKey, marks: Sequence[Ranking], counter: int | None = None
    ) -> SealedBallot:
        """A new ballot, by default with the next counter."""
        roll = self._election.roll
        if roll.get(key.name) != key.public:
            how = "has another key on" if key.name in roll else "is not on"
            raise InputError(f"{key.name} {how} this election's roll; only its keys can vote")
        last = max(self._counters(), default=0)
        if last == MAX_COUNTER:
            raise UsageError(f"{key.name} has used the last counter, {last}; that ballot is final")
        counter = last + 1 if counter is None else counter
        if not last < counter <= MAX_COUNTER:
            raise UsageError(f"--counter must be from {last + 1} to {MAX_COUNTER}")
        data = seal_ballot(self._election, key, tuple(marks), counter)
        if keep(self._file(counter), data) != data:
            raise UsageError("another command has just sealed a ballot with this key; vote again")
        return SealedBallot(Envelope.parse(data), counter)

    def send(self, ballot: SealedBallot, wait: float) -> Answers:
        """Send the ballot to every trustee, and keep the receipts."""
        return self._receipts(ballot).collect(ballot.envelope.name, self._election.addresses, wait)

    def holders(self, ballot: SealedBallot) -> list[int]:
        """The trustees whose receipts have been kept."""
        return list(self._receipts(ballot).read("run election vote without choices"))

    def _counters(self) -> list[int]:
        return [n for n in range(1, MAX_COUNTER + 1) if kept(self._file(n)) is not None]

    def _file(self, counter: int) -> Path:
        return self.folder / f"ballot-{counter}.bin"

    def _read(self, counter: int) -> SealedBallot:
        data = kept(file := self._file(counter)) or b""
        with located(file):
            return SealedBallot(unwrap(self._election, data, len(data)), counter)

    def _receipts(self, ballot: SealedBallot) -> Receipts:
        stem = self.folder / f"receipt-{ballot.counter}"
        return Receipts(self._election, ballot.envelope.data, stem)
