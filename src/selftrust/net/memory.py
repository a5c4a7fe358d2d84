"""Meshes joined in memory, for running all parties in one process."""

import hashlib
from collections import deque
from collections.abc import Callable, Collection
from itertools import combinations

from selftrust.net.clock import Clock
from selftrust.net.link import Link
from selftrust.net.members import session_members
from selftrust.net.mesh import Member, Mesh
from selftrust.options import check_party_count

CallSoon = Callable[[Callable[[], None]], object]


class MemoryWire:
    """One direction of a connection. Its items arrive in order, however its calls are ordered."""

    link: Link
    reverse: "MemoryWire"

    def __init__(self, call_soon: CallSoon) -> None:
        self._call_soon = call_soon
        self._items: deque[bytes | None] = deque()

    def attach(self, link: Link) -> None:
        self.link = link

    def write(self, data: bytes) -> None:
        self._post(data)

    def close(self) -> None:
        self._post(None)

    def abort(self) -> None:
        self.link.connection_lost()
        self._post(None)

    def unacknowledged(self) -> float:
        return 0.0

    def _post(self, item: bytes | None) -> None:
        self._items.append(item)
        self._call_soon(self._deliver)

    def _deliver(self) -> None:
        item = self._items.popleft()
        if item is None:
            self.reverse.link.connection_lost()
            self.link.connection_lost()
        else:
            self.reverse.link.data_received(item)


def memory_meshes(
    count: int,
    clock: Clock,
    call_soon: CallSoon,
    *,
    timeout: float,
    max_wait: float,
    without: Collection[int] = (),
) -> dict[int, Mesh]:
    """The meshes of parties 1 to `count`, less those in `without`, by number.

    Every delivery is a function passed to `call_soon`. Running these in any order models delay,
    and reordering between links.
    """
    check_party_count(count)
    members = {
        party: Member(f"party {party}", hashlib.sha256(b"party %d" % party).digest(), timeout)
        for party in session_members(count, without)
    }
    wires: dict[int, dict[int, MemoryWire]] = {party: {} for party in members}
    for one, other in combinations(members, 2):
        there = wires[one][other] = MemoryWire(call_soon)
        back = wires[other][one] = MemoryWire(call_soon)
        there.reverse, back.reverse = back, there
    return {party: Mesh(party, members, wires[party], clock, max_wait) for party in members}
