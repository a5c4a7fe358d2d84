"""What outside clients and their servers bring past a limit is refused under the caps."""

import itertools
import json
import socket
import ssl

import pytest

from selftrust import clients
from selftrust.clients import ClientKey, Desk, Event, Limits, Refused, Roll, Site, seal
from selftrust.clients.https import exchange
from selftrust.clients.https.limits import Throttle
from selftrust.errors import InputError, PeerLost, SelftrustError, SetupMismatch
from selftrust.memory import usable_memory
from selftrust.net import Identity, Roster
from tests.limits.loopback import Time, allow_many_sockets, call, is_open, rest_of
from tests.limits.rows import MiB, capped, demand, past, refused, services, sparse

TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TLS.check_hostname, TLS.verify_mode = False, ssl.CERT_NONE


def event_of(**settings):
    """With its first server's identity."""
    identities = [Identity.generate(name) for name in ("north", "south")]
    roster = Roster(each.card(f"127.0.0.1:{port}") for port, each in enumerate(identities, 1))
    return Event(roster, "sale", **{"bits": 4, **settings}), identities[0]


@past("A roll, or an event")
def test_a_roll_is_counted_before_its_keys_are_checked():
    key = ClientKey.generate("ann").public
    for make, given in (
        (Roll, [("ann", key)] * 1_000_001),
        (Roll, itertools.repeat(("ann", key))),
        (Roll.from_table, dict.fromkeys(range(1_000_001))),
    ):
        with refused(InputError, "at most 1,000,000 clients"):
            make(given)


@services
@past("The default `capacity`")
def test_an_event_without_a_roll_fills_up():
    """All places but one are filled directly, as checking so many submissions takes minutes."""
    for bits, capacity in ((4, 100_000), (250, 8000)):
        event, identity = event_of(bits=bits)
        desk = Desk(event, identity)
        desk._held.update(dict.fromkeys(range(capacity - 1)))
        assert desk.accept("ann", seal(event, "ann", 1))
        with refused(Refused, "no room for more") as caught:
            desk.accept("bo", seal(event, "bo", 1))
        assert caught.value.reason == "full"


