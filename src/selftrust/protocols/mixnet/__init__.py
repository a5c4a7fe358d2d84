"""The verifiable mix-net. Its proofs and records are those of Verificatum 3.1.0."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.protocols.mixnet.elgamal import Ciphertexts, Plaintexts, PublicKey
    from selftrust.protocols.mixnet.parameters import Parameters
    from selftrust.protocols.mixnet.record import Record
    from selftrust.protocols.mixnet.verifier import verify

__all__ = [
    "Ciphertexts",
    "Parameters",
    "Plaintexts",
    "PublicKey",
    "Record",
    "verify",
]

# Verifying a record needs neither the runtime nor Twisted.
_HOMES = {
    "elgamal": ("Ciphertexts", "Plaintexts", "PublicKey"),
    "parameters": ("Parameters",),
    "record": ("Record",),
    "verifier": ("verify",),
}
__getattr__, __dir__ = lazy.exports(__name__, _HOMES)
