"""One server of an auction: alone while bids come in, and with its peers after the deadline."""

import asyncio
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from selftrust.apps.auction.definition import Definition
from selftrust.apps.auction.rules import decide
from selftrust.apps.auction.server_result import CERTIFICATE, RESULT, decode_result, encode_result
from selftrust.apps.auction.terms import Outcome
from selftrust.apps.deployment.keeping import keep, kept
from selftrust.clients import Desk, Limits, Site
from selftrust.launch.hosts import AsyncioHost, new_loop
from selftrust.launch.member import Member
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.launch.storage import Storage
from selftrust.net import Identity
from selftrust.net.documents import located
from selftrust.net.listening import open_listener
from selftrust.options import Options
from selftrust.protocols.store.place import StorePlace
from selftrust.runtime import Runtime

_RESULT_FILE = "result.json"
_CERTIFICATE_FILE = "certificate.bin"
_GLANCE = 0.25
"""A sleep does not follow the system's clock when that is set, so it is read this often."""


class Server:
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
        self._seat = Seat(identity, definition.roster, store=material)
        self._listen, self._limits = listen, limits
        self.certificate: bytes | None = None
        self.outcome: Outcome | None = None
        """Both are there once this server has decided, also after a restart."""

    def __enter__(self) -> Self:
        definition, identity = self._definition, self._seat.identity
        with ExitStack() as stack:
            self.desk = stack.enter_context(Desk(definition.event, identity, self._store))
            if definition.seconds_left() <= 0:
                self.desk.close()
            port = definition.addresses[self._seat.number - 1].port
            listener = open_listener(self._listen, port, "--listen-https")
            self.site = stack.enter_context(Site(identity, listener, self._limits))
            self.site.add(self.desk)
            self._publish()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def check_peer_port(self, options: Options) -> None:
        """A mistake in `--listen` should show now, and not at the deadline."""
        port = self._definition.roster.card(self._seat.number).address.port
        open_listener(options.listen, port).close()

    def check_material(self, options: Options) -> None:
        """So should a store for other settings. It stays free to be filled until the deadline."""
        Storage(self._seat, options).check()

    def take_bids(self) -> None:
        """Return at the deadline, with the desk closed for good."""
        while not self.desk.closed and (left := self._definition.seconds_left()) > 0:
            time.sleep(min(left, _GLANCE))
        self.desk.close()

    def decide(self, options: Options, observer: Observer) -> None:
        """Agree with the peers on the list of bids, compute the outcome, and publish both."""

        async def take_part() -> None:
            host = AsyncioHost(asyncio.get_running_loop())
            member = Member(self._seat, host, options, observer)
            await member.run(self._main, f"auction {self._definition.fingerprint}", ())

        with asyncio.Runner(loop_factory=new_loop) as runner:
            runner.run(take_part())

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
