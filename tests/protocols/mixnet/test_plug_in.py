"""The seam: what a channel gives to a plug-in, and the mix-net under each kind of loop."""

import asyncio
import re
import threading
from pathlib import Path

import pytest
import pytest_twisted
from twisted.internet.defer import Deferred, gatherResults

from selftrust import CheatingDetected, UsageError, connect, run_local
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet.formats import parse_ciphertexts
from selftrust.protocols.mixnet.messages import encode_messages
from tests.launch.rig import PATIENCE, Club, bench  # noqa: F401
from tests.parties import run
from tests.protocols.mixnet.sessions import attempt, messages_of, together


async def mix_a_list(rt):
    channel = rt.channel("mix")
    key = await mixnet.generate_key(channel, threshold=2)
    rows = key.public_key.encrypt(encode_messages(key.public_key, ["a", "b"]))
    data = await channel.broadcast(1, None, rows.to_bytes())
    rows = parse_ciphertexts(data, key.public_key)
    return sorted(messages_of(await mixnet.mix(channel, key, rows)))


async def beside_shares(rt):
    async def product():
        x, y = rt.input([1, 2], 2 + rt.id)
        return await rt.open(x * y)

    return await rt.gather(mix_a_list(rt), product())


EXPECTED = [[[b"a", b"b"], 12]] * 2


def test_in_memory():
    assert run(2, beside_shares) == EXPECTED


def test_under_asyncio():
    assert run_local(2, beside_shares, preprocessing="insecure") == EXPECTED


@pytest_twisted.ensureDeferred
async def test_under_twisted(tmp_path):
    club = Club(tmp_path, 2)

    async def party(folder, port):
        options = {"preprocessing": "insecure", "listen": f"127.0.0.1:{port}"}
        async with connect(folder, club.roster, **options) as rt:
            return await beside_shares(rt)

    parties = map(Deferred.fromCoroutine, map(party, club.folders, club.ports))
    assert await gatherResults(list(parties)) == EXPECTED


def test_the_mix_net_uses_nothing_private_of_the_channel():
    sources = Path(mixnet.__file__).parent.rglob("*.py")
    used = {name for file in sources for name in re.findall(r"channel\.(\w+)", file.read_text())}
    assert "broadcast" in used
    assert not [name for name in used if name.startswith("_")]


def test_a_channel_knows_its_parties():
    async def main(channel, _):
        return channel.id, channel.players, channel.describe(3)

    assert together([1, 3], main) == {n: (n, [1, 3], "party 3") for n in (1, 3)}


def test_compute_leaves_the_loop_free_and_counts_as_online_work():
    async def main(rt):
        started, go_on = threading.Event(), threading.Event()
        before = rt.stats.online.seconds
        waiting = rt.channel("c").compute(lambda: started.set() or go_on.wait(PATIENCE))
        await asyncio.to_thread(started.wait)
        go_on.set()
        return await waiting, rt.stats.online.seconds > before

    assert run_local(2, main, preprocessing="insecure") == [(True, True)] * 2


def test_an_error_in_compute_goes_to_its_awaiter():
    async def main(channel, party):
        with pytest.raises(ZeroDivisionError):
            await channel.compute(lambda: 1 / 0)
        with pytest.raises(UsageError, match="takes a function"):
            channel.compute(7)
        return await channel.broadcast(1, None, await channel.compute(lambda: party))

    assert together([1, 2], main) == {1: 1, 2: 1}


def test_an_abort_reaches_the_peers_although_the_program_catches_it():
    async def main(channel, party):
        if party == 2:
            return await channel.receive(1, max_size=0)
        with pytest.raises(CheatingDetected, match="it lied"):
            await channel.abort(CheatingDetected("it lied", [2]))
        with pytest.raises(CheatingDetected, match="it lied"):
            await channel.coin(1)
        return "caught"

    outcomes = attempt([1, 2], main)
    assert outcomes[1] == "caught"
    assert (type(outcomes[2]), outcomes[2].culprits) == (CheatingDetected, ())
    assert "party 1 reports: it lied" in str(outcomes[2])


@pytest.mark.services
def test_cheating_that_a_plug_in_raises_is_exit_status_3_at_every_party(bench):  # noqa: F811
    club = Club(bench.folder, 2)
    bench.write("""
        from selftrust import CheatingDetected

        async def main(rt):
            if rt.id == 1:
                raise CheatingDetected("a false proof", [2])
            await rt.channel("own").receive(1, max_size=0)
    """)
    first, second = bench.party(club, 1), bench.party(club, 2)
    assert (first.finish(), second.finish()) == (3, 3)
    assert "party 1 (ann) reports: a false proof" in second.err
