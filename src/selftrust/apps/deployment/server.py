"""One server of a deployment: alone while submissions come in, and with its peers afterwards."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import Any, Generic, Self, TypeVar

from selftrust.clients import Limits, Site
from selftrust.launch.assemble import Main
from selftrust.launch.hosts import AsyncioHost, new_loop
from selftrust.launch.member import Member
from selftrust.launch.observer import Observer
from selftrust.launch.seats import Seat
from selftrust.launch.storage import Storage
from selftrust.net import Address
from selftrust.net.listening import open_listener
from selftrust.options import Options
from selftrust.protocols.clients.intake import Intake

D = TypeVar("D", bound=Intake[Any, Any])
T = TypeVar("T")

_GLANCE = 0.25
"""A sleep does not follow the system's clock when that is set, so it is read this often."""


class Station(ABC, Generic[D]):
    """In a `with` block it answers clients. All its state is on the disk, so it may be killed."""

    def __init__(
        self,
        seat: Seat,
        addresses: Sequence[Address],
        deadline: datetime,
        listen: str | None,
        limits: Limits | None,
    ) -> None:
        self._seat, self._deadline = seat, deadline.timestamp()
        self._port = addresses[seat.number - 1].port
        self._listen, self._limits = listen, limits

    @abstractmethod
    def _open_desk(self) -> D: ...

    @abstractmethod
    def _publish(self) -> None:
        """Put on the site whatever has been decided so far."""

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.desk = self._open_desk()
            stack.callback(self.desk.release)
            if time.time() >= self._deadline:
                self.desk.close()
            listener = open_listener(self._listen, self._port, "--listen-https")
            self.site = stack.enter_context(Site(self._seat.identity, listener, self._limits))
            self.site.add(self.desk)
            self._publish()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def check_peer_port(self, options: Options) -> None:
        """A mistake in `--listen` should show now, and not at the deadline."""
        port = self._seat.roster.card(self._seat.number).address.port
        open_listener(options.listen, port).close()

    def check_material(self, options: Options) -> None:
        """So should a store for other settings. It stays free to be filled until the deadline."""
        Storage(self._seat, options).check()

    def wait_for_deadline(self) -> None:
        """Return at the deadline, with the desk closed for good."""
        while not self.desk.closed and (left := self._deadline - time.time()) > 0:
            time.sleep(min(left, _GLANCE))
        self.desk.close()

    def _meet(self, main: Main[T], program: str, options: Options, observer: Observer) -> T:
        """Run `main` in a session with the peers."""

        async def take_part() -> T:
            host = AsyncioHost(asyncio.get_running_loop())
            return await Member(self._seat, host, options, observer).run(main, program, ())

        with asyncio.Runner(loop_factory=new_loop) as runner:
            return runner.run(take_part())
