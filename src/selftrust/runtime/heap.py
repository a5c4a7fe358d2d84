"""Returning freed memory to the system.

The GNU C library keeps what a thread frees for that thread's later use. Long vectors pass through
several threads, so a large run would hold some hundred megabytes that nothing uses.
"""

import os
import sys
from collections.abc import Callable
from functools import cache

LARGE_PROCESS = 384 * 2**20
"""A smaller process keeps its free pages, since getting them back takes time."""
SLACK = 48 * 2**20
"""How far a larger one grows before they are returned again."""
BATCH_SLACK = 16 * 2**20
"""How far a process of any size may stay grown by a batch of triples that it made on demand."""


class Heap:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._least = 0
        """The least resident size since free pages were last returned."""

    def tidy(self) -> None:
        """Call this after work on long vectors."""
        self._trim_above(max(LARGE_PROCESS, self._least + SLACK))

    def tidy_after_batch(self) -> None:
        """The next batch may be long in coming, and takes far more time than its pages do."""
        self._trim_above(self._least + BATCH_SLACK)

    def _trim_above(self, limit: int) -> None:
        size = resident_size()
        if size > limit and (trim := _malloc_trim()):
            trim(0)
            self._least = resident_size()
        else:
            self._least = min(self._least, size)


def resident_size() -> int:
    """In bytes, or 0 where the system does not say."""
    if sys.platform != "linux":
        return 0
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            return int(file.read(256).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0


@cache
def _malloc_trim() -> Callable[[int], int] | None:
    try:
        import ctypes

        trim = ctypes.CDLL(None).malloc_trim
    except (ImportError, OSError, AttributeError):
        return None
    trim.argtypes = [ctypes.c_size_t]
    return trim
