"""A deployed auction: each server and each bidder is a process."""

import json
import re
import signal

import pytest

from selftrust import clients
from selftrust.clients import ClientKey, Refused, seal
from selftrust.protocols.clients.envelope import Envelope, wrap
from tests.cli.auction_rig import House
from tests.cli.clocks import clock_mover
from tests.cli.store_rig import PACKED, Stocked
from tests.launch.rig import INSECURE, PATIENCE

pytestmark = pytest.mark.services


@pytest.fixture
def house(tmp_path):
    return House(tmp_path)


@pytest.fixture
def reach_deadline(house, monkeypatch):
    return clock_mover(house.folder, monkeypatch)


def test_an_auction_survives_a_killed_server_and_bad_clients(house, bench, reach_deadline):
    house.create(*INSECURE, "--reserve", 100)
    definition = house.definition
    event, addresses = definition.event, definition.addresses

    def serve(number, *options):
        server = bench.start(*house.serving(number, "--json", "--linger", 3600, *options))
        server.expect("Taking bids")
        return server

    def bid(name, amount, *options):
        return bench.start(*house.bidding(name, amount, "--allow-insecure", *options))

    def reason(name, data):
        with pytest.raises(Refused) as caught:
            clients.send(event, name, data, addresses, wait=0)
        return caught.value.reason

    # The winning bid reaches only the server that is then killed, and its bidder never returns.
    doomed = serve(2)
    winner = bid("eli", "1625.00")
    assert (winner.finish(), "from 1 of 3" in winner.out) == (0, True)
    first, third = serve(1), serve(3, "--rate", 2)
    during = bid("dee", "1600.50", "--wait", PATIENCE)
    doomed.process.send_signal(signal.SIGKILL)
    assert doomed.finish() == -signal.SIGKILL
    meanwhile = bid("fay", 800)
    assert (meanwhile.finish(), "from 2 of 3" in meanwhile.out) == (0, True)
    servers = [first, serve(2), third]
    assert (during.finish(), "from 3 of 3" in during.out) == (0, True)

    dee, gus = (ClientKey.load(house.folder / name) for name in ("dee", "gus"))
    payloads = [Envelope.parse(seal(event, key.name, 10**6, key)).payload for key in (dee, gus)]
    assert reason("eve", wrap(event, ClientKey.generate("eve"), payloads[0])) == "stranger"
    assert reason("dee", wrap(event, dee, payloads[0])) == "duplicate"
    assert reason("gus", wrap(event, gus, payloads[0])) == "proof"
    assert reason("gus", bytes(1 << 20)) == "too-large"
    while not (hasty := clients.fetch(event, "status", addresses, wait=0).failures):
        pass
    assert hasty[3].reason == "too-frequent"
    assert bid("gus", "99.99", "--wait", PATIENCE).finish() == 0

    reach_deadline()
    for server in servers:
        server.expect("Bidding has closed")
    late = bid("hal", 5000)
    assert (late.finish(), "the event is closed" in late.err) == (2, True)
    key = house.folder / "eli"
    seen = bench.start("auction", "result", house.file, "--key", key, "--wait", PATIENCE, "--json")
    assert (seen.finish(), "eli is on the list of 4 bids" in seen.err) == (0, True)
    expected = {"auctions": [{"auction": "watch", "winners": ["eli"], "price": "1600.50"}]}
    assert json.loads(seen.out) == expected
    for server in servers:
        server.expect("Bidders can fetch")
        server.process.terminate()
        assert (server.finish(), json.loads(server.out)) == (0, expected)


def test_a_close_that_failed_can_be_repeated(house, bench, reach_deadline):
    house.create(*INSECURE, "--bits", 8, "--decimals", 0)
    with house.servers(1, 2, 3):
        for name, amount in (("fay", 7), ("dee", 7)):
            house.bid(name, amount, "--allow-insecure")
    reach_deadline()
    alone = bench.start(*house.serving(1, "--wait", 0.2))
    assert (alone.finish(), "The bids are kept" in alone.err) == (4, True)
    for _ in range(2):
        servers = [bench.start(*house.serving(n, "--linger", 0, "--again")) for n in (1, 2, 3)]
        for server in servers:
            assert (server.finish(), server.out) == (0, "Auction watch: dee wins and pays 7\n")
        next(house.club.folders[2].glob("auctions/*/result.json")).unlink()


def test_servers_decide_with_stored_triples(house, bench, reach_deadline, monkeypatch):
    house.create(*PACKED, "--bits", 4, "--decimals", 0)
    stores = Stocked(monkeypatch, house.club)
    stores.fill(triples=100)
    with house.servers(1, 2, 3):
        for name, amount in (("fay", 9), ("dee", 5)):
            house.bid(name, amount)
    reach_deadline()
    for server in [bench.start(*house.serving(n, "--linger", 0, "--stats")) for n in (1, 2, 3)]:
        assert (server.finish(), server.out) == (0, "Auction watch: fay wins and pays 5\n")
        triples = dict(re.findall(r"^(preprocessing|online) .* (\d+)$", server.err, re.M))
        assert triples["preprocessing"] == "0"
        assert 0 < int(triples["online"]) == 100 - stores.all_left().triples
