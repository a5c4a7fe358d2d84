"""Runs recorded work: every operation as early as it can, and all that run in shared rounds."""

import hashlib
import math
import struct
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from selftrust.broadcast.rounds import Bookmark
from selftrust.groups import Scalars
from selftrust.runtime.graph import Cut, Node, Operation
from selftrust.runtime.material import Needs, Source, Stock, Supply
from selftrust.runtime.operations import Refresh
from selftrust.runtime.party import Party
from selftrust.runtime.session import Session
from selftrust.runtime.sharing import Sharing
from selftrust.runtime.spare import FEW_VALUES, Spare

MAX_DEPTH = 256
"""A sharing from an earlier flush with a longer history is refreshed before it is used again.
Otherwise a running total would make each barrier dearer than the last."""
_INLINE_VALUES = 4000
"""Local work beyond this leaves the engine's thread, which has to keep answering the peers."""


class Note(NamedTuple):
    """All that lasts of an executor between flushes."""

    bookmark: Bookmark | None
    numbered: int
    source: Source
    supply: Supply | None
    material: Stock | Spare | None


class Executor:
    """The engine's side of one runtime."""

    def __init__(self, session: Session, party: Party) -> None:
        self._session = session
        self._party = party
        self._source = session.make_source()
        self._supply = None if session.make_supply is None else session.make_supply()
        self._numbered = 0
        self._stock_stays = False
        """A program that has come back for spare material once must not pay for that each time."""

    def note(self) -> Note | None:
        """On the host, between flushes. None if an opening has yet to be verified."""
        party = self._party
        if not party.opener.settled:
            return None
        material: Stock | Spare | None = None
        if count := party.stock.value_count:
            stays = self._stock_stays or count > FEW_VALUES
            material = party.stock if stays else Spare.take(self._session, party.stock)
        return Note(party.rounds.bookmark(), self._numbered, self._source, self._supply, material)

    def resume(self, note: Note) -> None:
        """On the host, before the first flush."""
        bookmark, self._numbered, self._source, self._supply, material = note
        self._party.rounds.resume(bookmark)
        self._stock_stays = material is not None
        if isinstance(material, Spare):
            material.put_back(self._session, self._party.stock)
        elif material is not None:
            self._party.stock = material

    async def flush(self, nodes: Sequence[Node], reserve: Needs, settle: bool) -> None:
        """Give every node its value, and leave at least `reserve` in stock.

        With `settle`, end with every opening verified and every party heard from.
        """
        party = self._party
        request = (reserve, settle)
        with party.phase(party.stats.online):
            party.rounds.topic, needs, stale, dataflow = await party.compute(
                lambda: (
                    self._number(nodes, request),
                    *self._survey(nodes),
                    _Dataflow(party, nodes),
                ),
                len(nodes),
            )
        await self._replenish(needs, reserve)
        try:
            if stale:
                with party.phase(party.stats.online):
                    await party.rounds.run(_run_merged(party, Refresh(), stale, [stale]))
            await dataflow.run()
            if settle:
                with party.phase(party.stats.online):
                    await party.rounds.run(self._settle())
        finally:
            party.rounds.tasks.abandon()

    def _number(self, nodes: Sequence[Node], request: tuple[Needs, bool]) -> bytes:
        """Number the nodes, and hash all that is public about them.

        The hash takes in the one before, since a flush that needs no round is never compared.
        """
        for number, node in enumerate(nodes, self._numbered):
            node.number = number
        self._numbered += len(nodes)
        # Nodes are many and kinds of step few, so a node names its kind by a number.
        kinds: dict[Operation | bytes, int] = {}
        numbers = [len(nodes)]
        for node in nodes:
            kind = node.token if callable(node.action) else node.action
            numbers += kinds.setdefault(kind, len(kinds)), node.size, len(node.operands)
            for operand in node.operands:
                numbers.append(operand.number)
        digest = hashlib.sha256(struct.pack(f"<{len(numbers)}q", *numbers))
        for item in (self._party.rounds.topic, request, *kinds):
            text = item if isinstance(item, bytes) else repr(item).encode()
            digest.update(b"%d %b" % (len(text), text))
        return digest.digest()

    def _survey(self, nodes: Sequence[Node]) -> tuple[Needs, list[Node]]:
        """The material that the nodes need, and their operands that are due for a refresh."""
        sizes: defaultdict[Operation, int] = defaultdict(int)
        stale: dict[Node, None] = {}
        for node in nodes:
            if not callable(node.action):
                sizes[node.action] += node.size
            for operand in node.operands:
                whole = operand.whole
                if isinstance(whole, Sharing) and whole.wire.depth > MAX_DEPTH and operand.size:
                    stale[operand] = None
        if stale:
            sizes[Refresh()] += sum(node.size for node in stale)
        needs = [operation.needs(self._party, size) for operation, size in sizes.items()]
        return sum(needs, Needs()), list(stale)

    async def _replenish(self, needs: Needs, reserve: Needs) -> None:
        party, foreseen = self._party, bool(reserve)
        if self._supply is not None and (needs or reserve):
            with party.phase(party.stats.preprocessing):
                reserve = await party.rounds.run(self._supply.draw(party, needs, reserve))
        needs += reserve
        if short := party.stock.shortfall(needs):
            made = party.stats.preprocessing.triples
            with party.phase(party.stats.preprocessing):
                await party.rounds.run(self._source.replenish(party, needs, foreseen=foreseen))
            if (watcher := self._session.watcher) is not None:
                watcher.supplied(party, short, party.stats.preprocessing.triples - made, foreseen)

    async def _settle(self) -> None:
        await self._party.opener.barrier()
        await self._party.rounds.sync()


