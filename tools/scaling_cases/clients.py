"""Outside clients: their roll, their submissions and their ballots."""

from functools import partial

from selftrust.apps import election as elections
from selftrust.apps.election.definition import purpose_for
from selftrust.clients import ClientKey, Desk, Event, Roll, seal
from selftrust.launch.seats import imaginary_seats
from selftrust.protocols import mixnet

from .common import at_parties, case
from .counts import rankings


def client_keys(n):
    keys = [ClientKey.generate(f"client-{k}") for k in range(n)]
    return keys, Roll({key.name: key.public for key in keys})


@case("Roll", "Clients", 1000)
def roll(n):
    client_keys(n)[1].save("roll.toml")
    return partial(Roll.load, "roll.toml")


@case("Accepting submissions", "Clients", 30, clients=None)
@case("Accepting submissions", "Bits", 200, clients=3)
def submissions(n, clients):
    seats = imaginary_seats(2)
    shape = (n // 4 if clients else 1,)
    event = Event(seats[1].roster, "sale", bits=4, shape=shape)
    pairs = [(None, seal(event, f"c{k}", [1] * shape[0])) for k in range(clients or n)]
    return lambda: [Desk(event, seats[1].identity).accept_many(pairs)]


@case("Reopening a journal", "Clients", 200)
def journal(n):
    seats = imaginary_seats(2)
    event = Event(seats[1].roster, "sale", bits=1)
    with Desk(event, seats[1].identity, "store") as desk:
        desk.accept_many([(None, seal(event, f"c{k}", 1)) for k in range(n)])

    def work():
        with Desk(event, seats[1].identity, "store") as desk:
            return len(desk)

    return work


@case("Sealing, forwarding and closing an inbox", "Clients", 30)
def inbox(n):
    async def main(rt):
        box = rt.inbox("sale", bits=4)
        if rt.id == 1:
            await box.accept_many([(None, seal(box.event, f"c{k}", 1)) for k in range(n)])
        assert len(await box.close()) == n

    return partial(at_parties, main)


@case("Sealing ballots", "Ballots", 200, step="seal")
@case("Counting an election", "Ballots", 200, step="count")
@case("Counting in secret", "Ballots", 30, step="count", method="plurality", tally="secret")
@case("Verifying an election", "Ballots", 200, step="verify")
@case("Verifying an election", "Rejected ballots", 3000, step="verify", voters=3)
def election(n, step, voters=None, method="irv", tally="mixed"):
    contests = [elections.Contest("Chair", tuple("ABCDEF"), method)]
    settings = {"threshold": 2, "purpose": purpose_for(contests, tally)}
    seats = imaginary_seats(2)
    shares = at_parties(lambda rt: mixnet.generate_key(rt.channel("key"), **settings))
    keys, on_roll = client_keys(voters or n)
    terms = elections.Election(
        name="Club",
        contests=contests,
        roster=seats[1].roster,
        key=shares[0].public_key,
        threshold=2,
        roll=on_roll,
        tally=tally,
    )
    marks = [[each] for each in rankings(len(keys), 6, 3 if method == "irv" else 1)]
    if step == "seal":
        return partial(elections.seal_ballots, terms, keys, marks)
    ballots = elections.seal_ballots(terms, keys, marks)
    ballots += [b"junk %d" % k for k in range(n if voters else 0)]

    def main(rt):
        identity, share = seats[rt.id].identity, shares[rt.id - 1]
        return elections.count_election(rt, terms, identity, share, ballots)

    if step == "count":
        return partial(at_parties, main)
    at_parties(main)[0].save("record")
    return partial(elections.verify_election, "record")
