import errno
import random
import socket

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet.defer import CancelledError
from twisted.internet.task import deferLater

from selftrust.errors import PeerLost, SetupMismatch, UsageError
from selftrust.net import Address, Identity, Roster, connect, connect_mesh, dialling, listening
from selftrust.net.frames import CHUNK
from selftrust.options import Options
from tests.net.loopback import free_ports, outcomes, talk_and_close
from tests.net.memory_rig import A, B

SHORT = 0.4


@pytest.mark.parametrize(
    "order", [[1, 2], [2, 1], [3, 1, 2], [2, 3, 1], [5, 9, 1, 3, 8, 2, 7, 4, 6]]
)
@ensureDeferred
async def test_parties_meet_in_any_order(make_parties, order):
    parties, started = make_parties(len(order)), {}
    for party in order:
        started[party] = parties.connect(party)
        await deferLater(parties.reactor, 0.02)
    meshes = await outcomes(started[party] for party in sorted(order))
    assert [mesh.me for mesh in meshes] == sorted(order)
    assert meshes[0].identities == parties.roster.fingerprints
    assert meshes[0].describe(2) == "party 2 (bob)"
    assert all(map(parties.is_free, order))
    await talk_and_close(meshes)


@ensureDeferred
async def test_ipv6(make_parties):
    try:
        parties = make_parties(2, host="::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    await talk_and_close(await parties.meshes())


@pytest.mark.parametrize("caller", [1, 2])
@ensureDeferred
async def test_one_direction_suffices_and_addresses_may_differ(make_parties, caller):
    parties, callee = make_parties(2), 3 - caller
    by_name = parties.edited(callee, address=Address("localhost", parties.ports[callee]))
    wrong = parties.edited(caller, address=Address("127.0.0.1", free_ports(1)[0]), name="other")
    started = [parties.connect(callee, wrong), parties.connect(caller, by_name)]
    await talk_and_close(await outcomes(started))


@ensureDeferred
async def test_a_subset_runs_undisturbed_by_the_party_left_out(make_parties, monkeypatch):
    monkeypatch.setattr(connect, "GRACE", 0.05)
    parties = make_parties(3)
    first = parties.connect(1, without=[2])
    with pytest.raises(SetupMismatch, match=r"party 1 \(ann\) runs with the parties 1, 3"):
        await parties.connect(2)
    meshes = await outcomes([first, parties.connect(3, without=[2])])
    assert meshes[1].members == (1, 3)
    assert meshes[1].identities == parties.roster.fingerprints[::2]
    await talk_and_close(meshes)


@pytest.mark.parametrize("restarted", [1, 2])
@ensureDeferred
async def test_a_party_may_leave_and_come_back(make_parties, restarted):
    parties, progress = make_parties(3), []
    stays = parties.connect(3 - restarted, on_waiting=progress.append)
    leaves = parties.connect(restarted)
    await parties.until(lambda: progress[-1] == (3,))
    leaves.cancel()
    with pytest.raises(CancelledError):
        await leaves
    await parties.until(lambda: len(progress) == 3)
    assert progress == [(restarted, 3), (3,), (restarted, 3)]
    await talk_and_close(await outcomes([stays, parties.connect(restarted), parties.connect(3)]))


@ensureDeferred
async def test_listeners_are_adopted_and_closed(make_parties):
    parties = make_parties(2)
    listeners = {n: socket.create_server(("127.0.0.1", parties.ports[n])) for n in (1, 2)}
    meshes = await outcomes(
        connect_mesh(parties.reactor, parties.identities[n], parties.roster, Options(), listener=s)
        for n, s in listeners.items()
    )
    assert all(map(parties.is_free, listeners))
    await talk_and_close(meshes)


@ensureDeferred
async def test_cancelling_twice_still_frees_the_port(make_parties):
    parties = make_parties(2)
    connecting = parties.connect(1)
    connecting.cancel()
    connecting.cancel()
    with pytest.raises(CancelledError):
        await connecting
    await parties.until(lambda: parties.is_free(1))


@ensureDeferred
async def test_the_absent_are_named_with_the_reason(make_parties, monkeypatch):
    parties = make_parties(6)
    resolve = dialling.resolve
    monkeypatch.setattr(
        dialling,
        "resolve",
        lambda reactor, host: (
            deferLater(reactor, 0, list) if host == "cy.invalid" else resolve(reactor, host)
        ),
    )
    roster = parties.edited(3, address=Address("cy.invalid", 1))
    parties.identities[5] = Identity.generate("ed")
    new_key = parties.identities[5].private_key.public_key()
    others = [
        parties.connect(5, parties.edited(5, public_key=new_key), without=[2, 3, 4, 6]),
        parties.connect(6, Roster(parties.roster.cards[1::4])),
    ]
    with socket.create_server(("127.0.0.1", parties.ports[4])):
        (error,) = await outcomes([parties.connect(1, roster, wait=2 * SHORT)])
    for other in others:
        other.cancel()
    await outcomes(others)

    assert isinstance(error, PeerLost)
    assert error.parties == (2, 3, 4, 5, 6)
    address = {party: f"127.0.0.1:{port}" for party, port in parties.ports.items()}
    assert f"party 2 (bob): {address[2]} refused the connection" in str(error)
    assert "party 3 (cy): the name cy.invalid does not resolve" in str(error)
    assert f"party 4 (di): no answer from {address[4]}" in str(error)
    assert f"party 5 (ed): wrong key: {address[5]}" in str(error)
    assert f"party 6 (flo): {address[6]} has the right key, but did not accept" in str(error)
    assert parties.is_free(1)


@pytest.mark.parametrize("count", [2, 3])
@ensureDeferred
async def test_another_order_is_a_mismatch_for_everyone(make_parties, count):
    parties = make_parties(count)
    backwards = Roster(reversed(parties.roster.cards))
    started = [parties.connect(1, backwards), *map(parties.connect, range(2, count + 1))]
    for error in await outcomes(started):
        assert isinstance(error, SetupMismatch)
        assert "in the order" in str(error)


@ensureDeferred
async def test_other_keys_are_a_mismatch_on_both_sides(make_parties, monkeypatch):
    monkeypatch.setattr(connect, "GRACE", 0.05)
    parties = make_parties(3)
    short = Roster(parties.roster.cards[:2])
    first, second = await outcomes([parties.connect(1), parties.connect(2, short)])
    assert "party 2 (bob) has another roster" in str(first)
    assert "lacks the key of cy" in str(first)
    assert "an unknown key" in str(second)
    assert (first.parties, second.parties) == ((2,), (1,))


@ensureDeferred
async def test_other_members_are_a_mismatch_for_everyone(make_parties):
    parties = make_parties(3)
    started = [parties.connect(1, without=[3]), parties.connect(2), parties.connect(3)]
    for error in await outcomes(started):
        assert isinstance(error, SetupMismatch)
        assert "--without" in str(error)


@ensureDeferred
async def test_misuse_is_explained(make_parties):
    parties = make_parties(3)
    occupant = socket.create_server(("127.0.0.1", parties.ports[1]))
    with occupant, pytest.raises(UsageError, match="port is in use"):
        await parties.connect(1)
    for options, words in [
        ({"without": [1]}, "this party"),
        ({"without": [4]}, "1 to 3"),
        ({"without": [2, 3]}, "at least 2"),
        ({"listen": "127.0.0.1:http"}, "--listen"),
    ]:
        with pytest.raises(UsageError, match=words):
            await parties.connect(1, **options)
    parties.identities[1] = Identity.generate("ann")
    with pytest.raises(UsageError, match="not in the roster"):
        await parties.connect(1)


@pytest.mark.parametrize(
    ("listen", "address"),
    [
        (None, ("", 9001)),
        ("9002", ("", 9002)),
        (":9002", ("", 9002)),
        ("127.0.0.1", ("127.0.0.1", 9001)),
        ("127.0.0.1:9002", ("127.0.0.1", 9002)),
    ],
)
def test_where_a_party_listens(monkeypatch, listen, address):
    monkeypatch.setattr(socket, "create_server", lambda address, **_: address)
    assert listening.open_listener(listen, 9001) == address


@pytest.mark.parametrize(
    ("code", "words"), [(errno.EACCES, "above 1023"), (errno.EADDRNOTAVAIL, "this machine")]
)
def test_a_failure_to_listen_has_a_cure(monkeypatch, code, words):
    def refuse(*_, **__):
        raise OSError(code, "")

    monkeypatch.setattr(socket, "create_server", refuse)
    with pytest.raises(UsageError, match=words):
        listening.open_listener("127.0.0.1", 80)


@ensureDeferred
async def test_large_messages_cross_with_bounded_buffers(make_parties):
    one, two = await make_parties(2).meshes()
    data, buffered = random.randbytes(64 * CHUNK + 1), []
    wire = one._links[2].wire
    tcp, write = wire.transport, wire.write

    def watch(data):
        write(data)
        buffered.append(len(tcp.dataBuffer) + tcp._tempDataLen)

    wire.write = watch
    one.send(2, A, data)
    two.send(1, A, data)
    large = [two.receive(1, A, len(data)), one.receive(2, A, len(data))]
    one.send(2, B, b"small")
    assert await two.receive(1, B, 5) == b"small"
    assert not large[0].called
    assert await outcomes(large) == [data, data]
    assert max(buffered) < 2 * CHUNK
    assert tcp.getTcpNoDelay()
    await talk_and_close([one, two])


@ensureDeferred
async def test_what_one_read_causes_leaves_in_one_record(make_parties):
    one, two = await make_parties(2).meshes()
    wire, records = one._links[2].wire, []
    read = wire.plain_received
    wire.plain_received = lambda data: (records.append(data), read(data))
    answers = [b"first", b"second"]
    two.receive(1, A, 0).addCallback(lambda _: [two.send(1, B, answer) for answer in answers])
    one.send(2, A, b"")
    assert [await one.receive(2, B, 9) for _ in answers] == answers
    assert sum(all(answer in record for answer in answers) for record in records) == 1
    await talk_and_close([one, two])


@ensureDeferred
async def test_short_messages_keep_their_order_behind_a_full_socket(make_parties):
    one, two = await make_parties(2).meshes()
    tcp = one._links[2].wire.transport
    tcp.getHandle().setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 16384)
    messages = [random.randbytes(5000) for _ in range(400)]
    for message in messages:
        one.send(2, A, message)
    assert tcp._tempDataLen
    assert [await two.receive(1, A, 5000) for _ in messages] == messages
    await talk_and_close([one, two])


