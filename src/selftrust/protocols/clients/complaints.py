"""A server's proof that a client sent it a bad share.

It shows D = R^y, with a proof that D and its key Y = g^y have the same logarithm. With D every
server can decrypt that one share, and see who is at fault.
"""

from selftrust.errors import VerificationError
from selftrust.groups import Elements, Scalars
from selftrust.groups.reader import Reader
from selftrust.protocols.clients.envelope import Envelope
from selftrust.protocols.clients.shares import Layout
from selftrust.protocols.clients.wire import CURVE, DIGEST_SIZE, KEY_SIZE, hash_of

COMPLAINT_SIZE = DIGEST_SIZE + 3 * KEY_SIZE + 32


def make_complaint(layout: Layout, envelope: Envelope, server: int, y: Scalars) -> bytes:
    """Only for a submission that has passed the public checks, which show that R is its own."""
    r, nonce = layout.r(envelope, server), CURVE.random_scalars(1)
    first = (r**y).to_bytes() + (_bases(r) ** nonce).to_bytes()
    z = nonce + _challenge(layout, envelope, server, first) * y
    return envelope.digest + first + z.to_bytes()


def check_complaint(layout: Layout, envelope: Envelope, server: int, complaint: bytes) -> None:
    """Raise unless the complaint shows that the client is at fault."""
    reader = Reader(CURVE, complaint[DIGEST_SIZE:])
    d, t = reader.elements(1), reader.elements(2)
    e = _challenge(layout, envelope, server, reader.consumed())
    z = reader.scalars(1)
    powers = CURVE.concatenate_elements([CURVE.decode_elements(layout.keys[server]), d])
    _check_logarithms(_bases(layout.r(envelope, server)) ** z, t * powers**e, envelope)
    if layout.opens(envelope, server, layout.opening(envelope, server, d)):
        raise VerificationError(f"it complained of {envelope.name}, whose share is right")


def _check_logarithms(left: Elements, right: Elements, envelope: Envelope) -> None:
    if left != right:
        raise VerificationError(f"the proof in its complaint of {envelope.name} is false")


def _bases(r: Elements) -> Elements:
    return CURVE.concatenate_elements([CURVE.generator, r])


def _challenge(layout: Layout, envelope: Envelope, server: int, first: bytes) -> Scalars:
    """The digest covers the event, the client and R."""
    seed = hash_of("complaint", envelope.digest, bytes([server]), layout.keys[server], first)
    return CURVE.derive_scalars(seed, 1)
