"""Long work in chunks, so that progress shows and a failed session stops it soon."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from selftrust.runtime.party import Party
from selftrust.wording import counted

T = TypeVar("T")

_CHUNK = max(128, 32 * (os.cpu_count() or 1))


def making(triples: int) -> str:
    """The name of that task."""
    return f"making {counted(triples, 'triple')}"


class Meter:
    """Reports the progress of a task whose cost is known in some unit."""

    def __init__(self, party: Party, task: str, cost: float) -> None:
        self._party, self._task, self._cost, self._spent = party, task, cost, 0.0
        party.progress(task, 0.0)

    async def chunks(self, count: int, cost: float, work: Callable[[slice], T]) -> list[T]:
        """`work` on each chunk of `count` items, each of which has the given cost."""
        results = []
        for start in range(0, count, _CHUNK):
            stop = min(count, start + _CHUNK)
            results.append(await self._party.compute(partial(work, slice(start, stop))))
            self.spend((stop - start) * cost)
        return results

    def spend(self, cost: float) -> None:
        self._spent += cost
        self._party.progress(self._task, min(self._spent / self._cost, 0.99))

    def finish(self) -> None:
        self._party.progress(self._task, 1.0)
