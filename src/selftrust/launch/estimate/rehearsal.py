"""A run of all parties in memory, with `insecure` material, watched at the first party."""

import dataclasses
import sys
import time
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from twisted.python.failure import Failure

from selftrust.launch.assemble import Main
from selftrust.launch.faults import is_machinery
from selftrust.launch.simulation import Simulation
from selftrust.options import Options
from selftrust.runtime import Runtime, Stats
from selftrust.runtime.graph import Node, Operation
from selftrust.runtime.material import Needs
from selftrust.runtime.names import Name
from selftrust.runtime.party import Party

Line = tuple[str, int]
"""A file, and a line's number in it."""


@dataclass(frozen=True)
class Request:
    """One flush's call on the source."""

    runtime: Name
    """Tells the main runtime and its forks apart."""
    short: Needs
    triples: int
    """To be made, those for the bits included."""
    foreseen: bool


@dataclass
class Rehearsal:
    requests: list[Request] = field(default_factory=list)
    lines: Counter[Line] = field(default_factory=Counter)
    """The triples that each line's operations have used."""
    stats: dict[int, Stats] = field(default_factory=dict)
    online_seconds: float = 0.0
    """A party's mean CPU time, with that of the program's own code."""

    @property
    def material(self) -> Needs:
        """All that the program has made for it."""
        total = sum((request.short for request in self.requests), Needs())
        made = sum(request.triples for request in self.requests)
        return dataclasses.replace(total, triples=made - total.bits)

    @property
    def to_store(self) -> Needs:
        """What a store must hold for the program to make nothing itself.

        Triples that the program reserves stay triples here, even if they end up as bits.
        """
        made, triples = self.material, sum(request.short.triples for request in self.requests)
        return dataclasses.replace(made, triples=triples, bits=made.triples + made.bits - triples)


class _Watcher:
    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal = rehearsal
        self._pending: dict[Name, deque[tuple[Node, Line, int]]] = {}

    def recorded(self, party: Party, node: Node) -> None:
        if isinstance(node.action, Operation):
            needs = node.action.needs(party, node.size)
            pending = self._pending.setdefault(party.name, deque())
            while pending and pending[0][0].number >= 0:  # So as not to keep their values alive.
                self._book(*pending.popleft())
            if triples := needs.triples + needs.bits:
                pending.append((node, _users_line(), triples))

    def supplied(self, party: Party, short: Needs, triples: int, foreseen: bool) -> None:
        self._rehearsal.requests.append(Request(party.name, short, triples, foreseen))

    def finish(self) -> None:
        for pending in self._pending.values():
            for entry in pending:
                self._book(*entry)

    def _book(self, node: Node, line: Line, triples: int) -> None:
        if node.number >= 0:  # Work that nothing awaited has not run.
            self._rehearsal.lines[line] += triples


def _users_line() -> Line:
    """The innermost line on the stack that is neither selftrust's nor a library's.

    A coroutine of selftrust's own under `gather` has none, and stands for itself.
    """
    frame: FrameType | None = sys._getframe(2)
    own = ("", 0)
    while frame is not None:
        code = frame.f_code
        if not is_machinery(code.co_filename) and not _is_library(frame):
            return code.co_filename, frame.f_lineno
        if frame.f_globals.get("__name__", "").startswith("selftrust.apps"):
            own = code.co_filename, frame.f_lineno
        if frame.f_globals.get("__name__", "").startswith("asyncio."):
            break
        frame = frame.f_back
    return own


def _is_library(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package == "numpy" or package in sys.stdlib_module_names


async def rehearse(
    mains: Mapping[int, Main[Any]], args: Mapping[int, Sequence[str]], options: Options
) -> Rehearsal:
    """Run the programs, by party. If any fails, this raises the first cause."""
    rehearsal = Rehearsal()
    watcher = _Watcher(rehearsal)
    simulation = Simulation(len(mains), dataclasses.replace(options, preprocessing="insecure"))

    async def watched(rt: Runtime) -> Any:
        rehearsal.stats[rt.id] = rt.stats
        if rt.id == rt.players[0]:
            rt._session.watcher = watcher
        rt.stats.preprocessing.watch(dealing)
        return await mains[rt.id](rt)

    def dealing(started: bool) -> None:
        rehearsal.online_seconds += time.process_time() * (1 if started else -1)

    start = time.process_time()
    outcomes = await simulation.run(dict.fromkeys(mains, watched), args)
    if any(isinstance(outcome, Failure) for outcome in outcomes.values()):
        raise simulation.first_cause(outcomes)
    rehearsal.online_seconds += time.process_time() - start
    rehearsal.online_seconds /= len(outcomes)
    watcher.finish()
    return rehearsal
