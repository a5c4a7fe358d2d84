"""Twisted's poll reactor, with fewer steps between a message and its socket."""

from select import POLLOUT
from typing import Any

from twisted.internet.pollreactor import PollReactor


class EagerPollReactor(PollReactor):
    """It tries a write before it polls, as a socket nearly always has room.

    That saves a turn of the loop in each round. What a connection is given in one turn still
    goes out in one system call.
    """

    def __init__(self) -> None:
        self._untried: dict[Any, None] = {}
        """Writers that the poll does not know of. No turn ends with one left."""
        super().__init__()  # type: ignore[no-untyped-call]

    def addWriter(self, writer: Any) -> None:
        # To a socket that is still connecting, being writable means something else.
        if writer.connected and writer.fileno() not in self._writes:
            self._untried[writer] = None
        else:
            super().addWriter(writer)  # type: ignore[no-untyped-call]

    def removeWriter(self, writer: Any) -> None:
        if writer in self._untried:
            del self._untried[writer]
        else:
            super().removeWriter(writer)  # type: ignore[no-untyped-call]

    def removeAll(self) -> Any:
        self._poll_untried()
        return super().removeAll()  # type: ignore[no-untyped-call]

    def doIteration(self, timeout: float | None) -> None:
        if self._untried:
            for writer in list(self._untried):
                if writer in self._untried:
                    self._serve(writer, writer.fileno(), POLLOUT)
            self._poll_untried()
            timeout = self.timeout() if self.running else 0  # A write may have set a timer.
        # Twisted's own loop sets up a context for logging around each event.
        for descriptor, event in self._poller.poll(None if timeout is None else timeout * 1000):
            if descriptor in self._selectables:
                self._serve(self._selectables[descriptor], descriptor, event)

    _serve: Any = PollReactor._doReadOrWrite

    def _poll_untried(self) -> None:
        """Leave to the poll what is still to be written."""
        while self._untried:
            super().addWriter(self._untried.popitem()[0])  # type: ignore[no-untyped-call]
