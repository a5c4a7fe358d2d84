"""TripleGen and TripleTest.

What they give is correct at best, and may have leaked to a cheater. It must go through
`distill` before anything is multiplied with it.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

from selftrust.broadcast import flip_coin
from selftrust.errors import CheatingDetected
from selftrust.groups import Scalars
from selftrust.paillier import Ciphertexts, Naturals, PublicKey
from selftrust.protocols.triples.contribute import contribute
from selftrust.protocols.triples.draws import SEED_BITS, Draws
from selftrust.protocols.triples.keys import BatchKeys, decode_from_peers
from selftrust.protocols.triples.meter import Meter
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Triple
from selftrust.runtime.party import Party
from selftrust.runtime.sharing import Sharing

SLICE = 8192
"""The most calls whose ciphertexts are in memory at a time, and the most tests in one check."""
FAILED_TEST = "a triple failed its test, so some party cheated in making it"

# The relative costs of the steps of one call, for the progress display.
_ENCRYPT, _REPLY, _DECRYPT = 1.0, 7.0, 3.0


def generation_cost(party: Party, calls: int) -> float:
    return calls * (_ENCRYPT + _REPLY * len(party.peers) + _DECRYPT)


@dataclass(frozen=True)
class Calls:
    """Calls of TripleGen, with all that is needed to audit them."""

    triples: Triple[Committed]
    draws: Draws
    alphas: Mapping[int, Naturals]
    """The fingerprints of each peer's encryption of its share of a."""
    gammas: Mapping[int, Naturals]
    """The fingerprints of each peer's reply to this party."""


async def generate(party: Party, keys: BatchKeys, count: int, meter: Meter) -> Calls:
    """TripleGen, `count` times side by side. Two rounds, and two for each slice of the calls."""
    scheme = party.scheme
    draws = Draws(party.group, Naturals.random(count, SEED_BITS))

    # 1. Commit to a_i and b_i.
    a_and_b = await party.compute(
        lambda: scheme.concatenate([draws.opening("a"), draws.opening("b")])
    )
    committed = await contribute(party, a_and_b, compact=True)

    # 2. Multiply.
    slices = [
        await _multiply(party, keys, draws[start : start + SLICE], meter)
        for start in range(0, count, SLICE)
    ]
    c_i, alphas, gammas = zip(*slices, strict=True)

    # 3. Commit to c_i.
    opening = await party.compute(lambda: scheme.blind(party.group.concatenate_scalars(c_i)))
    c = await contribute(party, opening, compact=True)
    return Calls(
        Triple(committed[:count], committed[count:], c), draws, _join(alphas), _join(gammas)
    )


async def _multiply(
    party: Party, keys: BatchKeys, draws: Draws, meter: Meter
) -> tuple[Scalars, dict[int, Naturals], dict[int, Naturals]]:
    """This party's shares of c, and the fingerprints of each peer's α and γ."""
    rounds, count = party.rounds, len(draws.seeds)

    # Encrypt a_i under one's own key.
    alpha = await meter.chunks(count, _ENCRYPT, lambda k: _encrypt(keys, draws[k]).to_bytes())
    received = await rounds.announce("alpha", b"".join(alpha))
    alphas = await decode_from_peers(party, received, keys.public)

    # Multiply each peer's a_i by b_j under that peer's key, and mask the product.
    def reply_to(peer: int, k: slice) -> bytes:
        return _reply(alphas[peer][k], draws[k], peer, keys.public[peer]).to_bytes()

    replies = {}
    for peer in party.peers:
        replies[peer] = b"".join(await meter.chunks(count, _REPLY, partial(reply_to, peer)))
    my_key = dict.fromkeys(party.peers, keys.mine.public_key)
    gammas = await decode_from_peers(party, await rounds.whisper("gamma", replies), my_key)

    # Add up the cross terms, and take off one's own masks.
    def product_share(k: slice) -> Scalars:
        return _product_share(party, keys, draws[k], [gamma[k] for gamma in gammas.values()])

    def of_each(ciphertexts: Mapping[int, Ciphertexts]) -> dict[int, Naturals]:
        return {peer: fingerprints(ciphertexts[peer]) for peer in party.peers}

    c_i = party.group.concatenate_scalars(await meter.chunks(count, _DECRYPT, product_share))
    return await party.compute(lambda: (c_i, of_each(alphas), of_each(gammas)))


def fingerprints(ciphertexts: Ciphertexts) -> Naturals:
    """A hash of each. An audit only compares ciphertexts, so a batch need not hold on to them."""
    data, size = ciphertexts.to_bytes(), ciphertexts.public_key.ciphertext_size
    hashes = (hashlib.sha256(data[start : start + size]) for start in range(0, len(data), size))
    return Naturals.from_bytes(b"".join(digest.digest() for digest in hashes), 256)


def _join(slices: Sequence[Mapping[int, Naturals]]) -> dict[int, Naturals]:
    return {peer: Naturals.concatenate(part[peer] for part in slices) for peer in slices[0]}


def _encrypt(keys: BatchKeys, draws: Draws) -> Ciphertexts:
    return keys.mine.encrypt(draws.integers("a"), draws.randomizers(keys.mine.public_key))


def _reply(alpha: Ciphertexts, draws: Draws, peer: int, key: PublicKey) -> Ciphertexts:
    """γ = α^b · E(d; x). Without the flooding x, the key's owner could read b from the noise."""
    return alpha * draws.integers("b") + key.encrypt(draws.masks(peer), draws.floods(peer, key))


def _product_share(
    party: Party, keys: BatchKeys, draws: Draws, gammas: list[Ciphertexts]
) -> Scalars:
    # Whatever the plaintext is, it is used: a complaint about its size would be an oracle.
    plaintexts = keys.mine.decrypt(reduce(add, gammas))
    cross_terms = party.group.reduce_scalars(plaintexts.to_bytes(), -(-plaintexts.bits // 8))
    masks = reduce(add, map(draws.reduced_masks, party.peers))
    return draws.scalars("a") * draws.scalars("b") + cross_terms - masks


async def sacrifice(party: Party, triples: Triple[Committed]) -> Triple[Committed]:
    """The test of TripleTest: the first half of the triples, checked by using up the second."""
    half = len(triples.a) // 2
    # The challenge comes after every commitment, or errors could be made to cancel.
    r = await flip_challenge(party)

    def rows(start: int, stop: int) -> Triple[Sharing]:
        return party.share_triple(triples.map(lambda column: column[start:stop]))

    for start in range(0, half, SLICE):
        stop = min(half, start + SLICE)
        (a, b, c), (x, y, z) = rows(start, stop), rows(half + start, half + stop)
        d, e = await party.opener.open_masked(a - x * r, b - y * r)
        errors = await party.opener.open_verified(c - (a * e + b * d - d * e + z * (r * r)))
        if errors.vartime_count_zeros() != stop - start:
            raise CheatingDetected(FAILED_TEST)
    return triples.map(lambda column: column[:half])


async def flip_challenge(party: Party) -> int:
    """A uniform scalar other than zero, from a joint coin."""
    return _challenge(party, await flip_coin(party.rounds))


def _challenge(party: Party, coin: bytes) -> int:
    wide = int.from_bytes(hashlib.shake_256(coin).digest(party.group.uniform_size))
    return 1 + wide % (party.group.order - 1)
