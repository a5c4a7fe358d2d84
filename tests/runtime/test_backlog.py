"""The collector's full passes wait while a large graph does, and no longer."""

import gc

import pytest

from selftrust import SecureInt
from selftrust.runtime.backlog import LARGE, RARELY, Backlog
from tests.parties import agreed, run

USUAL = 600, 9, 8
PUT_OFF = 600, 9, RARELY


@pytest.fixture(autouse=True)
def _own_thresholds():
    before = gc.get_threshold()
    gc.set_threshold(*USUAL)
    if gc.get_threshold() != USUAL:
        gc.set_threshold(*before)
        pytest.skip("this Python's collector has no third threshold")
    yield
    gc.set_threshold(*before)


async def long_sum(rt, terms):
    x = SecureInt.input(rt, 1, 1 if rt.id == 1 else None, bits=1)
    await rt.open(x)
    return sum([x] * terms)


@pytest.mark.parametrize(("terms", "meanwhile"), [(10, USUAL), (LARGE, PUT_OFF)])
def test_full_passes_wait_for_the_flush_of_a_large_graph(terms, meanwhile):
    async def main(rt):
        total = await long_sum(rt, terms)
        seen = gc.get_threshold()
        value = await rt.open(total)
        await rt.broadcast(1, None, 0 if rt.id == 1 else None)  # By now the peer has flushed too.
        return seen, value, gc.get_threshold()

    assert agreed(2, main) == (meanwhile, terms, USUAL)


def test_so_they_do_for_many_coroutines():
    async def look():
        return gc.get_threshold()

    async def main(rt):
        first, *_ = await rt.gather(*(look() for _ in range(LARGE)))
        await rt.broadcast(1, None, 0 if rt.id == 1 else None)
        return first, gc.get_threshold()

    assert agreed(2, main) == (PUT_OFF, USUAL)


def test_work_that_never_runs_is_forgotten_with_its_session():
    async def main(rt):
        return await long_sum(rt, LARGE)

    async def failing(rt):
        await long_sum(rt, LARGE)
        raise KeyError

    with pytest.raises(KeyError):
        run(2, failing)
    leftover, _ = run(2, main)
    assert gc.get_threshold() == USUAL
    sum([leftover] * LARGE)
    assert gc.get_threshold() == USUAL


def test_the_last_of_several_sessions_restores_the_threshold():
    first, second = Backlog(), Backlog()
    first.add(LARGE)
    second.add(LARGE)
    first.close()
    assert gc.get_threshold() == PUT_OFF
    second.remove(1)
    assert gc.get_threshold() == USUAL


@pytest.mark.parametrize("own", [(5, 6, 7), (0, 6, 10 * RARELY)])
def test_a_programs_own_thresholds_stay(own):
    backlog = Backlog()
    backlog.add(LARGE)
    gc.set_threshold(*own)
    backlog.close()
    assert gc.get_threshold() == own


def test_a_higher_threshold_is_not_lowered():
    gc.set_threshold(600, 9, 10 * RARELY)
    backlog = Backlog()
    backlog.add(LARGE)
    meanwhile = gc.get_threshold()
    backlog.close()
    assert meanwhile == gc.get_threshold() == (600, 9, 10 * RARELY)