@past("A server's journal")
def test_a_journal():
    event, identity = event_of()
    Desk(event, identity, "store").release()
    sparse("store/journal", usable_memory() // 2 + 1)
    with refused(SelftrustError, "half of the memory"):
        Desk(event, identity, "store")


class Server:
    """A site with the default limits, whose clock stands still."""

    def __init__(self):
        self.event, identity = event_of()
        self.desk = Desk(self.event, identity)
        self.site = Site(identity, socket.create_server(("127.0.0.1", 0)))
        self.time, self.port = Time(self.site._engine.reactor), self.site.port
        self.site.add(self.desk)
        self.base = f"/v1/events/{self.event.digest.hex()}"

    def begin(self, data, source="127.0.0.1"):
        connection = TLS.wrap_socket(call(self.port, source))
        connection.sendall(data.encode())
        return connection

    def get(self, size=0, source="127.0.0.1"):
        """A request for the status, whose head has `size` bytes or as few as it needs."""
        head = f"GET {self.base}/status HTTP/1.1\r\nHost: x".ljust(size - 4, "x")
        return self.begin(f"{head}\r\n\r\n", source)

    def put(self, size):
        """The head of a submission."""
        lines = ("Host: x", "Expect: 100-continue", f"Content-Length: {size}", "", "")
        return self.begin("\r\n".join([f"PUT {self.base}/submissions/ann HTTP/1.1", *lines]))

    def fetch(self, document="status"):
        """By the product's client. The second server's address is a port that is held shut."""
        with socket.socket() as shut:
            shut.bind(("127.0.0.1", 0))
            addresses = [f"127.0.0.1:{port}" for port in (self.port, shut.getsockname()[1])]
            answers = clients.fetch(self.event, document, addresses, wait=0, timeout=200)
        if 1 in answers.failures:
            raise answers.failures[1]
        return answers.received[1]


def status_of(connection):
    return int(rest_of(connection).split()[1])


def answers(connection, status, reason, words):
    head, _, body = rest_of(connection).partition(b"\r\n\r\n")
    refusal = json.loads(body)
    assert (int(head.split()[1]), refusal["reason"]) == (status, reason), (head, refusal)
    demand(words, refusal["message"])


@past("A submission")
def test_a_submission():
    server = Server()
    most = server.desk.max_size
    with refused(Refused, f"{most:,}") as caught:
        server.desk.accept("ann", bytes(most + 1))
    assert caught.value.reason == "too-large"
    assert server.put(most).recv(100).startswith(b"HTTP/1.1 100")
    for size in (most + 1, 10**12):
        answers(server.put(size), 413, "too-large", f"at most {most:,} bytes, not {size:,}")


@capped(room=64 * MiB)
def test_a_refused_body_that_comes_all_the_same_is_cut_off():
    server = Server()
    connection, piece = server.put(10**12), bytes(MiB)
    with pytest.raises((ConnectionError, ssl.SSLError)):  # noqa: PT012
        for _ in range(1024):
            connection.sendall(piece)
    assert status_of(server.get()) == 200


@past("A request's headers")
def test_headers():
    server = Server()
    assert status_of(server.get(8192)) == 200
    for size in (8193, MiB):
        answers(server.get(size), 413, "too-large", "8,192 bytes")


@services
@past("`rate`")
def test_the_rate():
    server = Server()
    assert {status_of(server.get()) for _ in range(200)} == {200}
    for _ in range(200):
        answers(server.get(), 429, "too-frequent", "50 requests a second")
    assert {rest_of(call(server.port)) for _ in range(1000)} == {b""}
    assert status_of(server.get(source="127.0.0.2")) == 200
    server.time.advance(1)
    assert [status_of(server.get()) for _ in range(51)] == [200] * 50 + [429]


@past("`connections_each`")
def test_connections_from_one_address():
    server = Server()
    held = [call(server.port) for _ in range(64)]
    with refused(PeerLost, "closed the connection"):
        server.fetch()
    assert all(map(is_open, held))
    assert status_of(server.get(source="127.0.0.2")) == 200


@past("`connections`")
def test_connections_in_all():
    allow_many_sockets()
    server = Server()
    few = [call(server.port, f"127.0.0.{2 + k // 32}") for k in range(512 - 64)]
    most = [call(server.port, "127.0.1.1") for _ in range(64)]
    assert status_of(server.get()) == 200
    assert rest_of(most[0]) == b""
    assert all(map(is_open, few + most[1:]))


@past("`seconds`")
def test_slow_clients():
    server = Server()
    server.site.publish(server.event, "result", bytes(32 * MiB))
    mute, head, body = call(server.port), server.begin("GET / HT"), server.put(1)
    deaf = server.begin(f"GET {server.base}/result HTTP/1.1\r\nHost: x\r\n\r\n")
    assert body.recv(100).startswith(b"HTTP/1.1 100")
    assert deaf.recv(100).startswith(b"HTTP/1.1 200")
    server.time.advance(9.9)
    assert is_open(mute)
    server.time.advance(0.2)
    assert rest_of(mute) == b""
    for connection in (head, body):
        answers(connection, 408, "too-slow", "within 10 s")
    server.time.advance(1024)
    assert len(rest_of(deaf)) < 31 * MiB


@services
@past("Addresses whose")
@capped(room=48 * MiB)
def test_addresses():
    """So many cannot call within a test, so they are given to the site's throttle."""
    throttle = Throttle(Limits().rate, burst=1)

    def others(numbers):
        assert not any(throttle.take(f"address {number}", 0) for number in numbers)

    others([0, *range(1, 65_536)])
    assert throttle.take("address 0", 0)
    others(range(65_536, 2 * 65_536))
    assert not throttle.take("address 0", 0)
    others(range(10**6, 10**6 + 400_000))


@services
@capped(room=512 * MiB)
def test_the_longest_answer():
    server = Server()
    server.site.publish(server.event, "result", bytes(64 * MiB))
    assert len(server.fetch("result")) == 64 * MiB


@past("A server's answer")
@pytest.mark.parametrize(
    ("length", "sent"),
    [
        pytest.param(f"Content-Length: {2**26 + 1}\r\n", 0, marks=capped(room=60 * MiB)),
        pytest.param("", 65, marks=[services, capped(room=512 * MiB)]),
    ],
    ids=["it says so", "it never ends"],
)
def test_a_server_that_answers_too_much(length, sent):
    def answer(self, _):
        self._answered = True
        self.transport.write(f"HTTP/1.1 200 OK\r\n{length}\r\n".encode())
        for _ in range(sent):
            self.transport.write(bytes(MiB))

    exchange.Exchange._answer = answer
    with refused(SetupMismatch, "more than 67,108,864 bytes"):
        Server().fetch()
