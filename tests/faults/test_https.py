"""What bidders, voters and other clients exchange with servers, with one message changed.

The client has the right result or a typed error, and gets the right result by asking again.
SELFTRUST_MUTATIONS=all changes every server's messages, where otherwise one server is drawn.
"""

import json
import random
import socket
from collections import Counter
from contextlib import ExitStack
from functools import partial

import pytest

from selftrust import SelftrustError, clients
from tests.cli.auction_rig import House
from tests.cli.election_rig import Hall
from tests.cli.test_auction_bid import decide
from tests.cli.test_election_vote import count
from tests.faults.https import ANSWER, REQUEST, HttpsTap, Place, mutations_of
from tests.faults.mutations import EVERYTHING, MUTATIONS
from tests.faults.stage import SEEDS
from tests.net.commands import invoke
from tests.protocols.clients.rig import Scene

pytestmark = [pytest.mark.services, pytest.mark.parametrize("seed", SEEDS)]


class Trials:
    def __init__(self, tap, ports, seed):
        self._tap, self.tally = tap, Counter()
        self._ports = ports if EVERYTHING else [random.Random(seed).choice(ports)]
        places = [
            Place(port, "submissions", way) for port in self._ports for way in (REQUEST, ANSWER)
        ]
        faults = [(place, mutation) for place in places for mutation in MUTATIONS]
        self._faults = {f"client{k:02}": fault for k, fault in enumerate(faults)}
        self.names = list(self._faults)

    def submit(self, send):
        """`send(name)` says whether all have confirmed. A client's first try is changed."""
        for name, (place, mutation) in self._faults.items():
            confirmed = self._tap.changing(place, mutation, partial(send, name))
            self.tally[place.document, confirmed] += 1
            assert send(name), f"{mutation} of {place}"

    def enquire(self, ask):
        """`ask()` gives a result, or None for a typed error. This gives the undisturbed result."""
        self._tap.seen.clear()
        right = ask()
        for place, data in sorted(self._tap.seen.items()):
            for mutation in mutations_of(data) if place.port in self._ports else ():
                result = self._tap.changing(place, mutation, ask)
                self.tally[place.document, result is not None] += 1
                assert result in (right, None), f"{mutation} of {place}"
        assert ask() == right
        return right

    def noticed(self):
        """The documents at which a change has made a client fail."""
        print(f"\n{self.tally.total()} mutations; by document and success: {dict(self.tally)}")
        return {document for document, succeeded in self.tally if not succeeded}


def ports_of(servers):
    return [server.site.port for server in servers]


def folders(rig, command, names):
    for name in names:
        assert invoke(command, "keygen", name, "--out", rig.folder / name).exit_code == 0
    return [rig.folder / name for name in names]


def printed(result):
    """A command's JSON, or None if it failed. An untyped error has been raised by now."""
    if result.exit_code == 0:
        return json.loads(result.stdout)
    assert (result.stdout, "Error: " in result.stderr) == ("", True), result.output
    return None


def test_an_auction(tmp_path, monkeypatch, seed):
    house = House(tmp_path)
    trials = Trials(HttpsTap(monkeypatch, seed), house.ports, seed)
    folders(house, "auction", trials.names)
    house.create("--bits", 8, "--decimals", 0, "--preprocessing", "insecure", bidders=trials.names)
    prices = {name: 100 + k for k, name in enumerate(trials.names)}

    def bid(name):
        return "from 3 of 3" in house.bid(name, prices[name], "--allow-insecure").stdout

    with house.servers(1, 2, 3) as servers:
        trials.submit(bid)
        decide(house, servers)
        key = house.folder / trials.names[0]
        result = trials.enquire(lambda: printed(house.result("--key", key, "--json")))
        listing = clients.check_certificate(house.definition.event, servers[0].certificate)
    *_, second, first = trials.names
    [outcome] = result["auctions"]
    assert (outcome["winners"], int(outcome["price"])) == ([first], prices[second])
    assert listing.names == trials.names
    assert trials.noticed() == {"submissions", "result"}  # One good certificate is enough.


def test_an_election(tmp_path, monkeypatch, seed):
    hall = Hall(tmp_path, method="plurality")
    ports = [int(address.rpartition(":")[2]) for address in hall.https.split(",")]
    trials = Trials(HttpsTap(monkeypatch, seed), ports, seed)
    hall.create("--method", "plurality", *folders(hall, "election", trials.names))
    choices = {name: ("Ann", "Bo", "Bo")[k % 3] for k, name in enumerate(trials.names)}
    unsealed = {name: [choice] for name, choice in choices.items()}

    def vote(name):
        """Without a choice, the command sends the same ballot again."""
        return "from 3 of 3" in hall.vote(name, *unsealed.pop(name, [])).output

    with hall.trustees(1, 2, 3) as trustees:
        trials.submit(vote)
        count(trustees)
        result = trials.enquire(lambda: printed(hall.result(trials.names[0], "--json")))
    assert result["rounds"] == [{"Cy": 0, **Counter(choices.values())}]
    assert trials.noticed() == {"submissions", "ballots"}  # A signed result overrules the change.


def test_private_replies(tmp_path, monkeypatch, seed):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(3)]
    ports = [listener.getsockname()[1] for listener in listeners]
    trials, addresses = Trials(HttpsTap(monkeypatch, seed), ports, seed), []
    scene, name = Scene(names=trials.names), trials.names[0]
    event, sealed = scene.event, {each: scene.seal(each, 3) for each in trials.names}

    def send(name):
        return not clients.send(event, name, sealed[name], addresses, wait=0).failures

    async def main(rt):
        inbox = rt.inbox(event, store=tmp_path / str(rt.id))
        values = await inbox.close()
        return inbox.certificate, await inbox.reply(name, sum(values.values()))

    def ask():
        fetch = partial(clients.fetch, event, addresses=addresses, wait=0)
        try:
            listing = clients.check_certificate(event, fetch("certificate").agreed(), sealed[name])
            replies = fetch("replies", name=name).complete()
            return listing.names, clients.read_replies(event, scene.keys[name], replies)
        except SelftrustError:
            return None

    with ExitStack() as stack:
        with ExitStack() as open_desks:
            desks = [open_desks.enter_context(scene.desk(n, tmp_path / str(n))) for n in (1, 2, 3)]
            sites = list(map(stack.enter_context, map(clients.serve, desks, listeners)))
            addresses += [f"127.0.0.1:{port}" for port in ports]
            trials.submit(send)
        for site, (certificate, reply) in zip(sites, scene.run(main), strict=True):
            site.publish(event, "certificate", certificate)
            site.publish(event, "replies", reply, name=name)
        assert trials.enquire(ask) == (trials.names, 3 * len(trials.names))
    assert trials.noticed() == {"submissions", "certificate", "replies"}
