"""A fork or a channel that the program has let go of shrinks, and goes on as if it had not."""

import gc
from collections import Counter
from weakref import WeakKeyDictionary

import pytest

from selftrust import SelftrustError, UsageError
from selftrust.broadcast import Rounds
from selftrust.net import Mesh
from selftrust.protocols.triples.batching import Batching
from selftrust.runtime import spare
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Needs
from selftrust.runtime.scratch import Record
from tests.parties import agreed, run
from tests.protocols.store.rig import Dealt, depot, telltale  # noqa: F401


@pytest.fixture(autouse=True)
def _little_room(monkeypatch):
    monkeypatch.setattr("selftrust.runtime.names.FEW_NAMES", 2)


async def move_on(rt):
    """Use so many other names that every one which nothing refers to is down to its note."""
    await rt.channel("pause").compute(int)  # Until now, the last result's sender is on the stack.
    gc.collect()
    for k in range(12):
        rt.fork(f"other {k}"), rt.channel(f"other {k}")


def census(*kinds):
    gc.collect()
    return sum(isinstance(thing, kinds) for thing in gc.get_objects())


@pytest.fixture
def surplus(depot, monkeypatch):  # noqa: F811
    """Parties whose source makes 8 triples, then 16, and so on."""
    monkeypatch.setattr(Dealt, "_batching", lambda *_: Batching(8, 64, 64))
    return depot


def test_fresh_names_keep_neither_their_rounds_nor_their_spare_material(surplus):
    async def main(rt):
        for k in range(24):
            await rt.gather(telltale(rt.fork(f"round {k}"), 1), rt.channel(f"bid {k}").coin(1))
            gc.collect()
        return census(Rounds), census(Committed)

    before = census(Rounds), census(Committed)
    rounds, vectors = surplus.run(main).results()[0]
    assert rounds - before[0] < 24
    assert vectors - before[1] < 3 * 24  # One party alone would keep as many.


@pytest.mark.parametrize("on_disk", [True, False])
def test_a_fork_goes_on_with_its_material_though_only_one_party_let_go(
    surplus, monkeypatch, on_disk
):
    written, take = [], spare.Spare.take
    monkeypatch.setattr(spare.Spare, "take", lambda *a: written.append(1) or take(*a))
    if not on_disk:
        monkeypatch.setattr("selftrust.runtime.flush.FEW_VALUES", 4)

    async def main(rt):
        held, made = rt.fork("job") if rt.id == 1 else None, []
        await rt.fork("job")._scheduler.reserve(Needs(bits=2, randoms=2, masks=Counter({43: 1})))
        for _ in range(4):
            await move_on(rt)
            made.append(await telltale(rt.fork("job"), 3, compare=len(made) == 1))
        assert held in (None, rt.fork("job"))
        return made

    made, also = surplus.run(main).results()
    assert made == also == [10, 10, 26, 26]
    assert not surplus.reused()
    assert len(written) == on_disk  # Once it has come back, it stays in memory.


def test_a_fork_keeps_what_was_set_aside_for_it_in_the_store(depot):  # noqa: F811
    async def main(rt):
        await rt.fork("job").preprocess(triples=6)
        for _ in range(2):
            if rt.id == 2:
                await move_on(rt)
            made = await telltale(rt.fork("job"), 3)
        return made

    assert depot.fill(triples=6, randoms=6).run(main).results() == [0, 0]
    assert not depot.reused()


def test_no_place_in_a_channel_is_used_twice(monkeypatch):
    tags, send = [], Mesh.send
    monkeypatch.setattr(Mesh, "send", lambda *a: tags.append(a[3][:16]) or send(*a))

    async def main(rt):
        coins = set()
        for k in range(3):
            await rt.channel("c").send(3 - rt.id, bytes([k]))
            assert await rt.channel("c").receive(3 - rt.id, max_size=1) == bytes([k])
            coins.add(await rt.channel("c").coin(16))
            assert await rt.fork("f").channel("c").broadcast(1, None, k) == k
            if k + 1 != rt.id:
                await move_on(rt)
        return coins

    assert len(agreed(2, main)) == 3
    assert len(set(tags)) == len(tags)


