"""A private output for a client: what each server sends, and how the client reads it.

A reply has a statement, which is the same from every server: the kind of number, the shape, and
each server's commitments to its shares. The server's opening follows, encrypted to the client.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

from selftrust.commit import Opening
from selftrust.errors import InputError, UsageError, VerificationError
from selftrust.groups import Elements
from selftrust.groups.reader import Reader
from selftrust.net import Identity
from selftrust.protocols.clients import encryption, wire
from selftrust.protocols.clients.event import Event
from selftrust.protocols.clients.keys import ClientKey
from selftrust.protocols.clients.receipts import check_server_signature
from selftrust.runtime.shapes import nest

FIELD, INTEGER, FIXED = range(3)
_LABEL = wire.Label("reply", 1)


@dataclass(frozen=True)
class Statement:
    kind: int
    fraction_bits: int
    shape: tuple[int, ...]
    commitments: Sequence[Elements]
    """Server by server."""

    def to_bytes(self) -> bytes:
        head = bytes([self.kind]) + self.fraction_bits.to_bytes(2) + bytes([len(self.shape)])
        sizes = b"".join(size.to_bytes(4) for size in self.shape)
        return head + sizes + b"".join(part.to_bytes() for part in self.commitments)

    @staticmethod
    def read(event: Event, reader: Reader) -> "Statement":
        kind, fraction_bits, rank = (wire.read_number(reader, size) for size in (1, 2, 1))
        shape = tuple(wire.read_number(reader, 4) for _ in range(rank))
        if kind > FIXED or 0 in shape:
            raise InputError("it holds an unknown kind of number, or none")
        group = event.scheme.group
        size = math.prod(shape) * group.element_size
        commitments = [group.decode_elements(reader.take(size)) for _ in event.servers]
        return Statement(kind, fraction_bits, shape, commitments)

    def decode(self, values: list[int], order: int) -> Any:
        if self.kind == FIELD:
            return nest(values, self.shape)
        signed = [value - order if 2 * value > order else value for value in values]
        if self.kind == INTEGER:
            return nest(signed, self.shape)
        return nest([Fraction(value, 1 << self.fraction_bits) for value in signed], self.shape)


def address_of(event: Event, key: bytes, label: str) -> bytes:
    """What ties a reply to the event, the client and the question that it answers."""
    if not isinstance(label, str):
        raise UsageError(f"a reply's label is a string, not {type(label).__name__}")
    return wire.hash_of("reply", event.digest, key, label.encode(errors="surrogatepass"))


def make_reply(
    server: int, identity: Identity, address: bytes, key: bytes, statement: Statement, mine: Opening
) -> bytes:
    head = _LABEL.line + bytes([server]) + address + statement.to_bytes()
    r, sealed = encryption.encrypt(head, key, wire.CURVE.random_scalars(1), mine.to_bytes())
    body = head + r + sealed
    return body + wire.sign(identity.private_key, body)


def read_replies(
    event: Event, key: ClientKey, replies: Iterable[bytes] | Mapping[Any, bytes], *, label: str = ""
) -> Any:
    """The value that the servers sent this client, from one reply of each, in any order.

    It is what `rt.open` would give. Replies that could make it another raise `VerificationError`.
    """
    if not isinstance(key, ClientKey) or isinstance(replies, bytes):
        raise UsageError("read_replies takes the event, a ClientKey and a list of replies")
    address, found = address_of(event, key.public, label), {}
    for reply in replies.values() if isinstance(replies, Mapping) else replies:
        try:
            server, statement, opening = _read(event, key, address, wire.as_bytes(reply, "a reply"))
        except InputError as error:
            raise VerificationError(f"a reply cannot be read: {error}") from None
        found[server] = statement, opening
    if missing := [server for server in event.servers if server not in found]:
        names = " and ".join(map(event.roster.describe, missing))
        raise InputError(f"the reply of {names} is missing; the value takes one from every server")
    statement = _agreed([statement for statement, _ in found.values()])
    total = reduce(add, [opening.value for _, opening in found.values()])
    return statement.decode(total.to_ints(), event.scheme.group.order)


def _read(
    event: Event, key: ClientKey, address: bytes, reply: bytes
) -> tuple[int, Statement, Opening]:
    body, signature = reply[: -wire.SIGNATURE_SIZE], reply[-wire.SIGNATURE_SIZE :]
    reader = _LABEL.reader(body)
    server = wire.read_number(reader, 1)
    if server not in event.servers or reader.take(wire.DIGEST_SIZE) != address:
        raise VerificationError("a reply is for another event, client or label")
    check_server_signature(event, server, body, signature)
    try:
        statement = Statement.read(event, reader)
        head, r = reader.consumed(), reader.take(wire.KEY_SIZE)
        shared = wire.CURVE.decode_elements(r) ** encryption.exponent_of(key)
        message = encryption.decrypt(head, key.public, r, shared, body[len(head) + len(r) :])
        commitments = statement.commitments[event.servers.index(server)]
        shares = Reader(event.scheme.group, message)
        opening = Opening.read(shares, len(commitments))
        shares.finish()
        event.scheme.verify(commitments, opening)
    except (InputError, VerificationError) as error:
        sender = event.roster.describe(server)
        raise VerificationError(f"the reply of {sender} is wrong: {error}") from None
    return server, statement, opening


def _agreed(statements: Sequence[Statement]) -> Statement:
    """One server is honest, so a statement that all have signed is true."""
    if len({statement.to_bytes() for statement in statements}) > 1:
        raise VerificationError(
            "the servers' replies disagree: one of them lies, or they are from different runs"
        )
    return statements[0]
