"""Identities, rosters, and authenticated streams of messages between the parties."""

from typing import TYPE_CHECKING

from selftrust import lazy
from selftrust.net.address import Address
from selftrust.net.card import Card
from selftrust.net.identity import Identity, load_identity
from selftrust.net.roster import Roster

if TYPE_CHECKING:
    from selftrust.net.connect import connect_mesh
    from selftrust.net.mesh import Mesh
    from selftrust.net.notices import is_secondhand

__all__ = [
    "Address",
    "Card",
    "Identity",
    "Mesh",
    "Roster",
    "connect_mesh",
    "is_secondhand",
    "load_identity",
]

# An election's verifier reads a roster, and needs no Twisted.
__getattr__, __dir__ = lazy.exports(
    __name__, {"connect": ("connect_mesh",), "mesh": ("Mesh",), "notices": ("is_secondhand",)}
)
