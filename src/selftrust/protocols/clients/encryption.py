"""Encryption to a P-256 key Y = g^y: the sender shows R = g^k, and the key is a hash of Y^k."""

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from selftrust.errors import VerificationError
from selftrust.groups import Elements, Scalars
from selftrust.groups.reader import Reader
from selftrust.net.identity import NamedKey
from selftrust.protocols.clients.wire import CURVE, KEY_SIZE, hash_of

TAG_SIZE = 16
KNOWLEDGE_SIZE = KEY_SIZE + 32

_NONCE = bytes(12)  # Each key encrypts one message.


def exponent_of(key: NamedKey) -> Scalars:
    return CURVE.scalars([key.private_key.private_numbers().private_value])


def encrypt(context: bytes, recipient: bytes, k: Scalars, message: bytes) -> tuple[bytes, bytes]:
    """R and the ciphertext, for a fresh k."""
    r, shared = (CURVE.g**k).to_bytes(), CURVE.decode_elements(recipient) ** k
    return r, _cipher(context, recipient, r, shared).encrypt(_NONCE, message, None)


def decrypt(context: bytes, recipient: bytes, r: bytes, shared: Elements, data: bytes) -> bytes:
    """The message, given `shared` = R^y."""
    try:
        return _cipher(context, recipient, r, shared).decrypt(_NONCE, data, None)
    except InvalidTag:
        raise VerificationError("it does not decrypt") from None


def _cipher(context: bytes, recipient: bytes, r: bytes, shared: Elements) -> ChaCha20Poly1305:
    return ChaCha20Poly1305(hash_of("share", context, r, recipient, shared.to_bytes()))


def prove_exponents(context: bytes, statement: bytes, k: Scalars) -> bytes:
    """Schnorr's proof that the sender knows every k. `statement` includes all the R.

    A complaint publishes R^y. Thanks to this proof that is nothing the sender did not know, so
    nobody can borrow another's R to have it opened, or use a server to raise points to its key.
    """
    nonce = CURVE.random_scalars(1)
    t = (CURVE.g**nonce).to_bytes()
    return t + (nonce + k.dot(_challenges(context, statement, t, len(k)))).to_bytes()


def exponent_terms(
    context: bytes, statement: bytes, r: Elements, proof: bytes
) -> tuple[Elements, Scalars]:
    """Bases and exponents whose product is 1 if the proof is true, raised to a random weight."""
    reader = Reader(CURVE, proof)
    t = reader.elements(1)
    e = _challenges(context, statement, reader.consumed(), len(r))
    z = reader.scalars(1)
    bases = CURVE.concatenate_elements([r, t, CURVE.generator])
    exponents = CURVE.concatenate_scalars([e, CURVE.scalars([1]), -z])
    return bases, exponents * CURVE.random_weights(1)


def _challenges(context: bytes, statement: bytes, t: bytes, count: int) -> Scalars:
    return CURVE.derive_weights(hash_of("exponents", context, statement, t), count)
