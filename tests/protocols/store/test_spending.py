"""What runs take from a store, and what they leave."""

from collections import Counter
from functools import partial

import pytest
from twisted.internet.defer import Deferred

from selftrust import SecureInt
from selftrust.launch.estimate.rehearsal import rehearse
from selftrust.options import Options
from selftrust.protocols.store.records import Records
from selftrust.runtime.material import Needs
from tests.parties import result_of
from tests.protocols.store.rig import Depot, telltale


def test_a_run_uses_the_store_first_and_leaves_exactly_the_rest(depot, capsys):
    depot.fill(triples=210, randoms=210)
    assert depot.run(partial(telltale, products=140)).results() == [0, 0]
    assert depot.all_left() == Needs(triples=70, randoms=70)
    assert depot.run(partial(telltale, products=80)).results() == [10, 10]
    assert not depot.all_left()
    assert not depot.reused()
    assert capsys.readouterr().err == ""


def test_amounts_top_up(depot):
    depot.fill(triples=5, bits=2).fill(triples=7, bits=1, masks={65: 1})
    assert depot.all_left() == Needs(7, 2, 0, Counter({65: 1}))


def test_triples_stand_in_for_bits(depot):
    async def main(rt):
        x, y = SecureInt.input(rt, [1, 2], 9 * rt.id, bits=8)
        assert await rt.open(x < y) == 1
        return rt.stats.preprocessing.triples, rt.stats.online.triples

    made, used = depot.fill(triples=50, bits=3).run(main).results()[0]
    assert made == 0
    assert depot.all_left() == Needs(triples=53 - used)


@pytest.mark.parametrize(("triples", "bits", "made"), [(20, 0, 0), (10, 10, 0), (22, 3, 5)])
def test_a_reserve_spends_nothing_and_makes_only_what_is_lacking(depot, triples, bits, made):
    async def main(rt):
        await rt.preprocess(triples=triples, random_bits=bits)
        assert rt.stats.preprocessing.triples == made
        return await telltale(rt, products=2)

    assert depot.fill(triples=20).run(main).results() == [made] * 2
    assert depot.all_left() == Needs(triples=20 if made else 18)


@pytest.mark.services
def test_small_flushes_seldom_touch_the_disk(depot, monkeypatch):
    async def main(rt):
        for _ in range(20):
            await telltale(rt, products=1)

    depot.fill(triples=30, randoms=30)
    withdrawn, withdraw = [], Records.withdraw
    monkeypatch.setattr(Records, "withdraw", lambda r, c: withdrawn.extend(c) or withdraw(r, c))
    depot.run(main).results()
    assert len(withdrawn) == 4  # A piece of each kind at each party.
    assert depot.all_left() == Needs(triples=10, randoms=10)


def test_only_the_last_piece_of_each_kind_is_remembered(depot):
    async def main(rt):
        for _ in range(3):
            await telltale(rt, products=100)
        return len(rt._scheduler._executor._supply._withdrawn)

    assert depot.fill(triples=300, randoms=300).run(main).results() == [2, 2]


def test_forks_that_start_in_different_orders_get_different_material(trio):
    async def main(rt):
        sizes = {"a": 5, "b": 13, "c": 7}
        names = list(sizes)[rt.id - 1 :] + list(sizes)[: rt.id - 1]
        running = [Deferred.fromCoroutine(telltale(rt.fork(name), sizes[name])) for name in names]
        return [await each for each in running]

    assert trio.fill(triples=30, randoms=25).run(main).results() == [[0] * 3] * 3
    assert trio.all_left() == Needs(triples=5)
    assert not trio.reused()


def test_each_set_of_parties_has_its_own_material(trio):
    trio.fill(triples=4).fill(triples=9, without=[2])
    trio.honest = [1, 3]
    assert trio.run(telltale, without=[2]).results() == [0, 0]
    assert trio.all_left() == Needs(triples=4)
    assert trio.left(3, (1, 3)) == Needs(triples=6)


@pytest.mark.services
def test_spent_material_leaves_the_file(depot):
    depot.fill(triples=200, randoms=200)
    sealed = [data for (data,) in depot.sql(1, "SELECT sealed FROM pieces")]
    size = depot.file(1).stat().st_size
    depot.run(partial(telltale, products=199))
    content = depot.file(1).read_bytes()
    assert not any(data[k : k + 32] in content for data in sealed for k in (0, 5000, 12000))
    assert len(content) < size / 3


@pytest.mark.services
@pytest.mark.parametrize(("reserve", "unused"), [(0, 0), (30, 8)])
def test_what_an_estimate_names_covers_the_program_wholly(monkeypatch, tmp_path, reserve, unused):
    async def main(rt):
        await rt.preprocess(triples=reserve)
        x, y = SecureInt.input(rt, [1, 2], 9 * rt.id, bits=8)
        await rt.open(x < y, receivers=[1])
        await rt.fork("f").open(rt.fork("f").random_share() ** 2)
        await rt.open(x * y >> 3)

    rehearsing = rehearse({1: main, 2: main}, {1: (), 2: ()}, Options())
    wanted = result_of(Deferred.fromCoroutine(rehearsing)).to_store
    depot = Depot(monkeypatch, tmp_path, 2)
    depot.fill(wanted.triples, wanted.bits, wanted.randoms, wanted.masks)
    assert depot.all_left().masks
    depot.run(main).results()
    assert "commitments" not in depot.labels(1)
    assert depot.all_left() == Needs(triples=unused)
