"""Keeping Python's collector from searching a large graph of recorded work again and again.

None of that graph is garbage, and the full passes over it can take longer than the work itself.
Young objects are collected as ever, so a cycle that holds a long vector does not pile up.
"""

import gc
import threading

LARGE = 1000
RARELY = 200
"""The collector's third threshold, whose default is 10: a full pass in some million objects."""


class Backlog:
    """Counts, on the host, a session's nodes and coroutines under `gather` that are unfinished."""

    # The threshold is the process's, which may hold several sessions on several threads.
    _lock = threading.Lock()
    _holders = 0
    _usual = 0

    def __init__(self) -> None:
        self._count = 0
        self._holds = self._closed = False

    def add(self, count: int) -> None:
        self._count += count
        if self._count >= LARGE and not self._holds:
            self._put_off()

    def remove(self, count: int) -> None:
        self._count -= count
        if self._count < LARGE and self._holds:
            self._resume()

    def close(self) -> None:
        """From any thread."""
        self._closed = True
        self._resume()

    def _put_off(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._holds = True
            Backlog._holders += 1
            if Backlog._holders == 1:
                young, middle, Backlog._usual = gc.get_threshold()
                gc.set_threshold(young, middle, max(Backlog._usual, RARELY))

    def _resume(self) -> None:
        with self._lock:
            if not self._holds:
                return
            self._holds = False
            Backlog._holders -= 1
            young, middle, old = gc.get_threshold()
            if not Backlog._holders and old == RARELY:  # Or else the program has set its own.
                gc.set_threshold(young, middle, Backlog._usual)
