"""Runs recorded work: every operation as early as it can, and all that run in shared rounds."""

import hashlib
import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Any

from selftrust.groups import Scalars
from selftrust.runtime.graph import Node, Operation
from selftrust.runtime.material import Needs, Source
from selftrust.runtime.operations import Refresh
from selftrust.runtime.party import Party
from selftrust.runtime.sharing import Sharing

MAX_DEPTH = 256
"""A sharing from an earlier flush with a longer history is refreshed before it is used again.
Otherwise a running total would make each barrier dearer than the last."""
_INLINE_VALUES = 4000
"""Local work beyond this leaves the engine's thread, which has to keep answering the peers."""


class Executor:
    """The engine's side of one runtime."""

    def __init__(self, party: Party, source: Source) -> None:
        self._party = party
        self._source = source
        self._numbered = 0

    async def flush(self, nodes: Sequence[Node], reserve: Needs, settle: bool) -> None:
        """Give every node its value, and leave at least `reserve` in stock.

        With `settle`, end with every opening verified and every party heard from.
        """
        party = self._party
        request = repr((reserve, settle))
        with party.phase(party.stats.online):
            party.rounds.topic = await party.compute(
                lambda: self._number(nodes, request), len(nodes)
            )
            needs, stale = await party.compute(lambda: self._survey(nodes), len(nodes))
            dataflow = await party.compute(lambda: _Dataflow(party, nodes), len(nodes))
        await self._replenish(needs + reserve, foreseen=bool(reserve))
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

    def _number(self, nodes: Sequence[Node], request: str) -> bytes:
        """Number the nodes, and hash all that is public about them.

        The hash takes in the one before, since a flush that needs no round is never compared.
        """
        for node in nodes:
            node.number = self._numbered
            self._numbered += 1
        descriptions: dict[Operation, bytes] = {}
        lines = [self._party.rounds.topic, request.encode()]
        for node in nodes:
            token, action = node.token, node.action
            if isinstance(action, Operation):
                if action not in descriptions:
                    descriptions[action] = repr(action).encode()
                token = descriptions[action]
            operands = [operand.number for operand in node.operands]
            lines.append(b"%d %a %d %b" % (node.size, operands, len(token), token))
        return hashlib.sha256(b"\n".join(lines)).digest()

    def _survey(self, nodes: Sequence[Node]) -> tuple[Needs, list[Node]]:
        """The material that the nodes need, and their operands that are due for a refresh."""
        sizes: Counter[Operation] = Counter()
        stale: dict[Node, None] = {}
        for node in nodes:
            if isinstance(node.action, Operation):
                sizes[node.action] += node.size
            for operand in node.operands:
                value = operand.value
                if isinstance(value, Sharing) and value.wire.depth > MAX_DEPTH and operand.size:
                    stale[operand] = None
        if stale:
            sizes[Refresh()] += sum(node.size for node in stale)
        needs = [operation.needs(self._party, size) for operation, size in sizes.items()]
        return sum(needs, Needs()), list(stale)

    async def _replenish(self, needs: Needs, foreseen: bool) -> None:
        party = self._party
        if short := party.stock.shortfall(needs):
            made = party.stats.preprocessing.triples
            with party.phase(party.stats.preprocessing):
                await party.rounds.run(self._source.replenish(party, needs, foreseen=foreseen))
            if (watcher := party._session.watcher) is not None:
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
            awaited = [operand for operand in node.operands if operand.value is None]
            for operand in awaited:
                self._dependents[operand].append(node)
            if awaited:
                self._missing[node] = len(awaited)
            else:
                self._ready.append(node)

    async def run(self) -> None:
        party, tasks = self._party, self._party.rounds.tasks
        while True:
            with party.phase(party.stats.online):
                await self._start_ready()
            with party.phase(
                party.stats.preprocessing if self._preprocessing else party.stats.online
            ):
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
        while self._ready and (budget := budget - 1 - self._ready[0].size) > 0:
            node = self._ready.popleft()
            if isinstance(node.action, Operation):
                merged[node.action].append(node)
            else:
                node.value = node.action(*[operand.value for operand in node.operands])
                self._finished(node)

    async def _run(self, operation: Operation, nodes: list[Node]) -> None:
        columns = list(zip(*[node.operands for node in nodes], strict=True))
        await _run_merged(self._party, operation, nodes, columns)
        self._preprocessing -= operation.preprocesses
        for node in nodes:
            self._finished(node)

    def _finished(self, node: Node) -> None:
        node.operands = ()  # So that a result does not keep its whole computation alive.
        for dependent in self._dependents.pop(node, ()):
            self._missing[dependent] -= 1
            if not self._missing[dependent]:
                self._ready.append(dependent)


async def _run_merged(
    party: Party, operation: Operation, nodes: Sequence[Node], columns: Sequence[Sequence[Node]]
) -> None:
    """Run `operation` once on the joined operands, and give each node its piece of the result."""
    size = sum(node.size for node in nodes)
    operands = await party.compute(lambda: [_join(party, column) for column in columns], len(nodes))
    result = await operation.run(party, size, *operands)
    await party.compute(lambda: _distribute(result, nodes), len(nodes))


def _join(party: Party, column: Sequence[Node]) -> Sharing | Scalars:
    values = [node.value for node in column]
    if isinstance(values[0], Sharing):
        return Sharing.concatenate(values)
    return party.group.concatenate_scalars(values)


def _distribute(result: Any, nodes: Sequence[Node]) -> None:
    if len(nodes) == 1:
        nodes[0].value = result
        return
    start = 0
    for node in nodes:
        node.value = result[start : (start := start + node.size)]