class _Dataflow:
    """One pass over a flush's nodes. Its order follows from the graph alone."""

    def __init__(self, party: Party, nodes: Sequence[Node]) -> None:
        self._party = party
        self._missing: dict[Node, int] = {}
        self._dependents: defaultdict[Node, list[Node]] = defaultdict(list)
        self._ready: deque[Node] = deque()
        self._preprocessing = 0
        for node in nodes:
            missing = 0
            for operand in node.operands:
                if operand.whole is None:
                    self._dependents[operand].append(node)
                    missing += 1
            if missing:
                self._missing[node] = missing
            else:
                self._ready.append(node)

    async def run(self) -> None:
        party, tasks = self._party, self._party.rounds.tasks
        online, preprocessing = party.stats.online, party.stats.preprocessing
        with party.phase(online) as phase:
            while True:
                if self._ready:
                    phase.change(online)
                    await self._start_ready()
                phase.change(preprocessing if self._preprocessing else online)
                posts = await tasks.advance()
                if self._ready:
                    continue
                if not posts:
                    return
                await party.rounds.exchange(posts)

    async def _start_ready(self) -> None:
        """Evaluate the local nodes that are ready, and start the others, merged by operation."""
        merged: defaultdict[Operation, list[Node]] = defaultdict(list)
        self._evaluate(merged, budget=_INLINE_VALUES)
        if self._ready:
            await self._party.compute(lambda: self._evaluate(merged, budget=math.inf))
        for operation, nodes in merged.items():
            self._preprocessing += operation.preprocesses
            self._party.rounds.tasks.start(self._run(operation, nodes))

    def _evaluate(self, merged: defaultdict[Operation, list[Node]], budget: float) -> None:
        """Work off the ready nodes, which grow as local ones finish, for `budget` values."""
        ready = self._ready
        while ready and (budget := budget - 1 - ready[0].size) > 0:
            node = ready.popleft()
            action = node.action
            if not callable(action):
                merged[action].append(node)
                continue
            if isinstance(action, Cut):
                [operand] = node.operands
                node.place(operand.whole, operand.start + action.start)
            else:
                node.value = action(*[operand.value for operand in node.operands])
            self._finished([node])

    async def _run(self, operation: Operation, nodes: list[Node]) -> None:
        if len(nodes) == 1:
            [node] = nodes
            operands = [operand.value for operand in node.operands]
            node.value = await operation.run(self._party, node.size, *operands)
        else:
            columns = [[node.operands[k] for node in nodes] for k in range(len(nodes[0].operands))]
            await _run_merged(self._party, operation, nodes, columns)
        self._preprocessing -= operation.preprocesses
        self._finished(nodes)

    def _finished(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            node.operands = ()  # So that a result does not keep its whole computation alive.
            for dependent in self._dependents.pop(node, ()):
                self._missing[dependent] -= 1
                if not self._missing[dependent]:
                    self._ready.append(dependent)


async def _run_merged(
    party: Party, operation: Operation, nodes: Sequence[Node], columns: Sequence[Sequence[Node]]
) -> None:
    """Run `operation` once on the joined operands, and give each node its piece of the result."""
    operands = await party.compute(lambda: [_join(party, column) for column in columns], len(nodes))
    result = await operation.run(party, sum(node.size for node in nodes), *operands)
    start = 0
    for node in nodes:
        node.place(result, start)
        start += node.size


def _join(party: Party, column: Sequence[Node]) -> Sharing | Scalars:
    """The values end to end. Neighbours in one vector are cut out of it together."""
    firsts: list[Node] = []
    stops: list[int] = []
    for node in column:
        if firsts and node.whole is firsts[-1].whole and node.start == stops[-1]:
            stops[-1] += node.size
        else:
            firsts.append(node)
            stops.append(node.start + node.size)
    runs: list[Any] = [
        first.value if stop == first.start + first.size else first.whole[first.start : stop]
        for first, stop in zip(firsts, stops, strict=True)
    ]
    if isinstance(runs[0], Sharing):
        return Sharing.concatenate(runs)
    return party.group.concatenate_scalars(runs)
