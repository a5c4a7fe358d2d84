"""Recorded work: a graph whose nodes are vectors."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from selftrust.runtime.material import Needs
from selftrust.runtime.party import Party


class Operation(ABC):
    """A step that needs the other parties. This is where a protocol plugs into the runtime.

    Nodes with equal operations that are ready together run as one: their operands are joined end
    to end and the result is cut up again. So an operation is either elementwise, and a frozen
    dataclass, or equal only to itself. Its `repr` enters the schedule's hash, and must show all
    of its public parameters and nothing private.
    """

    preprocesses = False
    """Whether the operation's cost is that of making material."""

    def needs(self, party: Party, size: int) -> Needs:
        """The material that `run` takes from the stock, for so many elements."""
        return Needs()

    @abstractmethod
    async def run(self, party: Party, size: int, /, *operands: Any) -> Any:
        """The result for `size` elements. Operands are sharings, or a party's own scalars."""


@dataclass(slots=True)
class Cut:
    """The local function that gives a run of consecutive values. A flush need not call it."""

    start: int
    stop: int

    def __call__(self, vector: Any) -> Any:
        return vector[self.start : self.stop]


class Node:
    """One recorded vector: `action` applied to the values of `operands`.

    Its value may be a piece of a longer vector, which is cut out only when it is asked for. Pieces
    that just go side by side into the next operation never are.
    """

    __slots__ = ("_piece", "action", "number", "operands", "size", "start", "token", "whole")

    def __init__(
        self,
        action: Operation | Callable[..., Any],
        operands: tuple["Node", ...],
        size: int,
        token: bytes = b"",
    ) -> None:
        self.action = action
        """An operation, or a local function. Only the latter is callable."""
        self.operands = operands
        self.size = size
        self.token = token
        """What a local function does, with its public parameters, for the schedule's hash."""
        self.number = -1
        """The node's place in the program, the same at every party. A flush assigns it."""
        self.whole: Any = None
        """The vector that has the value from `start` on, once it is known."""
        self.start = 0
        self._piece: Any = None

    @property
    def value(self) -> Any:
        if self._piece is None and self.whole is not None:
            self._piece = self.whole[self.start : self.start + self.size]
        return self._piece

    @value.setter
    def value(self, value: Any) -> None:
        self.whole, self.start, self._piece = value, 0, value

    def place(self, whole: Any, start: int) -> None:
        """Make the value a piece of `whole`."""
        self.whole, self.start, self._piece = whole, start, None

    def opened(self) -> list[int]:
        """The field elements that an opening gave."""
        return self.value.to_ints() if self.size else []
