"""Keep-alives and time-outs. One timer serves a whole mesh, so a message costs none."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from selftrust.errors import PeerLost
from selftrust.net.clock import Clock
from selftrust.net.frames import Kind, frame
from selftrust.net.link import Link

# Whatever time-out a peer claims, the pause between keep-alives stays within these seconds.
_SHORTEST_BEAT = 0.02
_LONGEST_BEAT = 5.0
_BEATS_PER_TIMEOUT = 4


class Watchdog:
    def __init__(
        self,
        clock: Clock,
        links: Collection[Link],
        *,
        timeout: float,
        max_wait: float,
        peer_timeout: float,
        describe: Callable[[int], str],
        expired: Callable[[PeerLost], None],
    ) -> None:
        self._computations = 0
        self._clock = clock
        self._links = links
        self._timeout = timeout
        self._max_wait = max_wait
        self._describe = describe
        self._expired = expired
        self._last_heard = clock.seconds()
        self._progress = False
        self._closing_since: float | None = None
        # A beat is no longer than a wait may be, so each wait is seen before its deadline.
        beat = min(peer_timeout / _BEATS_PER_TIMEOUT, timeout, max_wait, _LONGEST_BEAT)
        self._beat = max(beat, _SHORTEST_BEAT)
        self._timer = clock.callLater(self._beat, self._tick)

    def heard(self, progress: bool) -> None:
        """Note a sign of life from any member.

        A party whose messages move is not merely waiting, although it may have a receive
        outstanding at every beat. Keep-alives are no such progress: were they passed on, parties
        that wait for each other would keep each other waiting.
        """
        self._last_heard = self._clock.seconds()
        self._progress |= progress

    @contextmanager
    def computing(self) -> Iterator[None]:
        """This party's work extends its own waits too, as the awaited party may be awaiting it."""
        self._computations += 1
        try:
            yield
        finally:
            self._computations -= 1
            self.heard(progress=True)

    def start_closing(self) -> None:
        self._closing_since = self._clock.seconds()

    def stop(self) -> None:
        if self._timer.active():
            self._timer.cancel()

    def _tick(self) -> None:
        now = self._clock.seconds()
        if self._computations:
            self.heard(progress=True)
        waits = self._waits()
        pause = self._beat
        for deadline, error in self._deadlines(waits):
            if deadline <= now:
                self._expired(error)
                return
            pause = min(pause, deadline - now)
        if self._progress or not waits:
            for link in self._links:
                if not link.finished:
                    link.write(frame(Kind.KEEPALIVE))
        self._progress = False
        self._timer = self._clock.callLater(pause, self._tick)

    def _waits(self) -> dict[int, float]:
        """Since when each awaited party has been awaited."""
        waits = {}
        for link in self._links:
            since = link.inbox.waiting_since()
            if since is None and not link.finished:
                since = self._closing_since
            if since is not None:
                waits[link.party] = since
        return waits

    def _deadlines(self, waits: dict[int, float]) -> list[tuple[float, PeerLost]]:
        deadlines = []
        too_long = f"{self._max_wait:g} s; if the work takes that long, raise --max-wait"
        if waits:
            party, since = min(waits.items(), key=lambda wait: wait[1])
            names = " and ".join(map(self._describe, waits))
            silent = (
                f"nothing came from {names} for {self._timeout:g} s; "
                "check the network, and that all parties run the same program"
            )
            slow = f"{self._describe(party)} has kept this party waiting for {too_long}"
            deadlines += [
                (max(since, self._last_heard) + self._timeout, PeerLost(silent, waits)),
                (since + self._max_wait, PeerLost(slow, [party])),
            ]
        # Without this, a message that is never asked for would be held for ever.
        for link in self._links:
            if (sent := link.outbox.waiting_since()) is not None:
                unread = f"{self._describe(link.party)} has not taken a message for {too_long}"
                deadlines.append((sent + self._max_wait, PeerLost(unread, [link.party])))
        return deadlines
