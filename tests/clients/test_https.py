"""The site and its client, on loopback. `http.client` and raw sockets are other clients."""

import asyncio
import contextlib
import http.client
import json
import socket
import ssl
import threading
from types import SimpleNamespace

import pytest
import pytest_twisted

from selftrust import clients
from selftrust.clients import ClientKey, Desk, Event, Limits, Refused, Roll, Site, seal
from selftrust.clients.https import exchange, request
from selftrust.clients.https.limits import Throttle, origin
from selftrust.errors import PeerLost, SetupMismatch, UsageError, VerificationError
from selftrust.net import Identity, Roster
from selftrust.protocols.clients.envelope import wrap
from tests.launch.rig import PATIENCE, eventually, free_ports

IDENTITIES = [Identity.generate(name) for name in ("north", "south")]
ROSTER = Roster(each.card(f"127.0.0.1:{port}") for port, each in enumerate(IDENTITIES, 1))
KEYS = {name: ClientKey.generate(name) for name in ("ann", "bob", "..", "Zoë/?%20 #")}
EVENT = Event(ROSTER, "vote", bits=4, roll=Roll({name: key.public for name, key in KEYS.items()}))
ANN = seal(EVENT, "ann", 5, KEYS["ann"])
BASE = f"/v1/events/{EVENT.digest.hex()}"

TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TLS.check_hostname, TLS.verify_mode = False, ssl.CERT_NONE


@pytest.fixture
def start():
    """Gives a site for a server's number, with a real desk unless another is given."""
    with contextlib.ExitStack() as stack:

        def start(number=1, desk=None, port=0, **limits):
            identity = IDENTITIES[number - 1]
            listener = socket.create_server(("127.0.0.1", port))
            site = stack.enter_context(Site(identity, listener, Limits(**limits)))
            site.desk = desk or Desk(EVENT, identity)
            site.add(site.desk)
            site.address = f"127.0.0.1:{site.port}"
            return site

        yield start


def fake_desk(accept_many):
    return SimpleNamespace(event=EVENT, max_size=len(ANN), closed=False, accept_many=accept_many)


def nowhere():
    return f"127.0.0.1:{free_ports(1)[0]}"


def call(site, method, path, body=None):
    connection = http.client.HTTPSConnection("127.0.0.1", site.port, context=TLS, timeout=PATIENCE)
    with contextlib.closing(connection):
        connection.request(method, path, body)
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def refusal(*arguments):
    status, body, _ = call(*arguments)
    return status, json.loads(body)["reason"]


def dial(site):
    plain = socket.create_connection(("127.0.0.1", site.port), PATIENCE)
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return TLS.wrap_socket(plain)


