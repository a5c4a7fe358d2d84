"""A client's side of HTTPS: the same request to all of an event's servers at once."""

import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from selftrust.clients.https.answers import PASSING
from selftrust.clients.https.request import request
from selftrust.clients.https.routes import SUBMISSIONS, Route
from selftrust.errors import PeerLost, SelftrustError, UsageError, VerificationError
from selftrust.net.address import Address
from selftrust.protocols.clients.envelope import Occasion, Refused
from selftrust.protocols.clients.receipts import check_receipt

Addresses = Sequence[str | Address]
"""Each server's HTTPS address, as HOST:PORT, in the order of the event's servers."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0


@dataclass(frozen=True)
class Answers:
    """By their numbers, what the servers gave. Each server is in one of the two."""

    received: Mapping[int, bytes]
    failures: Mapping[int, SelftrustError]
    """A `Refused`, or else what kept the server from giving a good answer. Each names it."""

    def complete(self) -> list[bytes]:
        """Every server's answer, in order. If one is missing, its failure is raised."""
        if self.failures:
            raise self.worst()
        return list(self.received.values())

    def agreed(self) -> bytes:
        """The one answer that every server gave. It is right if any of them is honest."""
        if len(set(self.received.values())) > 1:
            raise VerificationError("the servers give different answers, so one of them is lying")
        return self.complete()[0]

    def worst(self) -> SelftrustError:
        """The failure that says most: a server's absence comes last."""
        return min(self.failures.values(), key=lambda error: (is_passing(error), error.exit_status))


def is_passing(error: SelftrustError) -> bool:
    """Whether the same request may succeed later."""
    return isinstance(error, PeerLost) or (isinstance(error, Refused) and error.reason in PASSING)


def holdup(answers: Answers) -> SelftrustError:
    """Of failures that may all pass, an absent server's: the others may be waiting for it too.

    `Answers.worst` has the opposite order, and decides which error `complete` raises to callers.
    """
    return min(answers.failures.values(), key=lambda error: not isinstance(error, PeerLost))


def send(
    event: Occasion,
    name: str,
    data: bytes,
    addresses: Addresses,
    *,
    wait: float = 5,
    timeout: float = 30,
) -> Answers:
    """Hand a sealed submission to every server, and return their receipts, which are checked.

    One receipt from an honest server is enough for the submission to count, so this raises only
    if there is none. A server that is absent or busy is tried again for `wait` seconds, and each
    try may take `timeout`. To try again later, send the same bytes: never seal a second time.
    """
    answers = try_sending(event, name, data, addresses, wait, timeout)
    if not answers.received:
        raise answers.worst()
    return answers


def try_sending(
    event: Occasion, name: str, data: bytes, addresses: Addresses, wait: float, timeout: float = 30
) -> Answers:
    """As `send`, for a client that may have receipts from an earlier try."""

    def check(server: int, receipt: bytes) -> None:
        if check_receipt(event, data, receipt) != server:
            raise VerificationError("the receipt is another server's")

    if not isinstance(data, bytes):
        raise UsageError(f"send takes the bytes that seal gives, not a {type(data).__name__}")
    route = Route.of(event.digest, SUBMISSIONS, name)
    return _ask_all(event, addresses, route, data, check, wait, timeout)


def fetch(
    event: Occasion,
    document: str,
    addresses: Addresses,
    *,
    name: str | None = None,
    wait: float = 5,
    timeout: float = 30,
) -> Answers:
    """Get a document from every server, waiting up to `wait` seconds for it to be published."""
    route = Route.of(event.digest, document, name)
    return _ask_all(event, addresses, route, None, lambda *_: None, wait, timeout)


async def send_async(
    event: Occasion,
    name: str,
    data: bytes,
    addresses: Addresses,
    *,
    wait: float = 5,
    timeout: float = 30,
) -> Answers:
    """`send`, for a coroutine under asyncio or Twisted."""
    return await _off_loop(partial(send, event, name, data, addresses, wait=wait, timeout=timeout))


async def fetch_async(
    event: Occasion,
    document: str,
    addresses: Addresses,
    *,
    name: str | None = None,
    wait: float = 5,
    timeout: float = 30,
) -> Answers:
    """`fetch`, for a coroutine under asyncio or Twisted."""
    call = partial(fetch, event, document, addresses, name=name, wait=wait, timeout=timeout)
    return await _off_loop(call)


async def _off_loop(call: Callable[[], Answers]) -> Answers:
    from selftrust.launch.hosts import current_host, in_thread

    return await in_thread(current_host(), call)


def _ask_all(
    event: Occasion,
    addresses: Addresses,
    route: Route,
    body: bytes | None,
    check: Callable[[int, bytes], None],
    wait: float,
    timeout: float,
) -> Answers:
    if isinstance(addresses, str) or len(addresses) != len(event.servers):
        raise UsageError(f"give a list of {len(event.servers)} addresses, one for each server")
    if not (0 <= wait < math.inf and 0 < timeout < threading.TIMEOUT_MAX):
        raise UsageError("wait must be 0 or more seconds, and timeout more than 0")
    places = [Address.parse(str(address)) for address in addresses]
    end = time.monotonic() + wait
    outcomes: dict[int, bytes | Exception] = {}

    def ask(server: int, address: Address) -> None:
        pin = event.roster.card(server).fingerprint
        try:
            answer = _persist(partial(request, address, pin, route, body, timeout), end)
            check(server, answer)
            outcomes[server] = answer
        except Exception as error:
            outcomes[server] = error

    # As daemons, they do not keep an interrupted program waiting.
    threads = [
        threading.Thread(target=ask, args=pair, name="selftrust-client", daemon=True)
        for pair in zip(event.servers, places, strict=True)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    received, failures = {}, {}
    for server, outcome in sorted(outcomes.items()):
        if isinstance(outcome, bytes):
            received[server] = outcome
        elif isinstance(outcome, SelftrustError):
            outcome.args = (f"{describe_server(event, server)}: {outcome}",)
            failures[server] = outcome
        else:
            raise outcome
    return Answers(received, failures)


def describe_server(event: Occasion, server: int) -> str:
    return f"server {server} ({event.roster.card(server).name})"


def _persist(attempt: Callable[[], bytes], end: float) -> bytes:
    pause = _FIRST_PAUSE
    while True:
        try:
            return attempt()
        except SelftrustError as error:
            left = end - time.monotonic()
            if left <= 0 or not is_passing(error):
                raise
        time.sleep(min(pause, left))
        pause = min(2 * pause, _LONGEST_PAUSE)
