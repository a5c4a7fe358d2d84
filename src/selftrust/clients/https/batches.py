"""Submissions that arrive while the desk is busy are checked and stored together."""

import logging
from collections.abc import Sequence
from typing import Protocol

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from selftrust.clients.https.answers import Answer
from selftrust.errors import SelftrustError
from selftrust.launch.engine import EngineThread
from selftrust.protocols.clients.envelope import Refused

_log = logging.getLogger("selftrust.clients")


class Digested(Protocol):
    @property
    def digest(self) -> bytes: ...


class Acceptor(Protocol):
    """What a site needs of a desk."""

    @property
    def event(self) -> Digested: ...

    @property
    def max_size(self) -> int: ...

    @property
    def closed(self) -> bool: ...

    def accept_many(self, entries: Sequence[tuple[str, bytes]], /) -> Sequence[bytes | Refused]:
        """A receipt or a refusal for each name and submission. It may block."""


class Batches:
    """It lives on the engine. One batch at a time is with the desk, on a worker's thread."""

    def __init__(self, engine: EngineThread, desk: Acceptor) -> None:
        self.desk = desk
        self._engine = engine
        self._waiting: list[tuple[str, bytes, Deferred[Answer]]] = []
        self._busy = False

    def submit(self, name: str, data: bytes) -> Deferred[Answer]:
        answer: Deferred[Answer] = Deferred()
        self._waiting.append((name, data, answer))
        if not self._busy:
            self._busy = True
            # Other requests may be complete in this same turn of the reactor.
            self._engine.call_later(0, self._next)
        return answer

    def _next(self) -> None:
        batch, self._waiting = self._waiting, []
        self._busy = bool(batch)
        if not batch:
            return

        def deliver(answers: list[Answer]) -> None:
            self._next()
            for (*_, waiter), answer in zip(batch, answers, strict=True):
                waiter.callback(answer)

        entries = [(name, data) for name, data, _ in batch]
        judging = self._engine.compute(lambda: list(map(_answer, self.desk.accept_many(entries))))
        judging.addErrback(lambda failure: [_unavailable(failure)] * len(batch))
        judging.addCallback(deliver)


def _answer(outcome: bytes | Refused) -> Answer:
    if not isinstance(outcome, Refused):
        return Answer(outcome)
    if outcome.reason == "storage":
        _log.error("A submission was turned away: %s", outcome.__cause__)
    return Answer.refusal(outcome.reason, str(outcome))


def _unavailable(failure: Failure) -> Answer:
    """The cause is for the operator alone, since it may name a file."""
    error = failure.value
    unexpected = None if isinstance(error, SelftrustError | OSError) else error
    _log.error("Submissions were turned away: %s", error, exc_info=unexpected)
    return Answer.refusal("storage", "the server cannot take it now; send the same again later")
