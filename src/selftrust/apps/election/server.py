"""One trustee of an election: alone while ballots come in, and with its peers for the count."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from selftrust.apps.deployment.keeping import kept
from selftrust.apps.deployment.server import Station
from selftrust.apps.election.announcement import (
    CAST,
    FATES,
    RESULT,
    SIGNED,
    Announcement,
    encode_fates,
)
from selftrust.apps.election.ballots import tracking_code
from selftrust.apps.election.closing import close_polls
from selftrust.apps.election.counting import count_election
from selftrust.apps.election.definition import Election
from selftrust.apps.election.desk import BallotDesk
from selftrust.apps.election.outcome import Result
from selftrust.apps.election.record import ElectionRecord
from selftrust.apps.election.record.folder import check_free, holds_record
from selftrust.apps.election.record.layout import SIGNATURES
from selftrust.apps.election.verifier import verify_election
from selftrust.apps.election.weeding import REPLAYED, Box
from selftrust.apps.mix.working import working_in
from selftrust.clients import Limits
from selftrust.errors import UsageError, VerificationError
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.options import Options
from selftrust.protocols.mixnet import KeyShare
from selftrust.protocols.mixnet.publishing import holds, taking_turn
from selftrust.protocols.mixnet.resuming.workspace import Workspace
from selftrust.runtime import Runtime


class Trustee(Station[BallotDesk]):
    """Its state is in `store` until the count, and then in the record at `out`."""

    def __init__(
        self,
        election: Election,
        seat: Seat,
        share: KeyShare,
        store: Path,
        out: Path,
        listen: str | None = None,
        limits: Limits | None = None,
    ) -> None:
        assert election.closes is not None
        super().__init__(seat, election.addresses, election.closes, listen, limits)
        self._election, self._share, self._store, self._out = election, share, store, out
        self._fates: dict[str, dict[str, str]] = {}
        self.announcement: Announcement | None = None
        """It is there once the record is, also after a restart."""

    def prepare(self, options: Options, progress: Callable[[str, float], object]) -> None:
        """Take up an earlier record, or else find now what would keep the count from working."""
        if holds_record(self._out):
            self._take_up(progress)
            return
        check_free(self._out)
        if self._store.resolve().is_relative_to(self._out.resolve()):
            raise UsageError(f"the store would be inside {self._out}; give another --out")
        self.check_peer_port(options)
        self.check_material(options)
        self._share.reserve(self._election.digest)

    def count(self, options: Options, observer: Observer) -> None:
        """Agree with the peers on the ballots, count them, write the record, and publish."""
        program = f"election {self._election.fingerprint}"
        # Not in `out`: a folder that does not exist yet gets its record in one step.
        with working_in(self._store, self._share.party) as workspace:
            record = self._meet(partial(self._main, workspace), program, options, observer)
            self._save(record)
            workspace.remove()
        self._conclude(record.box, record.result, record.signatures.on_box)
        self._publish()

    async def _main(self, workspace: Workspace, rt: Runtime) -> ElectionRecord:
        ballots, identity = await close_polls(rt, self.desk), self._seat.identity
        progress = rt._session.progress
        return await count_election(
            rt, self._election, identity, self._share, ballots, progress, workspace=workspace
        )

    def _save(self, record: ElectionRecord) -> None:
        """Trustees on one machine may all be told to write to the same place."""
        # A folder that does not exist has no lock, and needs none: it appears in one step.
        with taking_turn(self._out):
            try:
                record.save(self._out)
            except UsageError:
                # This file comes last and covers the rest, whose bytes may differ between trustees.
                if not holds(self._out / SIGNATURES, record.signatures.to_bytes()):
                    raise

    def _take_up(self, progress: Callable[[str, float], object]) -> None:
        expect = self._election.fingerprint
        try:
            found = verify_election(
                self._out, expect=expect, allow_weak=True, progress=progress, in_memory=False
            )
        except VerificationError as error:
            raise UsageError(
                f"{self._out} holds no sound record of this election; give another --out\n{error}"
            ) from None
        self._conclude(found.box, found.result, found.signers)
        with working_in(self._store, self._share.party) as workspace:
            if workspace.path.exists():  # It was killed just after writing the record.
                workspace.open()
                workspace.remove()

    def _conclude(self, box: Box, result: Result, trustees: Iterable[int]) -> None:
        # A replayed ballot has the code of its original, whose fate is the one that matters.
        for each in box.rejected:
            if each.voter is not None and each.reason != REPLAYED:
                self._fates.setdefault(each.voter, {})[tracking_code(each.data)] = each.reason
        for envelope in box.cast:
            self._fates.setdefault(envelope.name, {})[tracking_code(envelope.data)] = CAST
        self.announcement = Announcement.of(self._election, trustees, result)

    def _open_desk(self) -> BallotDesk:
        return BallotDesk(self._election, self._seat.identity, self._store)

    def _publish(self) -> None:
        if self.announcement is None:
            return
        self.desk.close()
        if (signatures := kept(self._out / SIGNATURES)) is not None:
            self.site.publish(self._election, SIGNED, signatures)
        # The result comes last: whoever has it knows that a voter without a document has no ballot.
        for name, fates in self._fates.items():
            self.site.publish(self._election, FATES, encode_fates(fates), name)
        self.site.publish(self._election, RESULT, self.announcement.to_bytes())