def test_whatever_is_held_or_under_way_stays_as_it_is():
    async def main(rt):
        fork, channel = rt.fork("held"), rt.channel("held")
        x = rt.fork("secret").input(1, 5)
        await rt.fork("secret").synchronize()
        rt.fork("recorded").random_share()
        opening = rt.fork("asked").open(rt.fork("asked").input(2, 7))
        coin = rt.channel("running").coin(4)
        if rt.id == 1:
            await move_on(rt)
        assert (rt.fork("held"), rt.channel("held")) == (fork, channel)
        await rt.fork("recorded").synchronize()
        coins = [await rt.channel("running").coin(4), await coin]
        return await rt.fork("secret").open(x), await opening, coins

    assert agreed(2, main)[:2] == (5, 7)


@pytest.mark.parametrize(
    "use", [lambda rt: rt.fork("shared").synchronize(), lambda rt: rt.channel("shared").coin(1)]
)
def test_two_coroutines_still_cannot_share_a_name(use):
    async def first(rt):
        await use(rt)

    async def second(rt):
        await rt.synchronize()  # It waits until the first has ended.
        await move_on(rt)
        await use(rt)

    with pytest.raises(UsageError, match="two coroutines"):
        run(2, lambda rt: rt.gather(first(rt), second(rt)))


def test_a_name_whose_material_cannot_be_read_does_not_start_anew(surplus, monkeypatch):
    def damaged(*_):
        raise SelftrustError("damaged")

    async def main(rt):
        await telltale(rt.fork("job"), 1)
        await move_on(rt)
        with monkeypatch.context() as patch:
            patch.setattr(Record, "__getitem__", damaged)
            for _ in range(2):
                with pytest.raises(SelftrustError, match="damaged"):
                    rt.fork("job")
        return await telltale(rt.fork("job"), 1)

    assert surplus.run(main).results() == [8, 8]


def test_results_that_a_party_does_not_await_reach_the_others_in_any_order():
    async def main(rt):
        forks = rt.fork("a"), rt.fork("b")
        a, b = (fork.open(fork.input(1, 5), receivers=[2]) for fork in forks)
        return [await b, await a] if rt.id == 2 else None

    assert run(2, main) == [None, [5, 5]]


@pytest.mark.parametrize("kind", ["fork", "channel"])
def test_what_a_program_has_attached_to_a_name_comes_back_with_it(kind):
    async def main(rt):
        get, table = getattr(rt, kind), WeakKeyDictionary()
        get("set").uses = 1
        vars(get("in its dict")).setdefault("uses", 2)
        table[get("weak key")] = 3
        late = get("late")
        await move_on(rt)
        late.uses = 4
        del late
        await move_on(rt)
        return get("set").uses, get("in its dict").uses, table[get("weak key")], get("late").uses

    assert agreed(2, main) == (1, 2, 3, 4)


def test_a_channel_that_a_finaliser_has_saved_shares_no_place_with_another():
    """So does asyncio save an abandoned generator, to run its `finally` later."""

    class Saver:
        def __init__(self, channel, saved):
            self.cycle, self.channel, self.saved = self, channel, saved

        def __del__(self):
            self.saved.append(self.channel)

    async def main(rt):
        channel, saved = rt.channel("c"), []
        await move_on(rt)
        Saver(channel, saved)
        del channel
        await move_on(rt)
        return await saved[0].coin(1), await rt.channel("c").coin(1), saved[0] is rt.channel("c")

    assert agreed(2, main)[2]


def test_a_note_that_is_interrupted_loses_no_material(surplus, monkeypatch):
    def short_of_memory(*_):
        raise MemoryError

    async def main(rt):
        await telltale(rt.fork("job"), 1)
        if rt.id == 1:
            await rt.channel("pause").compute(int)
            gc.collect()
            with monkeypatch.context() as patch:
                patch.setattr(Committed, "to_bytes", short_of_memory)
                with pytest.raises(MemoryError):
                    [rt.fork(f"other {k}") for k in range(12)]
        return await telltale(rt.fork("job"), 1)

    assert surplus.run(main).results() == [8, 8]
    assert not surplus.reused()
