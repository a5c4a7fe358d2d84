"""What a protocol function works with."""

import math
from collections.abc import Callable, Sequence
from typing import Self, TypeVar

from selftrust.broadcast import Rounds
from selftrust.groups import Scalars
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Stock, Triple
from selftrust.runtime.opener import Opener
from selftrust.runtime.session import Session
from selftrust.runtime.sharing import Holder, Sharing
from selftrust.runtime.stats import PhaseStats

T = TypeVar("T")

_FEW_ITEMS = 1000


class Party:
    """This party within one runtime: its rounds, its openings and its material.

    It lives on the engine. Each fork has its own.
    """

    def __init__(self, session: Session, name: Sequence[str]) -> None:
        self.name = tuple(name)
        self.options, self.stats, self.progress = session.options, session.stats, session.progress
        self.scheme, self.group = session.scheme, session.scheme.group
        self.rounds = Rounds(session.mesh, session.run_id, name, self._count_round)
        self.me, self.members, self.peers = self.rounds.me, self.rounds.members, self.rounds.peers
        self.holder = Holder(self.group, leads=self.me == self.members[0])
        self.opener = Opener(self.rounds, self.scheme, self.compute, self.options.checks == "eager")
        self.stock = Stock(self.scheme, session.shelf)
        self._session = session
        self._phase = self.stats.online

    async def compute(self, work: Callable[[], T], items: float = math.inf) -> T:
        """Run a long call off the engine's thread. Raises if the session has failed meanwhile.

        A call on few `items`, of some microseconds each, is not worth the change of thread.
        """
        return work() if items < _FEW_ITEMS else await self._session.compute(work)

    async def tidy_after_batch(self) -> None:
        """Return the batch's working memory to the system."""
        await self.compute(self._session.heap.tidy_after_batch)

    def lane(self, name: Sequence[str]) -> "Party":
        """This party in rounds of their own, which run beside these and make material."""
        lane = Party(self._session, ["lane", *name])
        lane._phase = self.stats.preprocessing
        return lane

    def abort(self, error: BaseException) -> None:
        """Fail the session, and with it all that waits for a peer or a computation."""
        self._session.mesh.abort(error)

    def share(self, base: Committed) -> Sharing:
        return self.holder.share(base)

    def share_triple(self, triple: Triple[Committed]) -> Triple[Sharing]:
        return triple.map(self.holder.share)

    def shift(self, base: Committed, terms: Scalars) -> Committed:
        """`base` plus public terms, with the commitments worked out."""
        return base.shifted(self.scheme, terms, self.me, leader=self.members[0])

    def take_triples(self, count: int) -> Triple[Sharing]:
        self.stats.online.triples += count
        return self.share_triple(self.stock.take_triples(count))

    def take_bits(self, count: int) -> Sharing:
        self.stats.online.triples += count
        return self.share(self.stock.bits.take(count))

    def phase(self, phase: PhaseStats) -> "_Booking":
        """Book the time and rounds of a `with` block under `phase`."""
        return _Booking(self, phase)

    def _count_round(self, bytes_sent: int) -> None:
        self._phase._count_round(bytes_sent)


class _Booking:
    def __init__(self, party: Party, phase: PhaseStats) -> None:
        self._party = party
        self._phase = phase

    def __enter__(self) -> Self:
        self._party._phase = self._phase
        self._phase._set_running(+1)
        return self

    def __exit__(self, *_: object) -> None:
        self._phase._set_running(-1)

    def change(self, phase: PhaseStats) -> None:
        """Book the rest of the block under `phase`."""
        if phase is not self._phase:
            self.__exit__()
            self._phase = phase
            self.__enter__()
