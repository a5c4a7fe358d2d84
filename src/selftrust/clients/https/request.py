"""One request to one server, which must prove that it holds the key of its card."""

import contextlib
import http.client
import json
import socket
import ssl
import threading
from collections.abc import Iterator
from functools import cache

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec

from selftrust.clients.https.routes import Route
from selftrust.errors import PeerLost, SetupMismatch
from selftrust.net.address import Address
from selftrust.net.card import fingerprint
from selftrust.protocols.clients.envelope import Refused

LARGEST_ANSWER = 1 << 26
_LONGEST_MESSAGE = 300


def request(
    address: Address, pin: bytes, route: Route, body: bytes | None, seconds: float
) -> bytes:
    """PUT the body, or GET if there is none. Nothing is sent until the key has matched `pin`."""
    try:
        with (
            socket.create_connection((address.host, address.port), seconds) as plain,
            _cut_off_after(seconds, plain),
            _context().wrap_socket(plain) as secure,
        ):
            if _fingerprint_of(secure) != pin:
                raise SetupMismatch(
                    f"{address} answered with another key; check the address, and that no proxy "
                    "on the way ends TLS"
                )
            status, answer = _converse(secure, address, route, body)
    except (OSError, http.client.HTTPException) as error:
        raise PeerLost(_explain(address, error)) from None
    if status != http.HTTPStatus.OK:
        raise _refusal(address, status, answer)
    return answer


@cache
def _context() -> ssl.SSLContext:
    # The handshake still proves that the server holds its certificate's key, which is pinned.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


@contextlib.contextmanager
def _cut_off_after(seconds: float, connection: socket.socket) -> Iterator[None]:
    """A socket's own time-out starts again with every byte that a server lets trickle."""
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        with contextlib.suppress(OSError):
            twin.shutdown(socket.SHUT_RDWR)

    with connection.dup() as twin:
        timer = threading.Timer(seconds, cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            if expired.is_set():
                raise TimeoutError


def _fingerprint_of(secure: ssl.SSLSocket) -> bytes | None:
    try:
        key = x509.load_der_x509_certificate(secure.getpeercert(True) or b"").public_key()
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
        return None
    return fingerprint(key) if isinstance(key, ec.EllipticCurvePublicKey) else None


def _converse(
    secure: ssl.SSLSocket, address: Address, route: Route, body: bytes | None
) -> tuple[int, bytes]:
    secure.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection = http.client.HTTPConnection(address.host, address.port)
    connection.sock = secure
    # A server that refuses a large body may hang up on it, and has then said why.
    with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
        connection.request("GET" if body is None else "PUT", str(route), body)
    with connection.getresponse() as response:
        if response.chunked:  # No site sends chunks, and a negative size would escape the limit.
            raise http.client.UnknownTransferEncoding
        stated = response.length or 0
        answer = b"" if stated > LARGEST_ANSWER else response.read(LARGEST_ANSWER + 1)
        if max(stated, len(answer)) > LARGEST_ANSWER:
            raise SetupMismatch(f"{address} sent more than {LARGEST_ANSWER:,} bytes")
        if response.length:
            raise http.client.IncompleteRead(answer)
        return response.status, answer


def _refusal(address: Address, status: int, answer: bytes) -> Refused | SetupMismatch:
    try:
        table = json.loads(answer)
    except (ValueError, RecursionError):
        table = None
    match table:
        case {"reason": "unknown-event"}:
            return SetupMismatch(f"{address} does not hold this event; compare the definitions")
        case {"reason": str(reason), "message": str(message)}:
            return Refused(_printable(reason), _printable(message))
    return SetupMismatch(f"{address} answered with the status {status} and no reason")


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text[:_LONGEST_MESSAGE]))


def _explain(address: Address, error: Exception) -> str:
    match error:
        case socket.gaierror():
            return f"the name {address.host} does not resolve"
        case ConnectionRefusedError():
            return f"{address} refused the connection"
        case TimeoutError():
            return f"no answer from {address} in time"
        case ConnectionError() | ssl.SSLEOFError() | http.client.IncompleteRead():
            return f"{address} closed the connection"
        case ssl.SSLError() | http.client.HTTPException():
            return f"what answers at {address} is not a selftrust site"
    return f"cannot connect to {address} ({getattr(error, 'strerror', None) or error})"
