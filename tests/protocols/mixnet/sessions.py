"""Keys, lists and sessions in memory, for the tests of the parties' side."""

from twisted.python.failure import Failure

from selftrust.launch.simulation import Simulation
from selftrust.options import Options
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet.messages import decode_messages, encode_messages
from tests.parties import result_of

MESSAGES = [b"ann", b"bob", b"cy", b"di", b"ed"]


def finish(coroutine):
    """The result of a single party's call, which never waits."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("it waits")


def attempt(members, main):
    """Each member's result or error, of `main(channel, party)`."""
    members = sorted(members)
    if len(members) == 1:
        return {members[0]: finish(main(None, members[0]))}
    without = tuple(party for party in range(1, max(members)) if party not in members)
    simulation = Simulation(max(members), Options(preprocessing="insecure", without=without))
    mains = dict.fromkeys(members, lambda rt: main(rt.channel("mix"), rt.id))
    outcomes = result_of(simulation.run(mains, dict.fromkeys(members, ())))
    return {
        party: outcomes[party].value if isinstance(outcomes[party], Failure) else outcomes[party]
        for party in members
    }


def together(members, main):
    outcomes = attempt(members, main)
    for outcome in outcomes.values():
        if isinstance(outcome, Exception):
            raise outcome
    return outcomes


def make_keys(n, threshold=None, group="P-256", **settings):
    settings["threshold"] = threshold or n
    members = range(1, n + 1)
    return together(members, lambda channel, _: mixnet.generate_key(channel, group, **settings))


def using(keys, function, *arguments, members=None, run=together, **keywords):
    """`function(channel, key, ...)` at each member. A dict holds an argument for each party."""

    def main(channel, party):
        def own(value):
            return value[party] if isinstance(value, dict) else value

        named = {name: own(value) for name, value in keywords.items()}
        return function(channel, keys[party], *map(own, arguments), **named)

    return run(members or keys, main)


def encrypted(keys, messages=MESSAGES, width=None):
    key = keys[min(keys)].public_key
    return key.encrypt(encode_messages(key, messages, width=width))


def messages_of(record):
    return decode_messages(record.plaintexts)


def stored(keys, folder, passphrase=None):
    """Save each share in a folder of its party's, and give a function that loads them afresh."""
    for party, key in keys.items():
        (folder / str(party)).mkdir()
        key.save(folder / str(party), "vote", passphrase)
    return lambda: {p: mixnet.KeyShare.load(folder / str(p), "vote", passphrase) for p in keys}
