"""`rt.inbox` with honest servers."""

import asyncio
from types import SimpleNamespace

import pytest

import selftrust
from selftrust import SetupMismatch, UsageError, VerificationError
from selftrust.clients import Event, Refused, check_certificate, check_receipt, seal
from selftrust.protocols.clients import intake, union
from tests.parties import agreed, run
from tests.protocols.clients.rig import Scene, flipped


def collect(scene, received, folder=None, **options):
    """Every server's (inputs, exclusions, certificate), when each gets `received(its number)`."""

    async def main(rt):
        inbox = rt.inbox(scene.event, store=folder and folder / str(rt.id))
        await inbox.accept_many((None, data) for data in received(rt.id))
        inputs = await inbox.close()
        values = await rt.open(list(inputs.values()))
        return list(zip(inputs, values, strict=True)), inbox.excluded, inbox.certificate

    first, *others = scene.run(main, **options)
    assert others == [first] * len(others)
    return first


@pytest.mark.parametrize(("roll", "order"), [(True, "zoe ann eve"), (False, "ann eve zoe")])
def test_the_order_is_the_rolls_or_else_the_names(roll, order):
    scene, values = Scene(roll=roll), {"eve": 0, "zoe": 15, "ann": 6}
    sealed = [scene.seal(*item) for item in values.items()]
    inputs, excluded, certificate = collect(scene, lambda j: sealed[j - 1 :] + sealed[: j - 1])
    assert (inputs, excluded) == ([(name, values[name]) for name in order.split()], {})
    assert check_certificate(scene.event, certificate, sealed[0]).names == order.split()


@pytest.mark.parametrize("group", ["ristretto255", "P-256", "secp256k1"])
def test_signed_arrays_at_the_edges_of_their_range(group):
    scene = Scene(2, bits=3, signed=True, shape=(2, 2), group=group)
    data = scene.seal("ann", [[-4, 3], [-1, 0]])

    async def main(rt):
        inbox = rt.inbox(scene.event, bits=3, shape=[2, 2])
        assert check_receipt(inbox.event, data, await inbox.accept("ann", data)) == rt.id
        x = (await inbox.close())["ann"]
        assert (tuple(x.bounds), inbox.bits.shape, inbox.names) == ((-4, 3), (1, 2, 2, 3), ["ann"])
        return await rt.open([inbox.values, x.to_bits()]), rt.stats.online.triples

    bits = [[[0, 0, 1], [1, 1, 0]], [[1, 1, 1], [0, 0, 0]]]
    assert scene.run(main, group=group)[0] == ([[[[-4, 3], [-1, 0]]], bits], 0)


def test_one_server_is_enough_to_bring_a_client_in(monkeypatch):
    monkeypatch.setattr(union, "FORWARD_BYTES", 1)  # One submission a round.
    scene = Scene()
    zoe, ann, eve = (scene.seal(name, value) for value, name in enumerate(scene.keys))
    inputs, _, certificate = collect(scene, {1: [], 2: [zoe], 3: [zoe, ann, eve]}.get)
    assert inputs == [("zoe", 0), ("ann", 1), ("eve", 2)]
    entries = check_certificate(scene.event, certificate).entries
    assert [entry.holders for entry in entries] == [(2, 3), (3,), (3,)]


@pytest.mark.parametrize("name", ["eve\u0378", "\U000e0080", "e\u0301\U0004abcdve"])
def test_a_name_that_a_later_unicode_could_forbid_is_taken_only_from_a_roll(name):
    scene = Scene(2, names=[name], roll=False)
    with pytest.raises(Refused, match="does not know") as caught:
        scene.desk().accept(None, scene.seal(name, 1))
    assert caught.value.reason == "malformed"
    scene = Scene(2, names=[name])
    data = scene.seal(name, 1)
    assert check_receipt(scene.event, data, scene.desk().accept(None, data)) == 1


def test_a_name_that_only_one_servers_unicode_knows_counts_at_all(monkeypatch):
    name = "eve\u0378"
    scene = Scene(2, names=[name], roll=False)
    data = scene.seal(name, 1)

    async def main(rt):
        inbox = rt.inbox(scene.event)
        with monkeypatch.context() as later:
            later.setattr(intake, "unicodedata", SimpleNamespace(category=lambda _: "Ll"))
            inbox.desk.accept_many([(None, data)] * (rt.id == 1))
        return list(await inbox.close())

    assert scene.run(main) == [[name]] * 2


def test_an_event_without_clients():
    async def main(rt):
        inbox = rt.inbox("sale", bits=8)
        return await inbox.close(), inbox.bits.shape, await rt.open(inbox.values.sum())

    assert agreed(2, main) == ({}, (0, 8), 0)


def test_some_of_the_roster_can_be_the_servers():
    scene = Scene(3, servers=[3, 1])
    data = scene.seal("ann", 9)
    assert collect(scene, lambda j: [data] * (j == 3), without=[2])[0] == [("ann", 9)]
    with pytest.raises(UsageError, match=r"servers=\(1, 3\), and this run has \(1, 2, 3\)"):
        collect(scene, lambda j: [])


