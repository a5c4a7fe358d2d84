"""A place at the servers' end of HTTPS, inside TLS, from which to change a request or an answer."""

import random
import re
from types import SimpleNamespace
from typing import NamedTuple

from selftrust.clients.https.exchange import Exchange
from selftrust.clients.https.limits import Throttle
from tests.faults.mutations import MUTATIONS
from tests.protocols.clients.rig import flipped

REQUEST, ANSWER = "request", "answer"
_END_OF_HEAD = b"\r\n\r\n"
_NUMBER = re.compile(rb"(?<=[:,\[ ])\d+(?=[,}\]])")


class Place(NamedTuple):
    """Clients ask all servers at once, so their messages have no order to be counted in."""

    port: int
    document: str
    direction: str


class HttpsTap:
    def __init__(self, patch, seed):
        self.seen = {}
        """The last message at each place."""
        self._draw, self._due = random.Random(seed), {}
        receive = Exchange.dataReceived
        patch.setattr(Exchange, "dataReceived", lambda *pair: self._receive(receive, *pair))
        patch.setattr(Throttle, "take", lambda *_: 0)  # All clients here have one address.

    def changing(self, place, mutation, step):
        """What `step` gives if the first message at that place is changed."""
        self._due[place] = mutation
        outcome = step()
        assert not self._due, f"nothing was sent at {place}"
        return outcome

    def _receive(self, receive, exchange, data):
        exchange.so_far = request = getattr(exchange, "so_far", b"") + data
        head, found, body = request.partition(_END_OF_HEAD)
        length = re.search(rb"Content-Length: (\d+)", head)
        if not found or (length and len(body) < int(length[1])):
            return
        document = head.split()[1].split(b"/")[4].decode()
        where = exchange.transport.getHost().port, document
        write = exchange.transport.write

        def answer(data):
            write(b"".join(self._pieces(Place(*where, ANSWER), data)))

        exchange.transport.write = answer
        for piece in self._pieces(Place(*where, REQUEST), request):
            receive(exchange, piece)
        if not (exchange.working or exchange._answered):
            exchange._timer.reset(0)  # It waits for more, and its time is up.

    def _pieces(self, place, data):
        self.seen[place] = data
        if (mutation := self._due.pop(place, None)) is None:
            return [data]
        if isinstance(mutation, int):
            return [flipped(data, mutation)]
        item = SimpleNamespace(data=data, head=_head_size(data))
        return [piece for piece in MUTATIONS[mutation](item, self._draw) if piece]


def mutations_of(data):
    """Those by name, and the place of each number in JSON. A random flip would rarely hit one,
    and only a flip there leaves a document that reads well and is false."""
    numbers = _NUMBER.finditer(data, _head_size(data)) if data.endswith(b"}\n") else ()
    return [*MUTATIONS, *(number.end() - 1 for number in numbers)]


def _head_size(data):
    return data.index(_END_OF_HEAD) + len(_END_OF_HEAD)
