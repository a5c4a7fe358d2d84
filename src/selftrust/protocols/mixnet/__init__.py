"""The verifiable mix-net. Its proofs and records are those of Verificatum 3.1.0."""

from typing import TYPE_CHECKING

from selftrust import lazy

if TYPE_CHECKING:
    from selftrust.protocols.mixnet.decrypting import decrypt, mix
    from selftrust.protocols.mixnet.elgamal import Ciphertexts, Plaintexts, PublicKey
    from selftrust.protocols.mixnet.exponential import decode_numbers, encrypt_numbers, sum_rows
    from selftrust.protocols.mixnet.formats import (
        dump_ciphertexts,
        dump_plaintexts,
        dump_public_key,
        load_ciphertexts,
        load_plaintexts,
        load_public_key,
        parse_ciphertexts,
    )
    from selftrust.protocols.mixnet.key_share import KeyShare
    from selftrust.protocols.mixnet.keygen import generate_key
    from selftrust.protocols.mixnet.messages import decode_messages, encode_messages
    from selftrust.protocols.mixnet.parameters import Parameters
    from selftrust.protocols.mixnet.precomputation import Precomputation, precompute
    from selftrust.protocols.mixnet.record import Record
    from selftrust.protocols.mixnet.shuffling import shuffle
    from selftrust.protocols.mixnet.summing import decrypt_sums
    from selftrust.protocols.mixnet.verifier import verify

__all__ = [
    "Ciphertexts",
    "KeyShare",
    "Parameters",
    "Plaintexts",
    "Precomputation",
    "PublicKey",
    "Record",
    "decode_messages",
    "decode_numbers",
    "decrypt",
    "decrypt_sums",
    "dump_ciphertexts",
    "dump_plaintexts",
    "dump_public_key",
    "encode_messages",
    "encrypt_numbers",
    "generate_key",
    "load_ciphertexts",
    "load_plaintexts",
    "load_public_key",
    "mix",
    "parse_ciphertexts",
    "precompute",
    "shuffle",
    "sum_rows",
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
    "summing": ("decrypt_sums",),
    "exponential": ("decode_numbers", "encrypt_numbers", "sum_rows"),
    "formats": (
        "dump_ciphertexts",
        "dump_plaintexts",
        "dump_public_key",
        "load_ciphertexts",
        "load_plaintexts",
        "load_public_key",
        "parse_ciphertexts",
    ),
    "messages": ("decode_messages", "encode_messages"),
}
__getattr__, __dir__ = lazy.exports(__name__, _HOMES)
