"""One proof that every ciphertext of a batch is Φ of small numbers, by binary challenges.

Each row opens the sum of a random subset of the preimages, under a mask. Two answers for subsets
that differ in one ciphertext give its preimage by subtraction. Nothing is divided, so the proof is
sound whatever the prover's modulus is.
"""

import hashlib

from selftrust.errors import InputError, VerificationError
from selftrust.groups import tuple_hash
from selftrust.paillier import Ciphertexts, Naturals, PrivateKey, PublicKey
from selftrust.protocols.triples.packing import HONEST_BITS, PROVED_BITS, SLACK, Preimages

ROWS = 130
"""Enough for a challenge that is a hash, which a prover can retry."""
MOST_CIPHERTEXTS = 4096
"""Under one proof, which then leaks about 2^-59."""

_ANSWER_SIZES = [-(-bits // 8) for bits in PROVED_BITS]


def proof_size(ciphertext_size: int) -> int:
    return ROWS * (ciphertext_size + sum(_ANSWER_SIZES))


def prove_preimages(context: bytes, key: PrivateKey, alpha: bytes, witness: Preimages) -> bytes:
    """A proof for the encoded ciphertexts `alpha`, which are Φ of `witness`."""
    count = len(witness.low)
    if count > MOST_CIPHERTEXTS:
        raise AssertionError(f"the masks of a range proof cannot hide {count} ciphertexts")
    y = Preimages.random(ROWS, tuple(bits + SLACK for bits in HONEST_BITS))
    t = y.encrypt(key).to_bytes()
    e = _challenges(context, key.public_key, count, alpha, t)
    z = [mask + column.bit_sums(e) for mask, column in zip(y, witness, strict=True)]
    return t + b"".join(answers.to_bytes() for answers in z)


def verify_preimages(context: bytes, key: PublicKey, alpha: bytes, proof: bytes) -> Ciphertexts:
    """The ciphertexts in `alpha`, once their proof is verified."""
    if len(proof) != proof_size(key.ciphertext_size):
        raise InputError("the range proof of its ciphertexts has the wrong length")
    end = ROWS * key.ciphertext_size
    ciphertexts, t = key.decode(alpha), key.decode(proof[:end])
    e = _challenges(context, key, len(ciphertexts), alpha, proof[:end])
    z = []
    for size, bits in zip(_ANSWER_SIZES, PROVED_BITS, strict=True):
        answers = Naturals.from_bytes(proof[end : (end := end + ROWS * size)], 8 * size)
        _check_range(answers, bits)
        z.append(answers)
    # Every row is compared by itself. Merging them with random weights would be unsound, since
    # the prover may have given N² small subgroups.
    if Preimages(*z).encrypt(key) != t + ciphertexts._vartime_bit_sums(e):
        raise VerificationError("the range proof of its ciphertexts is false")
    return ciphertexts


def _check_range(answers: Naturals, bits: int) -> None:
    if answers.vartime_first_outside(0, 1 << bits) is not None:
        raise VerificationError("the range proof of its ciphertexts has an oversized answer")


def _challenges(context: bytes, key: PublicKey, count: int, alpha: bytes, t: bytes) -> Naturals:
    """For each ciphertext, an independent bit for each row."""
    seed = tuple_hash("packed range", context, key.to_bytes(), HONEST_BITS, count, alpha, t)
    return Naturals.from_bytes(hashlib.shake_256(seed).digest(count * -(-ROWS // 8)), ROWS)
