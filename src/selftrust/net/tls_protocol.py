"""TLS on a TCP transport, in the few steps that a round of short messages can afford.

Twisted's own wrapper sends only in the reactor's next turn, and its layers cost several times the
encryption. OpenSSL is not given the socket either: a read would then last for as long as a peer
sent records without data, and no timer would run meanwhile.
"""

import contextlib
from abc import ABC, abstractmethod
from typing import Any

from OpenSSL import SSL, crypto
from twisted.internet.interfaces import IPullProducer
from twisted.internet.protocol import Protocol, connectionDone
from twisted.python.failure import Failure
from zope.interface import implementer

from selftrust.net.tls import certified_fingerprint

_RECORD = 1 << 14
_LONG = 1 << 16
"""A write of this size waits for the reactor, so that a long message leaves time for all else."""


class Batch:
    """Connections that hold back short writes while any of them reads.

    All that one read causes then goes to each peer in one record and one system call.
    """

    def __init__(self) -> None:
        self.open = False
        self.writers: list[TlsProtocol] = []


@implementer(IPullProducer)
class TlsProtocol(Protocol, ABC):
    """One end of a connection. A subclass judges the peer's key, and takes the plain bytes."""

    transport: Any

    def __init__(self, context: SSL.Context, batch: Batch, *, client: bool) -> None:
        self.tls_failed = False
        self._tls = SSL.Connection(context)
        self._tls.set_verify(SSL.VERIFY_PEER | SSL.VERIFY_FAIL_IF_NO_PEER_CERT, self._verify)
        if client:
            self._tls.set_connect_state()
        else:
            self._tls.set_accept_state()
        self._batch = batch
        self._unsent: list[bytes] = []
        self._shaking_hands = True
        self._reading = True
        self._writing = False
        self._queued = False
        """Whether the transport holds bytes that the socket has yet to take."""

    @abstractmethod
    def accepts(self, fingerprint: bytes | None) -> bool:
        """Judge a peer by its key's fingerprint, which is None for a key of the wrong kind."""

    @abstractmethod
    def secured(self, fingerprint: bytes | None) -> None:
        """The handshake is done, with the holder of this key."""

    @abstractmethod
    def plain_received(self, data: bytes) -> None: ...

    @abstractmethod
    def congested(self) -> None:
        """What is written now has to wait."""

    @abstractmethod
    def drained(self) -> None:
        """The socket has taken all that was written."""

    def write(self, data: bytes) -> None:
        """Nothing is sent before the handshake is done, or after either end has closed."""
        self._unsent.append(data)
        if self._batch.open and len(data) < _LONG:
            self._batch.writers.append(self)
        else:
            self._send_unsent()

    def close(self) -> None:
        # TLS sends its closing alert and reads on until the peer's comes. So the socket has no
        # unread data when it is closed, which would cause a reset and could destroy a notice.
        self._send_unsent()
        if self._writing:
            self._writing = False
            with contextlib.suppress(SSL.Error):
                self._tls.shutdown()
            self._send_records()

    def reset(self) -> None:
        """End the connection, and discard what is on its way in either direction."""
        self._reading = self._writing = False
        self.transport.abortConnection()

    # What Twisted calls.

    def connectionMade(self) -> None:
        self._socket = self.transport.getHandle()
        self.transport.registerProducer(self, False)
        self._shake_hands()

    def dataReceived(self, data: bytes) -> None:
        batch = self._batch
        batch.open = True
        try:
            self._read(data)
        finally:
            batch.open = False
            writers, batch.writers = batch.writers, []
            for writer in writers:
                writer._send_unsent()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self.connected = 0
        self._reading = self._writing = False
        del self._tls  # It refers to this object through a callback.

    def resumeProducing(self) -> None:
        if self._queued:
            self._queued = False
            self.drained()

    def stopProducing(self) -> None:
        self.congested()

    def _verify(
        self, _: SSL.Connection, presented: crypto.X509, error: int, depth: int, ok: int
    ) -> bool:
        # Only the certificate at depth 0 holds the key with which the peer signs the handshake.
        return depth > 0 or self.accepts(certified_fingerprint(presented))

    def _shake_hands(self) -> bool:
        """Take the handshake as far as it goes. Gives whether it is done."""
        try:
            self._tls.do_handshake()
        except SSL.WantReadError:
            self._send_records()
        except SSL.Error:
            self._fail()
        else:
            self._shaking_hands, self._writing = False, True
            self._send_records()
            self.secured(certified_fingerprint(self._tls.get_peer_certificate()))
        return not self._shaking_hands

    def _read(self, data: bytes) -> None:
        self._tls.bio_write(data)
        if self._shaking_hands and not self._shake_hands():
            return
        while self._reading:
            try:
                plain = self._tls.recv(_RECORD)
            except SSL.WantReadError:
                return
            except SSL.ZeroReturnError:
                self.close()
                self._hang_up()
            except SSL.Error:
                self._fail()
            else:
                self.plain_received(plain)

    def _send_unsent(self) -> None:
        unsent, self._unsent = self._unsent, []
        if unsent and self._writing:
            try:
                self._tls.sendall(b"".join(unsent))
            except SSL.Error:
                self._fail()
            else:
                self._send_records()

    def _send_records(self) -> None:
        """Pass on what TLS has made: straight to the socket, which nearly always has room."""
        more = True
        while more:
            try:
                records = self._tls.bio_read(_LONG)
            except SSL.WantReadError:
                return
            more = len(records) == _LONG
            try:
                sent = 0 if more or self._queued else self._socket.send(records)
            except OSError:
                sent = 0  # The transport tries again, and reports a lasting error.
            if sent < len(records):
                self._queued = True
                self.transport.write(records[sent:])
                self.congested()

    def _fail(self) -> None:
        self.tls_failed = True
        self._send_records()  # The alert that says why.
        self._hang_up()

    def _hang_up(self) -> None:
        self._reading = self._writing = False
        self.transport.unregisterProducer()  # The socket stays open for as long as it has one.
        self.transport.loseConnection()
