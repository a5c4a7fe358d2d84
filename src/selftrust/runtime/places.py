"""Where the running code stands among the calls of `gather`, on all runtimes of a party."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from selftrust.errors import UsageError

Lineage = tuple[tuple[object, int], ...]
"""From the outermost: each call of `gather`, and the position in it."""


@dataclass(frozen=True, eq=False)
class Place:
    branches: Mapping[object, Any]
    """By scheduler: its innermost branch, if it has one here."""
    lineage: Lineage

    def runs_beside(self, other: Lineage) -> bool:
        """Whether the two stem from different coroutines of one call."""
        for mine, theirs in zip(self.lineage, other, strict=False):
            if mine != theirs:
                return mine[0] is theirs[0]
        return False


TOP = Place({}, ())
PLACE = ContextVar("selftrust_place", default=TOP)


class SingleFile:
    """Guards a sequence whose items the parties match by order alone.

    If two coroutines under `gather` added to it, timing would decide which one's item at this
    party meets which at another, and items of one shape would swap unnoticed.
    """

    def __init__(self, refusal: str) -> None:
        self._refusal = refusal
        self.last: Lineage = ()

    def enter(self) -> None:
        place = PLACE.get()
        if place.lineage is not self.last and place.lineage:
            if place.runs_beside(self.last):
                raise UsageError(self._refusal)
            self.last = place.lineage
