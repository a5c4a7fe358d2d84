"""The signed envelope of a submission, whatever it holds, and the reasons for turning one away."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Protocol

from selftrust.errors import InputError, VerificationError
from selftrust.net import Roster
from selftrust.protocols.clients import wire
from selftrust.protocols.clients.keys import ClientKey
from selftrust.protocols.clients.roll import Roll
from selftrust.protocols.clients.wire import DIGEST_SIZE, KEY_SIZE, SIGNATURE_SIZE

_LABEL = wire.Label("submission", 1)
OVERHEAD = len(_LABEL.line) + DIGEST_SIZE + wire.LONGEST_NAME + KEY_SIZE + SIGNATURE_SIZE
"""The most that an envelope adds to its payload."""


class Refused(InputError):
    """A server has turned a submission away. `reason` is one word for programs to act on."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.reason, str(self))


class Occasion(Protocol):
    """What envelopes, receipts and lists need to know of an event."""

    @property
    def digest(self) -> bytes: ...
    @property
    def roster(self) -> Roster: ...
    @property
    def servers(self) -> tuple[int, ...]: ...
    @property
    def roll(self) -> Roll | None: ...
    @property
    def capacity(self) -> int: ...


@dataclass(frozen=True, slots=True)
class Envelope:
    event: bytes
    name: str
    key: bytes
    digest: bytes
    """What tells one submission from another. It leaves out the signature, which is malleable."""
    data: bytes = field(repr=False)
    start: int

    @property
    def header(self) -> bytes:
        """The event, the name and the key. Every proof in the payload is bound to these bytes."""
        return self.data[: self.start]

    @property
    def payload(self) -> bytes:
        return self.data[self.start : -SIGNATURE_SIZE]

    @staticmethod
    def parse(data: bytes, *, any_name: bool = False) -> "Envelope":
        """Take a submission apart without judging it."""
        reader = _LABEL.reader(data)
        read_name = wire.read_any_name if any_name else wire.read_name
        event, name, key = reader.take(DIGEST_SIZE), read_name(reader), reader.take(KEY_SIZE)
        start = len(reader.consumed())
        reader.take(SIGNATURE_SIZE)
        digest = hashlib.sha256(data[:-SIGNATURE_SIZE]).digest()
        return Envelope(event, name, key, digest, data, start)


def header_for(event: Occasion, key: ClientKey) -> bytes:
    return _LABEL.line + event.digest + wire.name_field(key.name) + key.public


def wrap(event: Occasion, key: ClientKey, payload: bytes) -> bytes:
    body = header_for(event, key) + payload
    return body + wire.sign(key.private_key, body)


def unwrap(event: Occasion, data: bytes, max_size: int, *, any_name: bool = False) -> Envelope:
    """The envelope, if a client who may take part has signed it for this event. Else `Refused`.

    With `any_name` the roll alone judges the name, and a refusal's message is not fit to be shown.
    """
    if len(data) > max_size:
        raise Refused("too-large", f"a submission to this event has at most {max_size:,} bytes")
    try:
        envelope = Envelope.parse(data, any_name=any_name)
        key = wire.key_at(envelope.key)
    except InputError as error:
        raise Refused("malformed", f"the submission cannot be read: {error}") from None
    name = envelope.name
    if envelope.event != event.digest:
        raise Refused("other-event", "the submission was sealed for another event, or other terms")
    if event.roll is not None and event.roll.get(name) != envelope.key:
        raise Refused("stranger", f"{name} is not on the roll with this key")
    try:
        wire.verify(key, data[:-SIGNATURE_SIZE], data[-SIGNATURE_SIZE:], name)
    except VerificationError as error:
        raise Refused("signature", str(error)) from None
    return envelope
