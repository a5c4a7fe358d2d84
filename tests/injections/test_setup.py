"""Injections 6 and 7: misbehaviour in set-up and in flipping coins."""

import pytest
from pytest_twisted import ensureDeferred

from selftrust import PeerLost, SetupMismatch
from selftrust.broadcast import Rounds, coin
from selftrust.launch import assemble, simulation
from selftrust.net import Mesh, Roster, connect
from selftrust.options import Options
from selftrust.runtime import handshake
from tests.injections.arena import every_cast, every_size, failing, one_cast
from tests.injections.test_timing import assert_hung, withdraw, without_deadlines
from tests.injections.test_transport import flip, product, with_two_honest
from tests.net.loopback import Parties, outcomes


@every_size
@pytest.mark.parametrize(
    ("difference", "message"),
    [
        ({"security": 39}, "--security 39"),
        ({"checks": "eager"}, "--checks eager"),
        ({"paillier": "main"}, "--paillier main"),
        ({"paillier_bits": 3072}, "--paillier-bits 3072"),
        ({"random_share": "fpp"}, "--random-share fpp"),
        ({"preprocessing": "distilled"}, "--preprocessing distilled"),
        ({"program": "another"}, "different program"),
    ],
)
def test_06_other_settings(arena, difference, message):
    def open_runtime(mesh, host, engine, options, args, seat):
        changes = dict(difference) if mesh.me in arena.cheaters else {}
        program = changes.pop("program", "")
        options = Options(**vars(options) | changes)
        return assemble.open_runtime(mesh, host, engine, options, program=program)

    arena.monkeypatch.setattr(simulation, "open_runtime", open_runtime)
    for error in arena.run(product).errors():
        assert isinstance(error, SetupMismatch)
        assert message in str(error)
    arena.assert_stopped_at("settings")


@one_cast
@pytest.mark.parametrize("difference", [{"program": "another"}, {"security": 39}])
def test_06_control_without_the_comparison_they_run_together(arena, difference):
    arena.without(handshake, "_compare", lambda *arguments: None)
    with failing():
        test_06_other_settings(arena, difference, "")
    assert arena.results() == [48, 48]


@pytest.fixture
def connected(monkeypatch):
    """A list for meshes on loopback. Lists of parties are compared before any round."""
    monkeypatch.setattr(connect, "GRACE", 0.05)
    return []


@ensureDeferred
async def test_06_another_list_of_parties(connected):
    from twisted.internet import reactor

    parties = Parties(reactor, 3)
    short = Roster(parties.roster.cards[:2])
    ends = await outcomes([parties.connect(1, without=[3]), parties.connect(2, short)])
    connected += [end for end in ends if isinstance(end, Mesh)]
    await outcomes([mesh.close() for mesh in connected])
    assert all(isinstance(end, SetupMismatch) and "another roster" in str(end) for end in ends)


@ensureDeferred
async def test_06_control_without_the_comparison_other_lists_connect(connected, monkeypatch):
    monkeypatch.setattr(connect, "compare", lambda *arguments: None)
    with failing():
        await test_06_another_list_of_parties(connected)
    assert len(connected) == 2


@one_cast
@pytest.mark.parametrize(
    "settings", [b"", b"[1]", b'{"a": 1}', b'{"a": "\\u001b[2J"}', b"[" * 4000]
)
def test_06_settings_that_cannot_be_read(arena, settings):
    arena.tamper("settings", lambda data: data[:32] + settings)
    arena.run(product).assert_caught(named=True, saying="cannot be read")


@every_size
@pytest.mark.parametrize("how", ["opened wrongly", "copied"])
def test_07_a_coin_that_is_not_the_one_committed_to(arena, how):
    if how == "copied":
        for label in ("coin commitment", "coin"):
            arena.tamper(label, lambda _, label=label: arena.overhear(arena.honest[0], label))
    else:
        arena.tamper("coin", lambda data: bytes(64))
    arena.run(flip).assert_caught(named=True, saying="revealed a coin other")
    arena.assert_stopped_at("coin")


@one_cast
@pytest.mark.parametrize("how", ["opened wrongly", "copied"])
def test_07_control_without_the_commitment_the_last_speaker_chooses(arena, how):
    arena.without(coin, "_seal", lambda *arguments: bytes(32))
    with failing():
        test_07_a_coin_that_is_not_the_one_committed_to(arena, how)
    assert len(set(arena.results())) == 1


@every_cast
def test_07_a_withheld_coin_is_not_flipped_again(arena):
    withdraw(arena, "silence", [4])
    assert all(isinstance(error, PeerLost) for error in arena.run(flip).errors())
    for party in arena.honest:
        assert arena.labels(party)[2:] == ["coin commitment", "sync", "coin"]


@one_cast
def test_07_control_without_deadlines_a_withheld_coin_hangs_the_run(arena):
    without_deadlines(arena)
    with failing():
        test_07_a_withheld_coin_is_not_flipped_again(arena)
    assert_hung(arena)


@with_two_honest
def test_07_no_coin_is_revealed_while_commitments_differ(arena):
    arena.tamper("coin commitment", lambda data: bytes(32), victims=arena.honest[:1])
    arena.run(flip).assert_caught(named=False)
    assert not any(arena.sent(party, "coin") for party in arena.honest)


@one_cast
def test_07_control_without_the_sync_the_coin_is_revealed_all_the_same(arena):
    async def skip(rounds):
        pass

    arena.without(Rounds, "sync", skip)
    with failing():
        test_07_no_coin_is_revealed_while_commitments_differ(arena)
    assert all(arena.sent(party, "coin") for party in arena.honest)
