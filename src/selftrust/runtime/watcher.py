"""A view of what a program records and of the material that it takes, for estimates."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from selftrust.runtime.graph import Node
    from selftrust.runtime.material import Needs
    from selftrust.runtime.party import Party


class Watcher(Protocol):
    def recorded(self, party: "Party", node: "Node") -> None:
        """On the host, while the program's line that records the node is on the stack."""

    def supplied(self, party: "Party", short: "Needs", triples: int, foreseen: bool) -> None:
        """On the engine: the source has made up for `short`, which took so many new triples."""
