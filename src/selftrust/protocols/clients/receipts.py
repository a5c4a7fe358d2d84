"""A server's signed word that it holds a submission and will bring it to the close."""

from selftrust.errors import InputError, VerificationError
from selftrust.net import Identity
from selftrust.protocols.clients import wire
from selftrust.protocols.clients.envelope import Envelope, Occasion

_LABEL = wire.Label("receipt", 1)


def make_receipt(event: Occasion, server: int, identity: Identity, digest: bytes) -> bytes:
    body = _LABEL.line + event.digest + bytes([server]) + digest
    return body + wire.sign(identity.private_key, body)


def check_receipt(event: Occasion, data: bytes, receipt: bytes) -> int:
    """The number of the server that gave `receipt` for the submission `data`.

    Anything but such a receipt raises `VerificationError`.
    """
    digest = Envelope.parse(wire.as_bytes(data, "a submission")).digest
    try:
        reader = _LABEL.reader(wire.as_bytes(receipt, "a receipt"))
        occasion, server = reader.take(wire.DIGEST_SIZE), wire.read_number(reader, 1)
        subject, body = reader.take(wire.DIGEST_SIZE), reader.consumed()
        signature = reader.take(wire.SIGNATURE_SIZE)
        reader.finish()
    except InputError as error:
        raise VerificationError(f"the receipt cannot be read: {error}") from None
    if occasion != event.digest or server not in event.servers:
        raise VerificationError("the receipt is of another event")
    if subject != digest:
        raise VerificationError("the receipt is for another submission")
    check_server_signature(event, server, body, signature)
    return server


def check_server_signature(event: Occasion, server: int, body: bytes, signature: bytes) -> None:
    roster = event.roster
    wire.verify(roster.card(server).public_key, body, signature, roster.describe(server))
