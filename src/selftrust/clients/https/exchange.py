"""One connection at a server: a request, its answer, and the end."""

import http
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import h11
from twisted.internet.defer import Deferred
from twisted.internet.protocol import Protocol

from selftrust.clients.https.answers import Answer
from selftrust.clients.https.limits import allowance
from selftrust.net.clock import Clock, Timer

_LONGEST_HEAD = 8192
_HEAD_TOO_LARGE = Answer.refusal("too-large", f"the headers may have {_LONGEST_HEAD:,} bytes")
_MOST_DISCARDED = 1 << 22


@dataclass(frozen=True)
class Upload:
    """The server will read a body of up to `max_size` bytes, and then `take` it."""

    max_size: int
    take: Callable[[bytes], Deferred[Answer]]


Decide = Callable[[bytes, bytes], Answer | Upload]
"""Judges a request by its method and target, before any of its body is kept."""


class Exchange(Protocol):
    transport: Any

    def __init__(
        self, clock: Clock, seconds: float, decide: Decide, on_end: Callable[["Exchange"], None]
    ) -> None:
        self.working = False
        """Whether it waits for the server. At all other times it waits for the client."""
        self._clock, self._seconds, self._decide, self._on_end = clock, seconds, decide, on_end
        self._http = h11.Connection(h11.SERVER, _LONGEST_HEAD)
        self._upload: Upload | None = None
        self._body = bytearray()
        self._answered = self._bodiless = False
        self._received = self._discarded = 0
        self._timer: Timer | None = None

    def connectionMade(self) -> None:
        self._allow(self._seconds)

    def connectionLost(self, reason: object = None) -> None:
        self._answered = True
        self._allow(None)
        self._on_end(self)

    def drop(self) -> None:
        self.connectionLost()
        self.transport.abortConnection()

    def dataReceived(self, data: bytes) -> None:
        if self._answered or self.working:
            # Closing on unread data resets the connection, and the client would lose its answer.
            self._discarded += len(data)
            if self._discarded > _MOST_DISCARDED:
                self.drop()
            return
        self._received += len(data)
        self._http.receive_data(data)
        try:
            while not (self._answered or self.working) and self._advance():
                pass
        except h11.RemoteProtocolError as error:
            if error.error_status_hint == http.HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
                self._answer(_HEAD_TOO_LARGE)
            else:
                self._refuse("malformed", "this is not an HTTP/1.1 request")

    def _advance(self) -> bool:
        event = self._http.next_event()
        if isinstance(event, h11.Request):
            self._begin(event)
        elif isinstance(event, h11.Data):
            self._body += event.data
        elif isinstance(event, h11.EndOfMessage) and self._upload is not None:
            self.working = True
            self._allow(None)
            self._upload.take(bytes(self._body)).addCallback(self._answer)
        else:
            return False
        return True

    def _begin(self, request: h11.Request) -> None:
        self._bodiless = request.method == b"HEAD"
        decision = self._decide(request.method, request.target)
        headers = dict(request.headers)
        # The parser's own limit misses a head that arrives whole.
        if self._received - len(self._http.trailing_data[0]) > _LONGEST_HEAD:
            self._answer(_HEAD_TOO_LARGE)
        elif isinstance(decision, Answer):
            self._answer(decision)
        elif b"transfer-encoding" in headers or b"content-length" not in headers:
            self._refuse("no-length", "a submission needs a Content-Length")
        elif (size := int(headers[b"content-length"])) > decision.max_size:
            most = f"a submission to this event has at most {decision.max_size:,} bytes"
            self._refuse("too-large", f"{most}, not {size:,}")
        else:
            self._upload = decision
            self._allow(self._seconds + allowance(size))
            if self._http.they_are_waiting_for_100_continue:
                self._send(h11.InformationalResponse(status_code=100, headers=[]))

    def _refuse(self, reason: str, message: str) -> None:
        self._answer(Answer.refusal(reason, message))

    def _answer(self, answer: Answer) -> None:
        if self._answered:
            return
        self._answered, self.working = True, False
        headers = [
            ("Content-Type", answer.kind),
            ("Content-Length", str(len(answer.body))),
            ("Cache-Control", "no-store"),
            ("X-Content-Type-Options", "nosniff"),
            ("Connection", "close"),
            *answer.headers,
        ]
        phrase = http.HTTPStatus(answer.status).phrase
        head = h11.Response(status_code=answer.status, reason=phrase, headers=headers)
        self._send(head, h11.Data(b"" if self._bodiless else answer.body))
        self._allow(self._seconds + allowance(len(answer.body)))
        # This ends only our half of TLS. The socket closes when the client ends the other.
        self.transport.loseConnection()

    def _send(self, *events: h11.Event) -> None:
        self.transport.write(b"".join(self._http.send(event) or b"" for event in events))

    def _allow(self, seconds: float | None) -> None:
        """Set the time limit. Bytes that trickle in do not extend it."""
        if self._timer is not None and self._timer.active():
            self._timer.cancel()
        self._timer = None if seconds is None else self._clock.callLater(seconds, self._expire)

    def _expire(self) -> None:
        if self._received and not self._answered:
            self._refuse("too-slow", f"the request did not arrive within {self._seconds:g} s")
        else:
            self.drop()