@ensureDeferred
async def test_a_damaged_record_ends_the_session(make_parties):
    one, two = await make_parties(2).meshes()
    one._links[2].wire.transport.write(b"\x17\x03\x03\x00\x20" + bytes(32))
    errors = await outcomes([one.receive(2, A, 1), two.receive(1, A, 1)])
    assert [type(error) for error in errors] == [PeerLost] * 2
    await outcomes([one.abort(errors[0]), two.abort(errors[1])])


@ensureDeferred
async def test_keep_alives_suit_the_peers_timeout(make_parties):
    parties = make_parties(2)
    hasty, patient = await outcomes([parties.connect(1, timeout=SHORT), parties.connect(2)])
    wait = hasty.receive(2, A, 4)
    await deferLater(parties.reactor, 2 * SHORT)
    patient.send(1, A, b"late")
    assert await wait == b"late"

    errors = await outcomes([hasty.receive(2, A, 1), patient.receive(1, A, 1)])
    assert str(errors[0]).startswith("nothing came from party 2 (bob)")
    assert str(errors[1]).startswith("party 1 (ann) gave up")
    await outcomes([hasty.close(), patient.close()])


@ensureDeferred
async def test_a_notice_gets_through_heavy_traffic(make_parties):
    one, two = await make_parties(2).meshes()
    data = bytes(64 * CHUNK)
    for sender, receiver in [(one, two), (two, one)]:
        sender.send(receiver.me, A, data)
    waits = outcomes([one.receive(2, A, len(data)), two.receive(1, A, len(data))])
    for sender, receiver in [(one, two), (two, one)]:
        sender.send(receiver.me, B, b"")
        await receiver.receive(sender.me, B, 0)
    await two.abort(ValueError())
    assert str((await waits)[0]) == "party 2 (bob) stopped: its program raised an error"
    await outcomes([one.close()])
