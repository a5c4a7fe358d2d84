"""Three raw products against one b for each triple, from one ciphertext each way.

A cheater may have made them wrong, or wrong only for some values of a. They must go through
`packed.combine` and `packed.sacrifice`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

from selftrust.broadcast.rounds import of_party
from selftrust.groups import Group, Scalars
from selftrust.paillier import Ciphertexts, Naturals, PrivateKey
from selftrust.protocols.triples.keys import BatchKeys, decode_from_peers, fresh_keys
from selftrust.protocols.triples.meter import Meter
from selftrust.protocols.triples.packing import (
    HONEST_BITS,
    MASK_BITS,
    SLOTS,
    Preimages,
    as_naturals,
    unpack,
)
from selftrust.protocols.triples.range_proof import prove_preimages, verify_preimages
from selftrust.runtime.party import Party

# The relative costs of the steps for one triple, for the progress display.
_ENCRYPT, _VERIFY, _REPLY, _DECRYPT = 1.0, 1.0, 14.0, 4.0


def raw_cost(party: Party, count: int) -> float:
    return count * (_ENCRYPT + (_VERIFY + _REPLY) * len(party.peers) + _DECRYPT)


@dataclass(frozen=True, repr=False)
class RawProducts:
    """This party's shares, with a vector of a and of c = a·b for each slot."""

    a: list[Scalars]
    b: Scalars
    c: list[Scalars]


async def raw_products(
    party: Party, count: int, meter: Meter, make_way: Callable[[], None]
) -> RawProducts:
    """Three rounds. When it returns, every reply has arrived and the key is erased."""
    group = party.group

    # 1. Fresh keys.
    async with fresh_keys(party) as keys:
        # 2. Encrypt three shares of a in one ciphertext, and prove that they are small.
        *a, b = await party.compute(partial(_draw_shares, group, count))
        alphas = await _exchange_alphas(party, keys, a, meter)

        # 3. All proofs are verified. Multiply each peer's ciphertexts by b, and mask the products.
        replies, masks = {}, []
        for peer in party.peers:
            reply = partial(_reply_in_chunk, group, alphas.pop(peer), as_naturals(b))
            chunks = await meter.chunks(count, _REPLY, reply)
            replies[peer] = b"".join(gamma for gamma, _ in chunks)
            masks.append(_join(group, [slots for _, slots in chunks]))
        make_way()
        my_key = dict.fromkeys(party.peers, keys.mine.public_key)
        gammas = await decode_from_peers(
            party, await party.rounds.whisper("gamma", replies), my_key
        )

        # 4. Decrypt the sum of the replies, and take off one's own masks.
        decrypt = partial(_cross_terms, group, keys.mine, list(gammas.values()))
        y = _join(group, await meter.chunks(count, _DECRYPT, decrypt))

    def product_share(slot: int) -> Scalars:
        return a[slot] * b + y[slot] - reduce(add, (d[slot] for d in masks))

    return RawProducts(a, b, await party.compute(lambda: list(map(product_share, range(SLOTS)))))


def _draw_shares(group: Group, count: int) -> list[Scalars]:
    """Of a for each slot, and of b, which is the same for all peers."""
    return [group.random_scalars(count) for _ in range(SLOTS + 1)]


async def _exchange_alphas(
    party: Party, keys: BatchKeys, a: list[Scalars], meter: Meter
) -> dict[int, Ciphertexts]:
    """Each peer's ciphertexts, with their range proof verified."""
    rounds, count = party.rounds, len(a[0])
    context = rounds.context("alpha")
    witness = await party.compute(lambda: _witness(a))
    chunks = await meter.chunks(
        count, _ENCRYPT, lambda chunk: witness.part(chunk).encrypt(keys.mine).to_bytes()
    )
    alpha = b"".join(chunks)
    prove = partial(prove_preimages, of_party(context, party.me), keys.mine, alpha, witness)
    received = await rounds.announce("alpha", alpha + await party.compute(prove))

    def verify(peer: int) -> Ciphertexts:
        key, data = keys.public[peer], received[peer]
        key._prepare_noise(MASK_BITS[-1])  # One table serves the proof and the replies.
        return verify_preimages(
            of_party(context, peer), key, data[: len(alpha)], data[len(alpha) :]
        )

    alphas = {}
    for peer in party.peers:
        with rounds.blaming(peer):
            alphas[peer] = await party.compute(partial(verify, peer))
        meter.spend(count * _VERIFY)
    return alphas


def _witness(a: list[Scalars]) -> Preimages:
    low, middle, high = map(as_naturals, a)
    return Preimages(low, middle, high, Naturals.random(len(low), HONEST_BITS[-1]))


def _reply_in_chunk(
    group: Group, alpha: Ciphertexts, b: Naturals, chunk: slice
) -> tuple[bytes, list[Scalars]]:
    """The encoded replies, and the masks in their slots."""
    masks = Preimages.random(chunk.stop - chunk.start, MASK_BITS)
    return _reply(alpha[chunk], b[chunk], masks).to_bytes(), masks.slots(group)


def _reply(alpha: Ciphertexts, b: Naturals, masks: Preimages) -> Ciphertexts:
    """γ = α^b · Φ(d, x). d hides b in the plaintext, and x hides it in the noise."""
    return alpha * b + masks.encrypt(alpha.public_key)


def _cross_terms(
    group: Group, key: PrivateKey, gammas: list[Ciphertexts], chunk: slice
) -> list[Scalars]:
    return unpack(group, key.decrypt(reduce(add, (gamma[chunk] for gamma in gammas))))


def _join(group: Group, chunks: list[list[Scalars]]) -> list[Scalars]:
    """For each slot, its pieces in one vector."""
    return [group.concatenate_scalars(pieces) for pieces in zip(*chunks, strict=True)]
