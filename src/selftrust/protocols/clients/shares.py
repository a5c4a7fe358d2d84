"""The payload of shared bits: how a client seals it, and what a server reads from it.

It is the commitments and their proof, an R for each server, a ciphertext for each server, and the
proof of the R's exponents, which covers all that comes before it.
"""

from collections.abc import Sequence
from functools import reduce
from operator import mul, sub
from typing import Any

from selftrust.commit import Opening
from selftrust.errors import InputError, UsageError, VerificationError
from selftrust.groups import Elements, Scalars
from selftrust.groups.reader import Reader
from selftrust.protocols.clients import encryption
from selftrust.protocols.clients.bit_proof import ProvedBits, prove_bits, proved_size, read_bits
from selftrust.protocols.clients.envelope import Envelope, header_for, wrap
from selftrust.protocols.clients.event import Event
from selftrust.protocols.clients.keys import ClientKey
from selftrust.protocols.clients.roll import client_name
from selftrust.protocols.clients.wire import CURVE, KEY_SIZE, point_of
from selftrust.runtime.public import Public, as_integer


def seal(event: Event, name: str, value: Any, key: ClientKey | None = None) -> bytes:
    """The submission of `value`: the same bytes go to every server. Seal once, and keep them.

    Without a roll, the key may be left out. The client can then read no reply.
    """
    if not isinstance(event, Event):
        raise UsageError("seal takes an Event: the servers' `inbox.event`, or Event(roster, ...)")
    key = _signer(event, client_name(name), key)
    return seal_shares(event, key, split(event, _bits_of(event, value)))


def _signer(event: Event, name: str, key: ClientKey | None) -> ClientKey:
    if key is None:
        if event.roll is not None:
            raise UsageError("this event has a roll, so seal needs the client's key")
        return ClientKey.generate(name)
    if not isinstance(key, ClientKey):
        raise UsageError(f"seal takes a ClientKey, not {type(key).__name__}")
    if event.roll is not None and event.roll.get(name) != key.public:
        problem = "has another key on" if name in event.roll else "is not on"
        raise InputError(f"{name} {problem} this event's roll")
    return key if key.name == name else ClientKey(name, key.private_key)


def _bits_of(event: Event, value: Any) -> Scalars:
    """Number by number, lowest bit first, in two's complement. An error never quotes the value."""
    try:
        given = Public.of(value)
        numbers = [as_integer(number) for number in given.values]
    except TypeError as error:
        raise InputError(f"the input cannot be used: {error}") from None
    if given.shape != event.shape:
        raise InputError(f"the input has shape {given.shape}, and the event takes {event.shape}")
    low, high = event.bounds
    if not all(low <= number <= high for number in numbers):
        raise InputError(f"the input is outside the event's range, {low:,} to {high:,}")
    residues = event.scheme.group.scalars([number % (1 << event.bits) for number in numbers])
    return residues.bits(event.bits).transpose(len(numbers))


def split(event: Event, bits: Scalars) -> list[Opening]:
    """Uniform additive shares, with blindings, for each server."""
    others = [event.scheme.random_opening(len(bits)) for _ in event.servers[1:]]
    return [event.scheme.blind(reduce(sub, [share.value for share in others], bits)), *others]


def seal_shares(event: Event, key: ClientKey, shares: Sequence[Opening]) -> bytes:
    header, k = header_for(event, key), CURVE.random_scalars(len(shares))
    sealed = [
        encryption.encrypt(header + bytes([j]), server_key(event, j), k[place], share.to_bytes())
        for place, (j, share) in enumerate(zip(event.servers, shares, strict=True))
    ]
    statement = prove_bits(event.scheme, header, shares)
    statement += b"".join(r for r, _ in sealed) + b"".join(data for _, data in sealed)
    return wrap(event, key, statement + encryption.prove_exponents(header, statement, k))


def server_key(event: Event, server: int) -> bytes:
    return point_of(event.roster.card(server).public_key)


class Layout:
    """Reads the parts of an event's payloads. Bytes that are no such part raise `InputError`."""

    def __init__(self, event: Event) -> None:
        self.scheme, self.width, count = event.scheme, event.width, len(event.servers)
        self.group = self.scheme.group
        self.places = {server: place for place, server in enumerate(event.servers)}
        self.keys = {server: server_key(event, server) for server in event.servers}
        self._cipher_size = 3 * self.width * self.group.scalar_size + encryption.TAG_SIZE
        self._r_start = proved_size(self.group, count, self.width)
        self._cipher_start = self._r_start + count * KEY_SIZE
        self._proof_start = self._cipher_start + count * self._cipher_size
        self.size = self._proof_start + encryption.KNOWLEDGE_SIZE

    def proofs(self, envelope: Envelope) -> tuple[ProvedBits, tuple[Elements, Scalars]]:
        """What anyone can check: the bits' equation, and the terms of the exponents' proof."""
        header, payload = envelope.header, envelope.payload
        if len(payload) != self.size:
            raise InputError(f"its payload has {len(payload):,} bytes, not {self.size:,}")
        bits = read_bits(self.scheme, header, payload[: self._r_start], len(self.keys), self.width)
        r = CURVE.decode_elements(payload[self._r_start : self._cipher_start])
        statement, proof = payload[: self._proof_start], payload[self._proof_start :]
        return bits, encryption.exponent_terms(header, statement, r, proof)

    def commitment_bytes(self, envelope: Envelope, server: int) -> bytes:
        return self._part(envelope, 0, self.width * self.group.element_size, server)

    def commitments(self, envelope: Envelope, server: int) -> Elements:
        return self.group.decode_elements(self.commitment_bytes(envelope, server))

    def of_bits(self, commitments: Elements) -> Elements:
        """From all servers' commitments, those to the bits."""
        starts = range(0, len(commitments), self.width)
        return reduce(mul, [commitments[start : start + self.width] for start in starts])

    def r(self, envelope: Envelope, server: int) -> Elements:
        return CURVE.decode_elements(self._part(envelope, self._r_start, KEY_SIZE, server))

    def opening(self, envelope: Envelope, server: int, shared: Elements) -> Opening | None:
        """What the server was sent, given R^y; `None` if that is not an opening of anything."""
        r = self._part(envelope, self._r_start, KEY_SIZE, server)
        data = self._part(envelope, self._cipher_start, self._cipher_size, server)
        context = envelope.header + bytes([server])
        try:
            message = encryption.decrypt(context, self.keys[server], r, shared, data)
            return Opening.read(Reader(self.group, message), self.width)
        except (InputError, VerificationError):
            return None

    def opens(self, envelope: Envelope, server: int, opening: Opening | None) -> bool:
        """Whether this is the opening of the server's commitments."""
        if opening is None:
            return False
        try:
            self.scheme.verify(self.commitments(envelope, server), opening)
        except VerificationError:
            return False
        return True

    def _part(self, envelope: Envelope, start: int, size: int, server: int) -> bytes:
        start += envelope.start + self.places[server] * size
        return envelope.data[start : start + size]
