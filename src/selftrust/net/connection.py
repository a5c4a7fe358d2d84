"""One TLS connection, from its handshake until a mesh has taken it over and is done with it."""

import contextlib
import typing

from OpenSSL import SSL
from twisted.internet.defer import Deferred
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure

from selftrust.net import tcp_info
from selftrust.net.clock import Clock
from selftrust.net.frames import WINDOW, FrameReader, Kind, Violation, frame
from selftrust.net.hello import Hello
from selftrust.net.link import Link
from selftrust.net.mesh import LINGER
from selftrust.net.roster import Roster
from selftrust.net.tls_protocol import Batch, TlsProtocol

SETUP_TIME = 10.0
"""Seconds within which a connection must become a session's, or be dropped."""

_MOST_EARLY_BYTES = 2 * WINDOW


class SetupEvents(typing.Protocol):
    """What a connection reports once its peer is authenticated, and until a link has it."""

    def greeted(self, connection: "Connection", hello: Hello) -> None: ...

    def frame_received(self, connection: "Connection", kind: Kind, payload: bytes) -> None: ...

    def violated(self, connection: "Connection", violation: Violation) -> None: ...

    def lost(self, connection: "Connection") -> None: ...


class Connection(TlsProtocol):
    """It sends its hello as soon as the handshake is done, and nothing to a stranger."""

    def __init__(
        self,
        clock: Clock,
        context: SSL.Context,
        batch: Batch,
        roster: Roster,
        hello: Hello,
        events: SetupEvents,
        dialled: int | None,
    ) -> None:
        super().__init__(context, batch, client=dialled is not None)
        self.dialled = dialled
        """The party that this end called. None if the other end called."""
        self.party = 0
        """The peer's number, or 0 until the handshake has proved it."""
        self.hello: Hello | None = None
        self.refused_key: bytes | None = None
        self.timed_out = False
        self.closing = False
        self.early = bytearray()
        """Frames of a session that has begun at the peer, but not yet here."""
        self._kept = False
        self._dropped = False
        self._clock = clock
        self._roster = roster
        self._own_hello = hello
        self._events = events
        self._reader = FrameReader()
        self._link: Link | None = None
        self._waiters: list[Deferred[None]] = []

    @property
    def attached(self) -> bool:
        return self._link is not None

    @property
    def expendable(self) -> bool:
        """Whether the other end called, and no session has a use for the connection."""
        return self.dialled is None and not self._kept and not self._dropped

    def accepts(self, fingerprint: bytes | None) -> bool:
        party = self._roster.find(fingerprint)
        if party is not None and self.dialled in (None, party):
            return True
        self.refused_key = fingerprint or b""
        return False

    def keep(self) -> None:
        """Lift the time limit, since a session will use this connection."""
        self._kept = True
        self._cancel_deadline()

    def hold(self, kind: Kind, payload: bytes) -> None:
        """Save a frame for the link."""
        self.early += frame(kind, payload)
        if len(self.early) > _MOST_EARLY_BYTES:
            raise Violation("more messages than it may before they are asked for")

    def dismiss(self) -> None:
        """Close. An authenticated peer has a moment to read what was written."""
        if not self.party:
            self.drop()
        elif self.connected and not self.closing:
            self.close()
            self._cancel_deadline()
            self._deadline = self._clock.callLater(LINGER, self.abort)

    def drop(self) -> None:
        if not self._dropped:
            self._dropped = self.closing = True
            self._cancel_deadline()
            self.reset()

    def when_ended(self) -> Deferred[None]:
        waiter: Deferred[None] = Deferred()
        self._waiters.append(waiter)
        return waiter

    # The wire that a link uses.

    def attach(self, link: Link) -> None:
        self._link = link
        early, self.early = bytes(self.early), bytearray()
        if early := early + self._reader.drain():
            link.data_received(early)

    def close(self) -> None:
        self.closing = True
        super().close()

    def abort(self) -> None:
        # A reset would discard what the kernel has yet to send.
        self.closing = True
        self.transport.connectionLost(connectionDone)

    def unacknowledged(self) -> float:
        return tcp_info.unacknowledged(self._socket)

    # What Twisted and TLS call.

    def connectionMade(self) -> None:
        self._deadline = self._clock.callLater(SETUP_TIME, self._time_out)
        with contextlib.suppress(OSError):  # Some systems refuse if the peer has already gone.
            self.transport.setTcpNoDelay(True)
            self.transport.setTcpKeepAlive(True)
        super().connectionMade()

    def secured(self, fingerprint: bytes | None) -> None:
        # The handshake has checked the pin already. Who the peer is, though, is taken from the
        # finished handshake, so nothing rests on how OpenSSL walks a chain of certificates.
        party = self._roster.find(fingerprint)
        if party is None or not self.accepts(fingerprint):
            self.drop()
            return
        self.party = party
        self.write(frame(Kind.HELLO, self._own_hello.encode()))

    def plain_received(self, data: bytes) -> None:
        if self._link is not None:
            self._link.data_received(data)
        elif self.party and not self.closing:
            self._reader.feed(data)
            try:
                self._read_setup_frames()
            except Violation as violation:
                self._events.violated(self, violation)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        super().connectionLost(reason)
        self._cancel_deadline()
        if self._link is not None:
            self._link.connection_lost()
        elif self.party:
            self._events.lost(self)
        while self._waiters:
            self._waiters.pop(0).callback(None)

    def congested(self) -> None:
        if self._link is not None:
            self._link.pause_writing()

    def drained(self) -> None:
        if self._link is not None:
            self._link.resume_writing()

    def _read_setup_frames(self) -> None:
        while not (self.closing or self.attached) and (received := self._reader.next_frame()):
            kind, payload = received
            if self.hello is not None:
                self._events.frame_received(self, kind, payload)
            elif kind is Kind.HELLO:
                self.hello = Hello.decode(payload)
                self._events.greeted(self, self.hello)
            else:
                raise Violation(f"a {kind.name} frame before its hello")

    def _cancel_deadline(self) -> None:
        if self._deadline.active():
            self._deadline.cancel()

    def _time_out(self) -> None:
        self.timed_out = True
        self.abort()
