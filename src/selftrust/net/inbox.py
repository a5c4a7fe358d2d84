"""The messages that come from one peer, and the receives that await them. See `outbox`."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

from twisted.python.failure import Failure

from selftrust.errors import UsageError
from selftrust.net.frames import (
    CHUNK,
    MAX_MESSAGE,
    MAX_RECEIVES,
    NUMBER,
    STREAM_SIZE,
    WINDOW,
    Kind,
    Violation,
    frame,
    window_cost,
)
from selftrust.wording import counted

Deliver = Callable[[bytes | Failure], object]
"""Takes the outcome of a receive."""

_Arrival = tuple[int, int, bytes | None]
"""A message's size, its cost in the window, and its bytes unless it is only on offer."""

_CREDIT_STEP = WINDOW // 4


class _Receive:
    __slots__ = ("deliver", "max_size", "missing", "parts", "since")

    def __init__(self, deliver: Deliver, max_size: int, since: float) -> None:
        self.deliver = deliver
        self.max_size = max_size
        self.since = since
        self.parts: list[bytes] = []
        self.missing = 0


class Inbox:
    """No queue in its dicts is empty, and no stream is both in `_unread` and in `_unmatched`."""

    def __init__(self, write: Callable[[bytes], None], now: Callable[[], float]) -> None:
        self._write = write
        self._now = now
        self._unread: dict[bytes, deque[_Arrival]] = {}
        self._unmatched: dict[bytes, deque[_Receive]] = {}
        # Receives of large messages, and those behind them on the same stream.
        self._filling: dict[bytes, deque[_Receive]] = {}
        self._held = 0
        self._credit_due = 0
        self._peer_stalled = False
        self._cost_since_resume = 0
        self.outstanding = 0

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    @property
    def has_unmatched(self) -> bool:
        """Whether a receive awaits a message of which nothing has come."""
        return bool(self._unmatched)

    def waiting_since(self) -> float | None:
        """When the oldest outstanding receive began."""
        return min((queue[0].since for queue in self._queues()), default=None)

    def receive(self, stream: bytes, max_size: int, deliver: Deliver) -> None:
        if self.outstanding >= MAX_RECEIVES:
            raise UsageError(f"at most {MAX_RECEIVES} receives may await one party at a time")
        self.outstanding += 1
        receive = _Receive(deliver, max_size, self._now())
        self._unmatched.setdefault(stream, deque()).append(receive)
        unread = self._unread.get(stream)
        if unread is None:
            if self._peer_stalled:
                self._write(frame(Kind.WANT, stream))
            return
        arrival = unread.popleft()
        if not unread:
            del self._unread[stream]
        self._held -= arrival[1]
        self._match(stream, arrival)

    def fail_receives(self, error: BaseException) -> None:
        receives = list(chain.from_iterable(self._queues()))
        self._unmatched.clear()
        self._filling.clear()
        self.outstanding = 0
        for receive in receives:
            receive.deliver(Failure(error))  # type: ignore[no-untyped-call]

    def drop_unread(self) -> None:
        self._unread.clear()

    def on_message(self, payload: bytes) -> None:
        self._arrive(payload[:STREAM_SIZE], len(payload) - STREAM_SIZE, payload[STREAM_SIZE:])

    def on_offer(self, payload: bytes) -> None:
        (size,) = NUMBER.unpack_from(payload, STREAM_SIZE)
        if not CHUNK < size <= MAX_MESSAGE:
            raise Violation(f"an offer of the impossible size {size}")
        self._arrive(payload[:STREAM_SIZE], size, None)

    def on_part(self, payload: bytes) -> None:
        stream, part = payload[:STREAM_SIZE], payload[STREAM_SIZE:]
        queue = self._filling.get(stream)
        if queue is None:
            raise Violation("a part of a message that was not asked for")
        # Tiny parts would cost far more memory than the receiver has agreed to.
        if len(part) != min(CHUNK, queue[0].missing):
            raise Violation("a part of the wrong length")
        queue[0].parts.append(part)
        queue[0].missing -= len(part)
        while (queue := self._filling.get(stream)) and not queue[0].missing:
            receive = queue.popleft()
            if not queue:
                del self._filling[stream]
            message = b"".join(receive.parts)
            receive.parts.clear()
            self.outstanding -= 1
            receive.deliver(message)

    def on_stalled(self, _: bytes) -> None:
        # A resumed peer has half a window free. Without this check, one that never reads could
        # make this party pile up answers.
        if self._peer_stalled or self._cost_since_resume < WINDOW // 4:
            raise Violation("a STALLED frame out of turn")
        self._peer_stalled = True
        self._give_credit()
        if self._peer_stalled:
            for stream, queue in self._unmatched.items():
                self._write(frame(Kind.WANT, stream) * len(queue))

    def _queues(self) -> Iterator[deque[_Receive]]:
        return chain(self._filling.values(), self._unmatched.values())

    def _arrive(self, stream: bytes, size: int, message: bytes | None) -> None:
        cost = window_cost(size)
        arrival = size, cost, message
        self._cost_since_resume += cost
        if stream in self._unmatched:
            self._match(stream, arrival)
            return
        self._held += cost
        if self._held > WINDOW:
            raise Violation("more messages than it may before they are asked for")
        self._unread.setdefault(stream, deque()).append(arrival)

    def _match(self, stream: bytes, arrival: _Arrival) -> None:
        """Give an arrival to the oldest receive on its stream."""
        queue = self._unmatched[stream]
        size, cost, message = arrival
        if size > (allowed := queue[0].max_size):
            raise Violation(f"a message of {counted(size, 'byte')} where the most is {allowed:,}")
        receive = queue.popleft()
        if not queue:
            del self._unmatched[stream]
        self._credit_due += cost
        if self._credit_due >= _CREDIT_STEP or self._peer_stalled:
            self._give_credit()
        if message is None:
            receive.missing = size
            self._filling.setdefault(stream, deque()).append(receive)
            self._write(frame(Kind.ACCEPT, stream))
        elif stream in self._filling:
            receive.parts.append(message)
            self._filling[stream].append(receive)
        else:
            self.outstanding -= 1
            receive.deliver(message)

    def _give_credit(self) -> None:
        resume = self._peer_stalled and self._held <= WINDOW // 2
        if self._credit_due >= _CREDIT_STEP or (resume and self._credit_due):
            self._write(frame(Kind.CREDIT, NUMBER.pack(self._credit_due)))
            self._credit_due = 0
        if resume:
            self._peer_stalled = False
            self._cost_since_resume = 0
            self._write(frame(Kind.RESUME))
