"""A session's use of its party's store. Without a store, nothing of the database is imported."""

import contextlib
import sys
import threading
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from selftrust.commit import Pedersen
from selftrust.launch.seats import Seat
from selftrust.options import Options
from selftrust.runtime import Runtime
from selftrust.runtime.handshake import shake_hands
from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party
from selftrust.runtime.session import Session

if TYPE_CHECKING:
    from selftrust.protocols.store.store import Store


def warn(message: str) -> None:
    """Not a Python warning, which could be filtered or shown only once."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(f"Warning: {message}\n")


class Storage:
    """Whoever calls `open` must call `close`, which may come first if the party is stopped."""

    def __init__(self, seat: Seat, options: Options) -> None:
        self.store: Store | None = None
        self._seat, self._options = seat, options
        self._lock = threading.Lock()
        self._closed = False

    def is_wanted(self) -> bool:
        """Whether there is anything to open."""
        place = self._seat.store
        if place is None or self._options.preprocessing == "insecure":
            return False
        if place.chosen and not place.making and not place.exists:
            warn(f"there is no store in {place.folder}, so material is made on demand")
        return place.making or place.exists

    def check(self) -> None:
        """Refuse now what `open` would refuse, unless it is only in use."""
        if self.is_wanted():
            from selftrust.protocols.store.label import Label
            from selftrust.protocols.store.upkeep import survey

            seat = self._seat
            assert seat.store is not None
            survey(
                seat.store, Label.of(seat.identity, seat.roster, self._options), warn, strict=True
            )

    def open(self, scheme: Pedersen) -> None:
        """It blocks."""
        from selftrust.protocols.store.store import Store

        seat = self._seat
        assert seat.store is not None
        with self._lock:
            if not self._closed:
                self.store = Store(
                    seat.store, seat.identity, seat.roster, self._options, scheme, warn
                )

    def close(self, *, orderly: bool) -> None:
        """It blocks."""
        with self._lock:
            self._closed = True
            store, self.store = self.store, None
            if store is not None:
                store.close(orderly=orderly)


async def start_session(
    session: Session, settings: Mapping[str, str], store: "Store | None"
) -> None:
    """On the engine: shake hands, and let the runtimes draw on what all parties have stored."""
    has_material = store is not None and bool(store.holding.items)
    session.run_id, any_has = await shake_hands(
        session.mesh, settings, session.stats.setup, has_material
    )
    if not any_has and store is None:
        return

    from selftrust.protocols.store.comparing import compare_stores
    from selftrust.protocols.store.inventory import Inventory

    party, common = Party(session, ["store"]), Inventory()
    if any_has:
        with party.phase(session.stats.setup):
            common = await party.rounds.run(compare_stores(party, store, warn))
    if store is not None:
        from selftrust.protocols.store.drawing import Commons, StoredSupply
        from selftrust.protocols.store.making import top_up

        session.fill_store = partial(top_up, party, store, common.amounts(), session.make_source)
        if common:
            session.make_supply = partial(StoredSupply, Commons(store, common))


async def fill_store(rt: Runtime, wanted: Needs) -> None:
    """The program of `selftrust preprocess`."""
    session = rt._session
    assert session.fill_store is not None
    await session.submit(partial(session.fill_store, wanted))
