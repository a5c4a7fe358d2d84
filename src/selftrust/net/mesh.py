"""A party's connections to all other members of a session, and the life of that session."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from twisted.internet.defer import Deferred
from twisted.logger import Logger
from twisted.python.failure import Failure

from selftrust.errors import CheatingDetected, PeerLost, SelftrustError, SetupMismatch, UsageError
from selftrust.net.clock import Clock, Timer
from selftrust.net.frames import MAX_MESSAGE, STREAM_SIZE, Kind, Violation, frame
from selftrust.net.inbox import Deliver
from selftrust.net.link import Link, Wire
from selftrust.net.notices import decode_notice, encode_notice, secondhand
from selftrust.net.watchdog import Watchdog

GRACE = 2.0
"""Seconds for which a party may look for itself at a fault that a peer has reported."""

LINGER = 1.0
"""Seconds for which a party that aborts waits for its peers to take its notice."""

_log = Logger()


@dataclass(frozen=True)
class Member:
    description: str
    fingerprint: bytes
    timeout: float


class Mesh:
    """Ordered streams of messages between the members of a session.

    The first error ends the session for everyone. All calls belong on the thread of `clock`.
    """

    def __init__(
        self,
        me: int,
        members: Mapping[int, Member],
        wires: Mapping[int, Wire],
        clock: Clock,
        max_wait: float,
    ) -> None:
        self.me = me
        self.members = tuple(sorted(members))
        self.peers = tuple(party for party in self.members if party != me)
        self.identities = tuple(members[party].fingerprint for party in self.members)
        self._members = members
        self._clock = clock
        self._links = {peer: Link(peer, wires[peer], self, clock.seconds) for peer in self.peers}
        self._failure: BaseException | None = None
        self._reported: SelftrustError | None = None
        self._failure_callbacks: list[Callable[[BaseException], object]] = []
        self._closing = False
        self._ended = False
        self._timer: Timer | None = None
        self._disconnect_waiters: list[Deferred[None]] = []
        self._watchdog = Watchdog(
            clock,
            self._links,
            timeout=members[me].timeout,
            max_wait=max_wait,
            peer_timeout=min(members[peer].timeout for peer in self.peers),
            describe=self.describe,
            expired=lambda error: self._fail(self._reported or error),
        )
        for link in self._links.values():
            link.wire.attach(link)

    def describe(self, party: int) -> str:
        """How messages name a party: "party 2 (bob)"."""
        return self._members[party].description if party in self._members else f"party {party}"

    def send(self, to: int, stream: bytes, data: bytes) -> None:
        """Queue a message. After a failure, or a peer's report of one, raise that error.

        A large message goes out only when its receiver asks for it.
        """
        if self._failure is not None:
            raise self._failure
        if self._reported is not None:
            raise self._reported
        link = self._link(to, stream)
        if len(data) > MAX_MESSAGE:
            raise UsageError(f"a message may have at most 1 GiB, not {len(data)} bytes")
        link.outbox.send(stream, bytes(data))

    def receive(self, sender: int, stream: bytes, max_size: int) -> Deferred[bytes]:
        """The next message from `sender` on `stream`. Cancelling discards that message."""
        result: Deferred[bytes] = Deferred()
        self.expect(sender, stream, max_size, result.callback)
        return result

    def expect(self, sender: int, stream: bytes, max_size: int, deliver: Deliver) -> None:
        """As `receive`, but the message or the failure goes to `deliver`, perhaps at once."""
        if self._failure is not None:
            deliver(Failure(self._failure))  # type: ignore[no-untyped-call]
            return
        link = self._link(sender, stream)
        try:
            link.inbox.receive(stream, max_size, deliver)
        except Violation as violation:
            self.link_violated(link, violation)
        if link.heard_goodbye or not link.open:
            self._review(link)

    def computing(self) -> AbstractContextManager[None]:
        """Send keep-alives during the block, even if a receive is outstanding."""
        return self._watchdog.computing()

    def on_failure(self, callback: Callable[[BaseException], object]) -> None:
        """Call `callback` once with the session's first error; at once if there has been one."""
        if self._failure is None:
            self._failure_callbacks.append(callback)
        else:
            callback(self._failure)

    def abort(self, error: BaseException) -> Deferred[None]:
        """Fail the session and tell the peers why. Succeeds when the connections are closed."""
        if self._ended and self._failure is None:
            self._set_timer(LINGER, self._cut_connections)
        self._fail(error)
        return self._when_disconnected()

    def close(self) -> Deferred[None]:
        """End the session in order, once every peer does. Fails if the session does."""
        if self._reported is not None:
            self._fail(self._reported)
        if not self._closing:
            self._closing = True
            self._watchdog.start_closing()
            # A party that has left a message unread says goodbye to nobody.
            for link in sorted(self._links.values(), key=lambda link: not link.inbox.has_unread):
                self._review(link)
        return self._when_disconnected().addCallback(self._raise_failure)

    # What the links report.

    def link_heard(self, link: Link, progress: bool) -> None:
        self._watchdog.heard(link, progress)
        if self._closing or link.heard_goodbye:
            self._review(link)

    def link_drained(self, link: Link) -> None:
        if not link.outbox.empty:
            self._watchdog.worked()
        self._review(link)

    def link_noticed(self, link: Link, notice: bytes) -> None:
        error = decode_notice(notice, link.party, self.describe(link.party), self.members)
        link.close()
        if self._reported is None:
            if isinstance(error, PeerLost) or self._closing:
                self._fail(error)
                return
            self._reported = error
            self._set_timer(GRACE, lambda: self._fail(error))
        self._review(link)

    def link_violated(self, link: Link, violation: Violation) -> None:
        self._fail(CheatingDetected(f"{self.describe(link.party)} sent {violation}", [link.party]))

    def link_lost(self, link: Link) -> None:
        if self._ended:
            self._note_disconnection()
        elif self._reported is not None or link.finished:
            self._review(link)
        else:
            message = f"the connection to {self.describe(link.party)} was lost"
            self._fail(secondhand(PeerLost(message, [link.party])))

    def _link(self, party: int, stream: bytes) -> Link:
        if self._closing:
            raise UsageError("the session is closed")
        if party not in self._links:
            raise UsageError(f"party {party!r} is not a peer of {self.describe(self.me)}")
        if type(stream) is not bytes or len(stream) != STREAM_SIZE:
            raise UsageError(f"a stream is named by {STREAM_SIZE} bytes")
        return self._links[party]

    def _review(self, link: Link) -> None:
        """Draw the consequences of a peer's end, or of this party's."""
        if self._ended:
            return
        if self._reported is not None and not link.open:
            link.inbox.fail_receives(self._reported)
        elif link.heard_goodbye and link.inbox.has_unmatched:
            self._diverged(link, "has finished, while {me} still expects a message from it")
        elif self._closing and link.inbox.has_unread:
            self._diverged(link, "sent a message that {me} finished without reading")
        elif self._closing:
            link.say_goodbye()
            if all(link.finished for link in self._links.values()):
                self._end(linger=self._members[self.me].timeout)

    def _diverged(self, link: Link, how: str) -> None:
        how = how.format(me=self.describe(self.me))
        message = f"the programs diverged: {self.describe(link.party)} {how}"
        self._fail(SetupMismatch(message, [link.party]))

    def _fail(self, error: BaseException) -> None:
        if self._ended:
            return
        self._failure = error
        notice = frame(Kind.NOTICE, encode_notice(error))
        for link in self._links.values():
            link.write(notice)
        # Waiters for the disconnection come last, so that they find everything else settled.
        waiters, self._disconnect_waiters = self._disconnect_waiters, []
        self._end(linger=LINGER)
        # On a cut link no notice would get through, so there is nothing to linger for.
        for link in filter(self._watchdog.is_cut, self._links.values()):
            self._clock.callLater(0, partial(self._disconnect, link))
        for callback in self._failure_callbacks:
            with _log.failuresHandled("in a callback for the failure of a session"):
                callback(error)
        self._failure_callbacks.clear()
        for link in self._links.values():
            link.inbox.drop_unread()
            link.inbox.fail_receives(error)
            link.outbox.abandon()
        self._disconnect_waiters += waiters
        self._note_disconnection()

    def _end(self, linger: float) -> None:
        self._ended = True
        self._watchdog.stop()
        self._set_timer(linger, self._cut_connections)
        for link in self._links.values():
            link.close()
        self._note_disconnection()

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        self._cancel_timer()
        self._timer = self._clock.callLater(seconds, action)

    def _cancel_timer(self) -> None:
        if self._timer is not None and self._timer.active():
            self._timer.cancel()

    def _cut_connections(self) -> None:
        for link in self._links.values():
            self._disconnect(link)

    def _disconnect(self, link: Link) -> None:
        if link.connected:
            link.wire.abort()

    def _when_disconnected(self) -> Deferred[None]:
        waiter: Deferred[None] = Deferred()
        self._disconnect_waiters.append(waiter)
        self._note_disconnection()
        return waiter

    def _note_disconnection(self) -> None:
        if self._ended and not any(link.connected for link in self._links.values()):
            self._cancel_timer()
            while self._disconnect_waiters:
                self._disconnect_waiters.pop(0).callback(None)

    def _raise_failure(self, _: None) -> None:
        if self._failure is not None:
            raise self._failure