def test_inboxes_close_side_by_side_in_five_rounds():
    sealed = {}

    async def main(rt):
        inboxes = [rt.inbox(f"lot {k}", bits=4) for k in range(5)]
        for k, inbox in enumerate(inboxes):
            await inbox.accept("ann", sealed.setdefault(k, seal(inbox.event, "ann", k)))
        closed = await rt.gather(*[inbox.close() for inbox in inboxes])
        return rt.stats.online.rounds, await rt.open([inputs["ann"] for inputs in closed])

    assert agreed(3, main) == (5, [0, 1, 2, 3, 4])


def test_after_the_close_a_latecomer_is_refused_and_a_repeat_is_not():
    scene = Scene(2)
    ann, eve, inboxes = scene.seal("ann", 1), scene.seal("eve", 2), []

    async def main(rt):
        inboxes.append(inbox := rt.inbox(scene.event))
        with pytest.raises(UsageError, match="only after"):
            _ = inbox.names
        await inbox.accept("ann", ann)
        assert list(await inbox.close()) == list(await inbox.close()) == ["ann"]
        with pytest.raises(Refused, match="closed"):
            await inbox.accept("eve", eve)
        return check_receipt(scene.event, ann, await inbox.accept("ann", ann))

    assert scene.run(main) == [1, 2]
    with pytest.raises(Refused, match="closed"):  # The session is over by now.
        inboxes[0].accept("eve", eve).send(None)


def test_an_inbox_that_was_never_closed_gives_no_receipt_after_its_session():
    scene = Scene(2)

    async def main(rt):
        return rt.inbox(scene.event)

    with pytest.raises(Refused, match="closed"):
        scene.run(main)[0].accept("ann", scene.seal("ann", 1)).send(None)


def test_a_store_closes_again_with_the_same_list_or_not_at_all(tmp_path):
    scene = Scene(2)
    ann, eve = scene.seal("ann", 1), scene.seal("eve", 2)
    with scene.desk(1, tmp_path / "1") as desk:
        desk.accept("ann", ann)
    assert collect(scene, lambda j: [], tmp_path)[0] == [("ann", 1)]
    assert collect(scene, lambda j: [eve], tmp_path)[0] == [("ann", 1)]
    (tmp_path / "2" / "journal").unlink()
    with pytest.raises(SetupMismatch, match="closed before with another list"):
        collect(scene, lambda j: [eve], tmp_path)
    (tmp_path / "2" / "journal").unlink()
    assert collect(scene, lambda j: [], tmp_path)[0] == [("ann", 1)]


def test_servers_with_different_events_are_told_so():
    async def main(rt):
        await rt.inbox("sale", bits=4, terms=bytes([rt.id])).close()

    with pytest.raises(SetupMismatch, match="is closing another event"):
        run(2, main)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rt, event: rt.inbox("sale"), "how many bits"),
        (lambda rt, event: rt.inbox(7, bits=1), "a name or an Event"),
        (lambda rt, event: rt.inbox(event, bits=5), "has bits=4, and this run has 5"),
        (lambda rt, event: rt.inbox(Scene(2).event), "another roster"),
        (lambda rt, event: rt.inbox(Event(event.roster, "x", bits=1, group="p256")), "group="),
    ],
)
def test_mistakes_in_opening_an_inbox(call, message):
    scene = Scene(2)

    async def main(rt):
        call(rt, scene.event)

    with pytest.raises(UsageError, match=message):
        scene.run(main)


def test_a_certificate_cannot_be_altered_or_borrowed():
    scene = Scene(2)
    ann = scene.seal("ann", 1)
    certificate = collect(scene, lambda j: [ann])[2]
    for position in range(0, len(certificate), 3):
        for wrong in (flipped(certificate, position), certificate[:position]):
            with pytest.raises(VerificationError):
                check_certificate(scene.event, wrong)
    with pytest.raises(VerificationError, match="another event"):
        check_certificate(Scene(2, seats=scene.seats).event, certificate)
    with pytest.raises(VerificationError, match=r"submission of ann is not on the list$"):
        check_certificate(scene.event, certificate, scene.seal("ann", 1))


def test_over_real_connections(tmp_path):
    sealed = {}

    async def main(rt):
        inbox = rt.inbox("pay", bits=8, store=tmp_path / str(rt.id))
        for name, value in [("ann", 200), ("bob", 100)]:
            sealed.setdefault(name, seal(inbox.event, name, value))
        await asyncio.gather(*[inbox.accept(name, sealed[name]) for name in ("ann", "bob", "ann")])
        inputs = await inbox.close()
        return await rt.open([inputs["ann"] + inputs["bob"], inputs["ann"] > inputs["bob"]])

    assert selftrust.run_local(2, main, preprocessing="insecure") == [[300, 1]] * 2