def rest_of(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


@pytest.mark.parametrize("name", KEYS)
def test_a_submission_gets_each_servers_receipt(start, name):
    addresses = [start(1).address, start(2).address]
    data = seal(EVENT, name, 9, KEYS[name])
    for _ in range(2):
        receipts = clients.send(EVENT, name, data, addresses).complete()
        assert [clients.check_receipt(EVENT, data, each) for each in receipts] == [1, 2]


def test_any_http_client_can_submit_to_a_served_desk():
    listener = socket.create_server(("127.0.0.1", 0))
    with clients.serve(Desk(EVENT, IDENTITIES[1]), listener) as site:
        status, receipt, _ = call(site, "PUT", f"{BASE}/submissions/ann", ANN)
    assert (status, clients.check_receipt(EVENT, ANN, receipt)) == (200, 2)
    socket.create_server(("127.0.0.1", site.port)).close()


def test_the_desks_refusals_arrive_with_their_reasons(start):
    sites = [start(1), start(2)]
    addresses = [site.address for site in sites]

    def reason(name, data):
        with pytest.raises(Refused, match=r"server 1 \(north\): ") as caught:
            clients.send(EVENT, name, data, addresses)
        return caught.value.reason

    assert reason("eve", wrap(EVENT, ClientKey.generate("eve"), b"")) == "stranger"
    assert reason("bob", ANN) == "signature"
    assert reason("ann", b"hello") == "malformed"
    assert reason("ann", bytes(3_000_000)) == "too-large"
    clients.send(EVENT, "ann", ANN, addresses)
    assert reason("ann", seal(EVENT, "ann", 6, KEYS["ann"])) == "duplicate"
    for site, is_open in zip(sites, (True, False), strict=True):
        assert json.loads(call(site, "GET", f"{BASE}/status")[1])["open"]
        if not is_open:
            site.desk.close()
        assert json.loads(call(site, "GET", f"{BASE}/status")[1])["open"] is is_open
    answers = clients.send(EVENT, "bob", seal(EVENT, "bob", 6, KEYS["bob"]), addresses)
    assert (list(answers.received), answers.failures[2].reason) == ([1], "late")


def test_one_receipt_is_enough_and_none_is_an_error(start):
    answers = clients.send(EVENT, "ann", ANN, [nowhere(), start(2).address], wait=0)
    assert list(answers.received) == [2]
    with pytest.raises(PeerLost, match=r"server 1 \(north\): .* refused the connection"):
        answers.complete()
    with pytest.raises(PeerLost):
        clients.send(EVENT, "ann", ANN, [nowhere(), nowhere()], wait=0)


def test_nothing_is_sent_to_another_key(start):
    seen = []
    addresses = [start(number, fake_desk(seen.extend)).address for number in (2, 1)]
    with pytest.raises(SetupMismatch, match="answered with another key"):
        clients.send(EVENT, "ann", ANN, addresses)
    assert seen == []


def test_a_false_receipt_is_no_receipt(start):
    borrowed = Desk(EVENT, IDENTITIES[1]).accept("ann", ANN)
    addresses = [
        start(1, fake_desk(lambda _: [borrowed])).address,
        start(2, fake_desk(lambda _: [b"thanks"])).address,
    ]
    with pytest.raises(VerificationError, match="server 1"):
        clients.send(EVENT, "ann", ANN, addresses)


def test_a_servers_words_cannot_drive_a_terminal(start):
    desk = fake_desk(lambda _: [Refused("proof", "no\x1b[2J\n" + "x" * 1000)])
    with pytest.raises(Refused) as caught:
        clients.send(EVENT, "ann", ANN, [start(1, desk).address, nowhere()], wait=0)
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 400


def test_another_definition_is_named(start):
    other = Event(ROSTER, "vote", bits=5)
    with pytest.raises(SetupMismatch, match="does not hold this event"):
        clients.send(other, "ann", seal(other, "ann", 1), [start(1).address, start(2).address])


def test_a_failing_disk_gives_no_receipt_and_the_client_tries_again(start, caplog):
    real, troubles = Desk(EVENT, IDENTITIES[0]), [OSError("/secret/place is full")]

    def accept_many(entries):
        if troubles:
            raise troubles.pop()
        return real.accept_many(entries)

    site = start(1, fake_desk(accept_many))
    status, body, _ = call(site, "PUT", f"{BASE}/submissions/ann", ANN)
    assert (status, b"secret" in body, "/secret/place" in caplog.text) == (503, False, True)
    troubles.append(OSError())
    addresses = [site.address, start(2).address]
    assert len(clients.send(EVENT, "ann", ANN, addresses, wait=PATIENCE).complete()) == 2


def test_requests_that_arrive_during_a_batch_make_the_next_one(start):
    sizes, go_on = [], threading.Event()

    def accept_many(entries):
        sizes.append(len(entries))
        go_on.wait(PATIENCE)
        return [name.encode() + data for name, data in entries]

    site = start(1, fake_desk(accept_many))
    connections = [dial(site) for _ in range(6)]
    for number, connection in enumerate(connections):
        head = f"PUT {BASE}/submissions/n{number} HTTP/1.1\r\nHost: x\r\nContent-Length: 1\r\n\r\n"
        connection.sendall(f"{head}{number}".encode())
        eventually(lambda: sizes)
    # The site answers this while the desk is blocked, and after it has read the others.
    assert call(site, "GET", f"{BASE}/status")[0] == 200
    go_on.set()
    assert [rest_of(each)[-3:] for each in connections] == [b"n%d%d" % (n, n) for n in range(6)]
    assert sizes == [1, 5]


def test_documents_are_compared_between_servers(start):
    sites = [start(1), start(2)]
    addresses = [site.address for site in sites]
    sites[0].publish(EVENT, "result", b"7")
    with pytest.raises(Refused, match=r"server 2 .* published yet"):
        clients.fetch(EVENT, "result", addresses, wait=0).agreed()
    sites[1].publish(EVENT, "result", b"8")
    with pytest.raises(VerificationError, match="different answers"):
        clients.fetch(EVENT, "result", addresses).agreed()
    sites[1].publish(EVENT, "result", b"7")
    assert clients.fetch(EVENT, "result", addresses).agreed() == b"7"
    for site, reply in zip(sites, (b"a", b"b"), strict=True):
        site.publish(EVENT, "replies", reply, name="..")
    assert clients.fetch(EVENT, "replies", addresses, name="..").complete() == [b"a", b"b"]
    assert not clients.fetch(EVENT, "replies", addresses, name="ann", wait=0).received


def test_an_answer_is_limited_in_size(start, monkeypatch):
    monkeypatch.setattr(request, "LARGEST_ANSWER", 10)
    site = start()
    site.publish(EVENT, "result", bytes(11))
    answers = clients.fetch(EVENT, "result", [site.address, nowhere()], wait=0)
    assert "more than 10 bytes" in str(answers.failures[1])


@pytest.mark.parametrize("size", [b"-5", b"-1", b"c8"])
def test_a_server_that_answers_in_chunks_costs_no_other_receipt(start, monkeypatch, size):
    """`http.client` raises on a negative size, or reads without limit."""
    honest = exchange.Exchange._answer

    def answer(self, answer):
        if answer.body != b"chunks":
            return honest(self, answer)
        head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
        self.transport.write(head + size + b"\r\n" + bytes(200) + b"\r\n0\r\n\r\n")
        return self.transport.loseConnection()

    monkeypatch.setattr(exchange.Exchange, "_answer", answer)
    addresses = [start(1, fake_desk(lambda _: [b"chunks"])).address, start(2).address]
    answers = clients.send(EVENT, "ann", ANN, addresses, wait=0)
    assert list(answers.received) == [2]
    assert "not a selftrust site" in str(answers.failures[1])


def test_a_silent_server_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        addresses = [f"127.0.0.1:{silent.getsockname()[1]}"] * 2
        with pytest.raises(PeerLost, match="no answer"):
            clients.send(EVENT, "ann", ANN, addresses, wait=0, timeout=0.05)


def test_a_client_under_asyncio(start):
    addresses = [start(1).address, start(2).address]
    assert len(asyncio.run(clients.send_async(EVENT, "ann", ANN, addresses)).complete()) == 2


@pytest_twisted.ensureDeferred
async def test_a_client_under_twisted(start):
    answers = await clients.fetch_async(EVENT, "status", [start(1).address, start(2).address])
    assert json.loads(answers.agreed())["open"]


def test_wrong_requests_are_told_why(start):
    site = start()
    assert refusal(site, "GET", "/") == (404, "not-found")
    assert refusal(site, "GET", f"/v2{BASE[3:]}/status") == (404, "not-found")
    assert refusal(site, "PUT", f"{BASE}/submissions/%FF", ANN) == (404, "not-found")
    assert refusal(site, "GET", f"{BASE}/submissions/ann") == (405, "method")
    assert refusal(site, "PUT", f"{BASE}/result", b"1") == (405, "method")
    assert refusal(site, "PUT", f"{BASE}/submissions/ann", iter([ANN])) == (411, "no-length")
    for length, status in ((8000, 404), (8200, 413), (40_000, 413)):
        assert refusal(site, "GET", "/" + "a" * length)[0] == status
    assert call(site, "HEAD", f"{BASE}/status")[:2] == (200, b"")
    connection = dial(site)
    connection.sendall(b"hello\r\n\r\n")
    assert b'"malformed"' in rest_of(connection)


def test_size_is_judged_before_the_body_is_read(start):
    site = start()
    head = f"PUT {BASE}/submissions/ann HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n"
    for excess, status in ((0, b"100"), (1, b"413")):
        with dial(site) as connection:
            connection.sendall(
                f"{head}Content-Length: {site.desk.max_size + excess}\r\n\r\n".encode()
            )
            assert connection.recv(100).startswith(b"HTTP/1.1 " + status)


def test_tls_before_version_1_3_is_refused(start):
    old = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    old.check_hostname, old.verify_mode = False, ssl.CERT_NONE
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    with pytest.raises(ssl.SSLError, match="PROTOCOL_VERSION"):
        old.wrap_socket(socket.create_connection(("127.0.0.1", start().port)))


def test_slow_clients_are_cut_off(start):
    site = start(seconds=0.5)
    mute = socket.create_connection(("127.0.0.1", site.port), PATIENCE)
    slow = dial(site)
    slow.sendall(b"GET / HT")
    assert b'"too-slow"' in rest_of(slow)
    with contextlib.suppress(ConnectionResetError):
        rest_of(mute)


def test_a_hasty_address_is_told_so_and_then_ignored(start):
    site = start(rate=0.001, burst=2)
    answers = [call(site, "GET", f"{BASE}/status") for _ in range(4)]
    assert [status for status, *_ in answers] == [200, 200, 429, 429]
    assert json.loads(answers[2][1])["reason"] == "too-frequent"
    assert 0 < int(answers[2][2]["Retry-After"]) <= 1000
    with pytest.raises((ConnectionError, ssl.SSLError)):
        call(site, "GET", f"{BASE}/status")


def test_an_address_may_hold_only_so_many_connections(start):
    site = start(connections_each=2)
    with dial(site), dial(site), pytest.raises((ConnectionError, ssl.SSLError)):
        dial(site)


def test_idle_connections_make_room(start):
    site = start(connections=2, seconds=PATIENCE)
    with dial(site) as oldest, dial(site) as newer:
        assert call(site, "PUT", f"{BASE}/submissions/ann", ANN)[0] == 200
        newer.sendall(f"GET {BASE}/status HTTP/1.0\r\n\r\n".encode())
        assert rest_of(newer).startswith(b"HTTP/1.1 200")
        with contextlib.suppress(ConnectionResetError):
            assert oldest.recv(1) == b""


def test_tokens_come_back_at_the_rate_for_each_address_alone():
    throttle = Throttle(rate=2, burst=2)
    assert [throttle.take("a", 0) for _ in range(3)] == [0, 0, 0.5]
    assert throttle.take("b", 0) == 0
    assert [throttle.take("a", 0.5) for _ in range(2)] == [0, 0.5]
    assert [throttle.take("a", 1000) for _ in range(3)] == [0, 0, 0.5]


def test_an_ipv6_network_counts_as_one_address():
    assert origin("2001:db8::1") == origin("2001:db8::2:0%eth0") != origin("2001:db8:0:1::1")
    assert origin("::ffff:192.0.2.1") == origin("192.0.2.1") != origin("::ffff:192.0.2.2")


def test_misuse_is_explained(start):
    site = start()
    for words, mistake in {
        "positive whole number": lambda: Limits(burst=0.5),
        "PORT or HOST:PORT": lambda: Site(IDENTITIES[0], "127.0.0.1"),
        "port is in use": lambda: Site(IDENTITIES[0], site.address),
        "is bytes": lambda: site.publish(EVENT, "result", "7"),
        "cannot name a document": lambda: site.publish(EVENT, "a/b", b""),
        "2 addresses": lambda: clients.send(EVENT, "ann", ANN, [site.address]),
    }.items():
        with pytest.raises(UsageError, match=words):
            mistake()
