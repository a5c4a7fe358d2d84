"""Which connections a server takes, and TLS on them."""

import math
from collections import Counter
from typing import Any

from OpenSSL import SSL
from twisted.internet.interfaces import IOpenSSLServerConnectionCreator
from twisted.internet.protocol import Factory
from twisted.protocols.tls import TLSMemoryBIOFactory, TLSMemoryBIOProtocol
from zope.interface import implementer

from selftrust.clients.https.answers import Answer
from selftrust.clients.https.exchange import Decide, Exchange
from selftrust.clients.https.limits import Limits, Throttle, origin
from selftrust.net.clock import Reactor
from selftrust.net.identity import Identity
from selftrust.net.tls import make_context


@implementer(IOpenSSLServerConnectionCreator)
class Door(Factory[Any]):
    """A connection carries one request, so the rate is counted before the dear handshake."""

    noisy = False

    def __init__(
        self, reactor: Reactor, identity: Identity, limits: Limits, decide: Decide
    ) -> None:
        self._reactor, self._limits, self._decide = reactor, limits, decide
        self._context = make_context(identity)
        self._tls = TLSMemoryBIOFactory(self, False, Factory(), reactor)  # type: ignore[arg-type]
        self._served = Throttle(limits.rate, limits.burst)
        self._told = Throttle(limits.rate, limits.burst)
        self._open: dict[Exchange, str] = {}
        self._count: Counter[str] = Counter()

    def serverConnectionForTLS(self, tlsProtocol: TLSMemoryBIOProtocol) -> SSL.Connection:
        return SSL.Connection(self._context)

    def buildProtocol(self, addr: Any) -> TLSMemoryBIOProtocol | None:
        address, now = origin(addr.host), self._reactor.seconds()
        if self._count[address] >= self._limits.connections_each:
            return None
        pause = self._served.take(address, now)
        # Giving the reason takes a handshake too, so an address that will not slow down gets none.
        if (pause and self._told.take(address, now)) or not self._make_room():
            return None
        decide = (lambda *_: self._too_frequent(pause)) if pause else self._decide
        exchange = Exchange(self._reactor, self._limits.seconds, decide, self._forget)
        self._open[exchange] = address
        self._count[address] += 1
        return TLSMemoryBIOProtocol(self._tls, exchange)  # type: ignore[no-untyped-call]

    def _too_frequent(self, pause: float) -> Answer:
        message = f"one address may make {self._limits.rate:g} requests a second; try again soon"
        return Answer.refusal("too-frequent", message, ("Retry-After", str(math.ceil(pause))))

    def _make_room(self) -> bool:
        """Idle connections must not keep others out, so the address that has most loses one."""
        if len(self._open) < self._limits.connections:
            return True
        idle = [exchange for exchange in self._open if not exchange.working]
        if idle:
            max(idle, key=lambda exchange: self._count[self._open[exchange]]).drop()
        return bool(idle)

    def _forget(self, exchange: Exchange) -> None:
        if (address := self._open.pop(exchange, None)) is not None:
            self._count[address] -= 1
            if not self._count[address]:
                del self._count[address]
