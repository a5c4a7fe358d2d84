"""The Paillier keys of one batch."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from selftrust.paillier import Ciphertexts, PrivateKey, PublicKey
from selftrust.paillier._keygen import draw_key
from selftrust.runtime.party import Party

_MAX_KEY_SIZE = 2048


@dataclass(frozen=True)
class BatchKeys:
    mine: PrivateKey
    public: Mapping[int, PublicKey]


@asynccontextmanager
async def fresh_keys(party: Party) -> AsyncIterator[BatchKeys]:
    """New keys for all, in one round. This party's is erased when the block ends, however it does.

    A failed test can act as a decryption oracle, so no key may outlive its batch.
    """
    rounds, bits, variant = party.rounds, party.options.paillier_bits, party.options.paillier
    mine = await party.compute(lambda: draw_key(bits, variant))
    try:
        limits = dict.fromkeys(party.peers, _MAX_KEY_SIZE)
        received = await rounds.announce("key", mine.public_key.to_bytes(), limits, exact=False)
        public = {party.me: mine.public_key}
        for peer in party.peers:
            with rounds.blaming(peer):
                public[peer] = PublicKey.from_bytes(received[peer], bits=bits, variant=variant)
        yield BatchKeys(mine, public)
    finally:
        mine.erase()


async def decode_from_peers(
    party: Party, received: Mapping[int, bytes], keys: Mapping[int, PublicKey]
) -> dict[int, Ciphertexts]:
    """Each peer's ciphertexts, under the key given for that peer."""
    ciphertexts = {}
    for peer in party.peers:
        with party.rounds.blaming(peer):
            ciphertexts[peer] = await party.compute(partial(keys[peer].decode, received[peer]))
    return ciphertexts
