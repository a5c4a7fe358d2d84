"""What a party has spent, by phase."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class PhaseStats:
    """The cost of one phase at this party."""

    seconds: float = 0.0
    """Wall time spent in the phase. The program's own code does not count."""
    rounds: int = 0
    bytes_sent: int = 0
    """To all peers together, before framing and TLS."""
    triples: int = 0
    """Made, in preprocessing; used, online. A random bit counts as the triple that it costs."""

    _running: int = field(default=0, repr=False, compare=False)
    _since: float = field(default=0.0, repr=False, compare=False)
    _watchers: list[Callable[[bool], object]] = field(
        default_factory=list, repr=False, compare=False
    )

    def watch(self, watcher: Callable[[bool], object]) -> None:
        """Have it called with True when work in this phase starts, and False when it stops.

        It is called on the network's thread, and must be quick.
        """
        self._watchers.append(watcher)

    def _count_round(self, bytes_sent: int) -> None:
        self.rounds += 1
        self.bytes_sent += bytes_sent

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """Time the block. Blocks that overlap, as those of forks do, count once."""
        self._set_running(+1)
        try:
            yield
        finally:
            self._set_running(-1)

    def _set_running(self, change: int) -> None:
        now = time.perf_counter()
        if self._running:
            self.seconds += now - self._since
        was_running = bool(self._running)
        self._running += change
        self._since = now
        if bool(self._running) != was_running:
            for watcher in self._watchers:
                watcher(not was_running)


@dataclass(frozen=True)
class Stats:
    """A party's costs over the whole session, its forks and channels included."""

    setup: PhaseStats = field(default_factory=PhaseStats)
    preprocessing: PhaseStats = field(default_factory=PhaseStats)
    online: PhaseStats = field(default_factory=PhaseStats)

    def __str__(self) -> str:
        lines = [f"{'phase':<14}{'seconds':>9}{'rounds':>9}{'bytes sent':>14}{'triples':>10}"]
        for name, phase in vars(self).items():
            lines.append(
                f"{name:<14}{phase.seconds:>9.2f}{phase.rounds:>9,}"
                f"{phase.bytes_sent:>14,}{phase.triples:>10,}"
            )
        return "\n".join(lines)
