"""What the clients' binary formats share: a label, fields, hashes and signatures."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from selftrust.errors import InputError, UsageError, VerificationError
from selftrust.groups import get_group
from selftrust.groups.reader import Reader
from selftrust.net.card import checked_name

CURVE = get_group("P-256")
"""The group of all long-term keys, whatever the group of the commitments."""
DIGEST_SIZE = 32
KEY_SIZE = 33
SIGNATURE_SIZE = 64
LONGEST_NAME = 2 + 400
"""Its length, and 100 characters of UTF-8."""

_ECDSA = ec.ECDSA(hashes.SHA256())


@dataclass(frozen=True)
class Label:
    """The first line of a binary format. It is signed with the rest, so no signature on one kind
    of message holds for another kind, for a certificate of TLS or for its handshake."""

    kind: str
    version: int

    @cached_property
    def line(self) -> bytes:
        return f"selftrust-{self.kind}/{self.version}\n".encode()

    def reader(self, data: bytes) -> Reader:
        """A reader of `data` that stands after the label."""
        if not data.startswith(self.line):
            found = re.match(rb"selftrust-%b/(\d{1,4})\n" % self.kind.encode(), data)
            if found is None:
                raise InputError(f"this is not a selftrust {self.kind}")
            raise InputError(
                f"this {self.kind} has version {int(found[1])}, and this selftrust reads version "
                f"{self.version}; upgrade selftrust"
            )
        reader = Reader(CURVE, data)
        reader.take(len(self.line))
        return reader


def as_bytes(data: object, what: str) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise UsageError(f"{what} must be bytes, not {type(data).__name__}")
    return bytes(data)


def read_number(reader: Reader, size: int) -> int:
    return int.from_bytes(reader.take(size))


def name_field(name: str) -> bytes:
    encoded = name.encode()
    return len(encoded).to_bytes(2) + encoded


def read_any_name(reader: Reader) -> str:
    """Any text in the place of a name. It is not fit to be shown."""
    try:
        return reader.take(read_number(reader, 2)).decode()
    except UnicodeDecodeError:
        raise InputError("the name in it is not UTF-8") from None


def read_name(reader: Reader) -> str:
    """A name, which has one encoding only: that of its normal form."""
    name = read_any_name(reader)
    if checked_name(name) != name:
        raise InputError("the name in it is not in its normal form")
    return name


def pieces(data: bytes, size: int) -> list[bytes]:
    if len(data) % size:
        raise InputError("its list ends in the middle of an entry")
    return [data[start : start + size] for start in range(0, len(data), size)]


def hash_of(label: str, *parts: bytes) -> bytes:
    """SHA-256 of a label and parts, each after its length. A server takes several for each
    submission, and `tuple_hash` would cost it as much as the signature does."""
    digest = hashlib.sha256()
    for part in (f"selftrust-clients/1 {label}".encode(), *parts):
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.digest()


def point_of(key: ec.EllipticCurvePublicKey) -> bytes:
    compressed = serialization.PublicFormat.CompressedPoint
    return key.public_bytes(serialization.Encoding.X962, compressed)


def key_at(point: bytes) -> ec.EllipticCurvePublicKey:
    try:
        return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    except ValueError:
        raise InputError("the key in it is not a P-256 key") from None


def sign(key: ec.EllipticCurvePrivateKey, body: bytes) -> bytes:
    r, s = utils.decode_dss_signature(key.sign(body, _ECDSA))
    return r.to_bytes(32) + s.to_bytes(32)


def verify(key: ec.EllipticCurvePublicKey, body: bytes, signature: bytes, signer: str) -> None:
    """Anyone can turn one signature into another, so a message is known by its body alone."""
    r, s = int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
    try:
        key.verify(utils.encode_dss_signature(r, s), body, _ECDSA)
    except InvalidSignature:
        raise VerificationError(f"the signature of {signer} is false") from None
