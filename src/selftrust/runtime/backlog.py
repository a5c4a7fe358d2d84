"""Keeping Python's collector from searching a large graph of recorded work again and again.

None of that graph is garbage, and the full passes over it can take longer than the work itself.
Young objects are collected as ever, so a cycle that holds a long vector does not pile up.
"""

import gc
import threading

LARGE = 1000
RARELY = 200
"""The collector's third threshold, whose default is 10: a full pass in some million objects."""


class _FullPasses:
    """The threshold is the process's, which may hold several sessions on several threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders: set[object] = set()
        self._usual = 0

    def put_off(self, holder: object) -> None:
        with self._lock:
            if not self._holders:
                young, middle, self._usual = gc.get_threshold()
                gc.set_threshold(young, middle, max(self._usual, RARELY))
            self._holders.add(holder)

    def resume(self, holder: object) -> None:
        with self._lock:
            self._holders.remove(holder)
            young, middle, old = gc.get_threshold()
            if not self._holders and old == RARELY:  # Or else the program has set its own.
                gc.set_threshold(young, middle, self._usual)


_FULL_PASSES = _FullPasses()


class Backlog:
    """Counts, on the host, a session's nodes and coroutines under `gather` that are unfinished."""

    def __init__(self) -> None:
        self._count = 0
        self._holds = self._closed = False

    def add(self, count: int) -> None:
        self._count += count
        if self._count >= LARGE and not (self._holds or self._closed):
            self._holds = True
            _FULL_PASSES.put_off(self)

    def remove(self, count: int) -> None:
        self._count -= count
        if self._count < LARGE:
            self._let_go()

    def close(self) -> None:
        self._closed = True
        self._let_go()

    def _let_go(self) -> None:
        if self._holds:
            self._holds = False
            _FULL_PASSES.resume(self)
