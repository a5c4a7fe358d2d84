"""One server of an auction: alone while bids come in, and with its peers after the deadline."""

from pathlib import Path

from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.rules import decide
from selftrust.apps.auction.server_result import CERTIFICATE, RESULT, decode_result, encode_result
from selftrust.apps.auction.terms import Outcome
from selftrust.apps.deployment.keeping import keep, kept
from selftrust.apps.deployment.server import Station
from selftrust.clients import Desk, Limits
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.net import Identity
from selftrust.net.documents import located
from selftrust.options import Options
from selftrust.protocols.store.place import StorePlace
from selftrust.runtime import Runtime

_RESULT_FILE = "result.json"
_CERTIFICATE_FILE = "certificate.bin"


class Server(Station[Desk]):
    """In a `with` block it answers bidders. All its state is in `store`, so it may be killed."""

    def __init__(
        self,
        definition: Definition,
        identity: Identity,
        store: Path,
        listen: str | None = None,
        limits: Limits | None = None,
        material: StorePlace | None = None,
    ) -> None:
        self._definition, self._store = definition, store
        seat = Seat(identity, definition.roster, store=material)
        super().__init__(seat, definition.addresses, definition.deadline, listen, limits)
        self.certificate: bytes | None = None
        self.outcome: Outcome | None = None
        """Both are there once this server has decided, also after a restart."""

    def _open_desk(self) -> Desk:
        return Desk(self._definition.event, self._seat.identity, self._store)

    def decide(self, options: Options, observer: Observer) -> None:
        """Agree with the peers on the list of bids, compute the outcome, and publish both."""
        self._meet(self._main, f"auction {self._definition.fingerprint}", options, observer)

    async def _main(self, rt: Runtime) -> None:
        definition = self._definition
        # The released desk goes on turning latecomers away, and repeating receipts.
        self.desk.release()
        inbox = rt.inbox(definition.event, store=self._store)
        await inbox.close()
        keep(self._store / _CERTIFICATE_FILE, inbox.certificate)
        self._publish()
        outcome = await decide(rt, definition.terms, inbox.names, inbox.bits)
        keep(self._store / _RESULT_FILE, encode_result(definition, outcome))
        self._publish()

    def _publish(self) -> None:
        event = self._definition.event
        self.certificate = kept(self._store / _CERTIFICATE_FILE)
        if self.certificate is not None:
            self.site.publish(event, CERTIFICATE, self.certificate)
        if (result := kept(self._store / _RESULT_FILE)) is not None:
            with located(self._store / _RESULT_FILE):
                self.outcome = decode_result(self._definition, result)
            self.site.publish(event, RESULT, result)
