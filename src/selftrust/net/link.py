"""One party's end of its connection to one peer: frames go in, and events come out."""

from collections.abc import Callable
from typing import Protocol

from selftrust.net.frames import BEATS, PARTIES, FrameReader, Kind, Violation, frame
from selftrust.net.inbox import Inbox
from selftrust.net.outbox import Outbox

_ENDED_BY_GOODBYE = (Kind.MESSAGE, Kind.OFFER, Kind.GOODBYE)


class Wire(Protocol):
    """An authenticated, ordered stream of bytes to one peer."""

    def attach(self, link: "Link") -> None:
        """From now on, tell `link` of data, of back-pressure and of the connection's end."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None:
        """Deliver what is written, then end the connection."""

    def abort(self) -> None:
        """End the connection now. It is called from timers only."""

    def unacknowledged(self) -> float:
        """For how many seconds the peer's host has not answered what is sent. 0 if unknown."""


class LinkEvents(Protocol):
    """What a link tells its mesh."""

    def link_heard(self, link: "Link", progress: bool) -> None:
        """Bytes came. `progress` says that they were more than beats."""

    def link_drained(self, link: "Link") -> None:
        """The transport has taken all that it was given."""

    def link_noticed(self, link: "Link", notice: bytes) -> None: ...

    def link_violated(self, link: "Link", violation: Violation) -> None: ...

    def link_lost(self, link: "Link") -> None: ...


class Link:
    def __init__(
        self, party: int, wire: Wire, events: LinkEvents, now: Callable[[], float]
    ) -> None:
        self.party = party
        self.wire = wire
        self.inbox = Inbox(self.write, now)
        self.outbox = Outbox(self.write, now)
        self.said_goodbye = False
        self.heard_goodbye = False
        self.open = True
        """Whether frames still pass. The connection outlives this while it is being closed."""
        self.connected = True
        self.waits_for = 0
        """The parties, as bits, for which the peer says that it only waits. 0 while it works."""
        self._events = events
        self._reader = FrameReader()
        self._handlers: dict[Kind, Callable[[bytes], None]] = {
            Kind.MESSAGE: self.inbox.on_message,
            Kind.OFFER: self.inbox.on_offer,
            Kind.PART: self.inbox.on_part,
            Kind.STALLED: self.inbox.on_stalled,
            Kind.ACCEPT: self.outbox.on_accept,
            Kind.CREDIT: self.outbox.on_credit,
            Kind.WANT: self.outbox.on_want,
            Kind.RESUME: self.outbox.on_resume,
            Kind.GOODBYE: self._on_goodbye,
            Kind.NOTICE: lambda notice: events.link_noticed(self, notice),
        }

    @property
    def finished(self) -> bool:
        """Whether both ends have said goodbye and owe each other nothing."""
        goodbyes = self.said_goodbye and self.heard_goodbye
        return goodbyes and self.outbox.empty and not self.inbox.outstanding

    def write(self, data: bytes) -> None:
        if self.open:
            self.wire.write(data)

    def say_goodbye(self) -> None:
        """Promise that no further message follows, once that is true. Parts still may."""
        if not self.said_goodbye and self.outbox.all_announced:
            self.said_goodbye = True
            self.write(frame(Kind.GOODBYE))

    def close(self) -> None:
        if self.open:
            self.open = False
            self.wire.close()

    def data_received(self, data: bytes) -> None:
        if not self.open:
            return
        self._reader.feed(data)
        progress, self.waits_for = False, 0
        try:
            while self.open and (received := self._reader.next_frame()):
                kind, payload = received
                self.waits_for = PARTIES.unpack(payload)[0] if kind is Kind.WAITING else 0
                if kind in self._handlers:
                    progress = True
                    self._handlers[kind](payload)
                elif kind not in BEATS:
                    late = self.heard_goodbye and kind in _ENDED_BY_GOODBYE
                    when = "after its goodbye" if late else "out of turn"
                    raise Violation(f"a {kind.name} frame {when}")
        except Violation as violation:
            self._events.link_violated(self, violation)
        else:
            self._events.link_heard(self, progress)

    def pause_writing(self) -> None:
        self.outbox.pause()

    def resume_writing(self) -> None:
        self.outbox.unpause()
        self._events.link_drained(self)

    def connection_lost(self) -> None:
        if self.connected:
            self.connected = self.open = False
            self._events.link_lost(self)

    def _on_goodbye(self, _: bytes) -> None:
        self.heard_goodbye = True
        for kind in _ENDED_BY_GOODBYE:
            del self._handlers[kind]
