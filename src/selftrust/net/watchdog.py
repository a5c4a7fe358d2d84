"""Beats and time-outs. One timer serves a whole mesh, so a message costs none.

At every beat a party tells each peer either that it works or for whom it waits. So silence on a
link is a fault of that link, whatever the others do. If all only wait, they are in a deadlock.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from selftrust.errors import PeerLost
from selftrust.net.clock import Clock
from selftrust.net.frames import PARTIES, Kind, frame
from selftrust.net.link import Link
from selftrust.net.notices import secondhand

# Whatever time-out a peer claims, the pause between beats stays within these seconds.
_SHORTEST_BEAT = 0.02
_LONGEST_BEAT = 5.0
_BEATS_PER_TIMEOUT = 4

# A cut link is given up early, so that the news has spread and all have ended by the time-out.
# More than this share would fail a cut that is mended after a third of it.
_EARLY_SHARE = 1 / 12
_EARLY_SECONDS = 4.0

_Deadline = tuple[float, Callable[[], PeerLost]]


class Watchdog:
    def __init__(
        self,
        clock: Clock,
        links: Mapping[int, Link],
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
        self._last_work = clock.seconds()
        self._last_heard = dict.fromkeys(links, self._last_work)
        self._progress = False
        self._closing_since: float | None = None
        # A beat is no longer than a wait may be, so each wait is seen before its deadline.
        beat = min(min(peer_timeout, timeout) / _BEATS_PER_TIMEOUT, max_wait, _LONGEST_BEAT)
        self._beat = max(beat, _SHORTEST_BEAT)
        self._set_timer(self._beat)

    def heard(self, link: Link, progress: bool) -> None:
        """Note that bytes came on a link.

        A party whose messages move is not merely waiting, although it may have a receive
        outstanding at every beat. Keep-alives are no such progress: were they passed on, parties
        that wait for each other would keep each other waiting.
        """
        now = self._last_heard[link.party] = self._clock.seconds()
        if progress or not link.waits_for:
            self._last_work = now
        self._progress |= progress

    def worked(self) -> None:
        """This party's work extends its own waits too, as the awaited party may be awaiting it."""
        self._last_work = self._clock.seconds()
        self._progress = True

    @contextmanager
    def computing(self) -> Iterator[None]:
        self._computations += 1
        try:
            yield
        finally:
            self._computations -= 1
            self.worked()

    def is_cut(self, link: Link) -> bool:
        """Whether not only the peer has long been silent, but its host too."""
        silence = self._clock.seconds() - self._last_heard[link.party]
        long = self._timeout / 2
        return link.connected and silence > long and link.wire.unacknowledged() > long

    def start_closing(self) -> None:
        self._closing_since = self._clock.seconds()

    def stop(self) -> None:
        if self._timer.active():
            self._timer.cancel()

    def _set_timer(self, pause: float) -> None:
        self._timer = self._clock.callLater(
            pause, partial(self._tick, self._clock.seconds() + pause)
        )

    def _tick(self, due: float) -> None:
        now = self._clock.seconds()
        if now - due > self._beat:
            # This process stood still, and has yet to read what came meanwhile.
            for party, heard in self._last_heard.items():
                self._last_heard[party] = min(now, heard + now - due)
        if self._computations:
            self.worked()
        live = [link for link in self._links.values() if link.open and not link.finished]
        heard_at = {link.party: self._last_heard[link.party] for link in live}
        waits = self._waits()
        pause = self._beat
        for deadline, error in self._deadlines(heard_at, waits):
            if deadline <= now:
                self._expired(self._cut_off(heard_at, now) or error())
                return
            pause = min(pause, deadline - now)
        beat = frame(Kind.KEEPALIVE)
        if waits and not self._progress:
            beat = frame(Kind.WAITING, PARTIES.pack(sum(1 << party for party in waits)))
        for link in live:
            link.write(beat)
        self._progress = False
        self._set_timer(pause)

    def _waits(self) -> dict[int, float]:
        """Since when each awaited party has been awaited."""
        waits = {}
        for link in self._links.values():
            since = link.inbox.waiting_since()
            if since is None and not link.finished:
                since = self._closing_since
            if since is not None:
                waits[link.party] = since
        return waits

    def _deadlines(
        self, heard_at: dict[int, float], waits: dict[int, float]
    ) -> Iterator[_Deadline]:
        for party, heard in heard_at.items():
            limit = self._timeout
            if self.is_cut(self._links[party]):
                limit -= min(limit * _EARLY_SHARE, _EARLY_SECONDS)
            yield heard + limit, partial(self._silent, [party], limit)
        if waits:
            party, since = min(waits.items(), key=lambda wait: wait[1])
            yield max(since, self._last_work) + self._timeout, partial(self._deadlock, waits)
            yield since + self._max_wait, partial(self._too_long, party, "kept this party waiting")
        # Without this, a message that is never asked for would be held for ever.
        for party, link in self._links.items():
            if (sent := link.outbox.waiting_since()) is not None:
                yield sent + self._max_wait, partial(self._too_long, party, "not taken a message")

    def _cut_off(self, heard_at: dict[int, float], now: float) -> PeerLost | None:
        """Silent links explain any time-out. Those that broke together expire up to a beat apart,
        so all are named that have been silent for two."""
        silent = {party: at for party, at in heard_at.items() if now - at > self._timeout / 2}
        if not silent:
            return None
        return self._silent(silent, min(self._timeout, round(now - max(silent.values()), 1)))

    def _silent(self, parties: Collection[int], seconds: float) -> PeerLost:
        return PeerLost(
            f"nothing came from {self._names(parties)} for {seconds:g} s, not even a sign of life; "
            "check the network and the hosts",
            parties,
        )

    def _deadlock(self, awaited: Collection[int]) -> PeerLost:
        what = f"nothing came from {self._names(awaited)} for {self._timeout:g} s"
        return self._held_up(awaited, what, "check that all parties run the same program")

    def _too_long(self, party: int, deed: str) -> PeerLost:
        what = f"{self._describe(party)} has {deed} for {self._max_wait:g} s"
        return self._held_up([party], what, "if the work takes that long, raise --max-wait")

    def _held_up(self, awaited: Collection[int], what: str, cure: str) -> PeerLost:
        """Follow the waits to their end. A peer's word adds names, and never clears its own."""
        named = list(awaited)
        for party in named:
            waits_for = self._links[party].waits_for
            if more := [p for p in self._links if waits_for >> p & 1 and p not in named]:
                what += f"; {self._describe(party)} says that it waits for {self._names(more)}"
                named += more
        error = PeerLost(f"{what}; {cure}", named)
        return secondhand(error) if len(named) > len(awaited) else error

    def _names(self, parties: Collection[int]) -> str:
        return " and ".join(map(self._describe, parties))
