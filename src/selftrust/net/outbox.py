"""The messages on their way to one peer. `inbox` is the other end.

A small message goes out at once if it fits the peer's window. A large one is offered, and sent in
parts when the peer accepts it. When the window is full the outbox says that it has stalled, and
until it is told to resume it sends only what the peer names as wanted. So unread messages on one
stream never hold up another stream.
"""

from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from selftrust.net.frames import (
    CHUNK,
    MAX_RECEIVES,
    NUMBER,
    WINDOW,
    Kind,
    Violation,
    frame,
    window_cost,
)


@dataclass(slots=True, repr=False)
class _Outgoing:
    data: bytes
    since: float
    offset: int = 0


_Queues = OrderedDict[bytes, deque[_Outgoing]]
"""Messages by stream, oldest first. No queue is empty."""


def _push(queues: _Queues, stream: bytes, message: _Outgoing) -> None:
    queues.setdefault(stream, deque()).append(message)


def _pop(queues: _Queues, stream: bytes) -> _Outgoing:
    message = queues[stream].popleft()
    if not queues[stream]:
        del queues[stream]
    return message


class Outbox:
    def __init__(self, write: Callable[[bytes], None], now: Callable[[], float]) -> None:
        self._write = write
        self._now = now
        self._in_window = 0
        self._stalled = False
        self._paused = False
        self._wanted: Counter[bytes] = Counter()
        self._backlog: _Queues = OrderedDict()
        self._offered: _Queues = OrderedDict()
        self._accepted: _Queues = OrderedDict()

    @property
    def all_announced(self) -> bool:
        """Whether the peer has been sent every message, or its offer."""
        return not self._backlog

    @property
    def empty(self) -> bool:
        return not (self._backlog or self._offered or self._accepted)

    def waiting_since(self) -> float | None:
        """When the oldest message that is still here was sent."""
        return min((queue[0].since for queue in self._queues()), default=None)

    def send(self, stream: bytes, data: bytes) -> None:
        if len(data) <= CHUNK and not self._stalled and not self._backlog:
            in_window = self._in_window + window_cost(len(data))
            if in_window <= WINDOW:
                self._in_window = in_window
                self._write(frame(Kind.MESSAGE, stream, data))
                return
        _push(self._backlog, stream, _Outgoing(data, self._now()))
        if not self._stalled:
            self._announce_what_fits()
        elif stream in self._wanted:
            self._wanted[stream] -= 1
            if not self._wanted[stream]:
                del self._wanted[stream]
            self._announce(stream)

    def abandon(self) -> None:
        """Drop what is unsent."""
        for queues in (self._backlog, self._offered, self._accepted):
            queues.clear()

    def pause(self) -> None:
        """The transport is full. Small messages still go to it, since the window bounds them."""
        self._paused = True

    def unpause(self) -> None:
        self._paused = False
        self._send_parts()

    def on_accept(self, stream: bytes) -> None:
        if stream not in self._offered:
            raise Violation("a request for a message that was not offered")
        _push(self._accepted, stream, _pop(self._offered, stream))
        self._send_parts()

    def on_credit(self, payload: bytes) -> None:
        (amount,) = NUMBER.unpack(payload)
        if not 0 < amount <= self._in_window:
            raise Violation("credit for messages that it was never sent")
        self._in_window -= amount

    def on_want(self, stream: bytes) -> None:
        if not self._stalled:
            raise Violation("a WANT frame out of turn")
        if stream in self._backlog:
            self._announce(stream)
            return
        self._wanted[stream] += 1
        if len(self._wanted) > MAX_RECEIVES:
            raise Violation("too many requests for messages")

    def on_resume(self, _: bytes) -> None:
        if not self._stalled:
            raise Violation("a RESUME frame out of turn")
        self._stalled = False
        self._wanted.clear()
        self._announce_what_fits()

    def _queues(self) -> Iterator[deque[_Outgoing]]:
        return chain(self._backlog.values(), self._offered.values(), self._accepted.values())

    def _announce_what_fits(self) -> None:
        while self._backlog and not self._stalled:
            stream = next(iter(self._backlog))
            if self._in_window + window_cost(len(self._backlog[stream][0].data)) <= WINDOW:
                self._announce(stream)
            else:
                self._stalled = True
                self._write(frame(Kind.STALLED))

    def _announce(self, stream: bytes) -> None:
        message = _pop(self._backlog, stream)
        size = len(message.data)
        self._in_window += window_cost(size)
        if size <= CHUNK:
            self._write(frame(Kind.MESSAGE, stream, message.data))
        else:
            _push(self._offered, stream, message)
            self._write(frame(Kind.OFFER, stream, NUMBER.pack(size)))

    def _send_parts(self) -> None:
        while self._accepted and not self._paused:
            stream = next(iter(self._accepted))
            self._accepted.move_to_end(stream)  # Streams take turns.
            message = self._accepted[stream][0]
            part = memoryview(message.data)[message.offset : message.offset + CHUNK]
            message.offset += len(part)
            if message.offset == len(message.data):
                _pop(self._accepted, stream)
            self._write(frame(Kind.PART, stream, part))
