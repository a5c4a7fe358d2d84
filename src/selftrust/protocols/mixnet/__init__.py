"""The verifiable mix-net. Its proofs and records are those of Verificatum 3.1.0."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.protocols.mixnet.decrypting import decrypt, mix
    from selftrust.protocols.mixnet.elgamal import Ciphertexts, Plaintexts, PublicKey
    from selftrust.protocols.mixnet.key_share import KeyShare
    from selftrust.protocols.mixnet.keygen import generate_key
    from selftrust.protocols.mixnet.parameters import Parameters
    from selftrust.protocols.mixnet.precomputation import Precomputation, precompute
    from selftrust.protocols.mixnet.record import Record
    from selftrust.protocols.mixnet.shuffling import shuffle
    from selftrust.protocols.mixnet.verifier import verify

__all__ = [
    "Ciphertexts",
    "KeyShare",
    "Parameters",
    "Plaintexts",
    "Precomputation",
    "PublicKey",
    "Record",
    "decrypt",
    "generate_key",
    "mix",
    "precompute",
    "shuffle",
    "verify",
]

# Verifying a record needs neither the runtime nor Twisted.
_HOMES = {
    "elgamal": ("Ciphertexts", "Plaintexts", "PublicKey"),
    "parameters": ("Parameters",),
    "record": ("Record",),
    "verifier": ("verify",),
    "decrypting": ("decrypt", "mix"),
    "key_share": ("KeyShare",),
    "keygen": ("generate_key",),
    "precomputation": ("Precomputation", "precompute"),
    "shuffling": ("shuffle",),
}
__getattr__, __dir__ = lazy.exports(__name__, _HOMES)
