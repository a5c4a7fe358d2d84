"""What shares a round, and what the statistics say."""

import gc

import pytest
from twisted.internet.defer import gatherResults

from selftrust import SetupMismatch
from selftrust.runtime import flush, opener
from selftrust.runtime.wire import Wire
from tests.parties import SMALL, P, agreed, run


def cost_of(body, **options):
    """The result of `body(rt, x)` for x = 3, and its online rounds and triples."""

    async def main(rt):
        x = rt.input(1, 3)
        await rt.synchronize()
        before = rt.stats.online.rounds
        result = await body(rt, x)
        return result, rt.stats.online.rounds - before, rt.stats.online.triples

    return agreed(3, main, **options)


def test_products_written_one_by_one_share_a_round():
    async def body(rt, x):
        opened = [rt.open((x + k) * x) for k in range(500)]
        return [await value for value in opened]

    assert cost_of(body) == ([(3 + k) * 3 for k in range(500)], 1 + 3, 500)


@pytest.mark.parametrize(
    "order",
    [[0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0], [2, 3, 4], [0, 1, 1, 2, 4, 5, 0], [3]],
    ids=["all", "backwards", "a run", "gaps and repeats", "one"],
)
def test_pieces_of_vectors_meet_their_own_partners(order):
    a, b = [2, 3, 5, 7, 11, 13], [17, 19, 23, 29, 31, 37]

    def combined(x, y):
        # Pieces of pieces, and neighbouring places in two vectors.
        left, right = list(x[:2]) + list(x[1:][1:]), [(x, y)[k % 2][k] for k in range(6)]
        products = [u * v for u, v in zip(left, right, strict=True)]
        return [products[k] * left[k] for k in order] + [products[k] + 1 for k in order]

    async def main(rt):
        return await rt.open(combined(rt.input(1, a, shape=6), rt.input(2, b, shape=6)))

    assert agreed(3, main) == combined(a, b)


def test_products_written_one_by_one_leave_no_more_record_than_an_array():
    def wires():
        gc.collect()
        return sum(type(each) is Wire for each in gc.get_objects())

    async def main(rt):
        x = rt.input(1, list(range(300)), shape=300)
        squares = [u * u for u in x]
        cubes = [u * v for u, v in zip(squares, x, strict=True)]
        opened = await rt.open(cubes)
        return opened, wires() if rt.id == 1 else 0

    before = wires()
    [(opened, after), _] = run(2, main)
    assert opened == [k**3 for k in range(300)]
    assert after - before < 300


@pytest.mark.parametrize(("checks", "rounds"), [("lazy", 10 + 3), ("eager", 2 * 10 + 2)])
def test_a_chain_takes_a_round_a_product_and_eager_checks_follow_each(checks, rounds):
    async def body(rt, x):
        for _ in range(10):
            x = x * x
        return await rt.open(x)

    assert cost_of(body, checks=checks) == (pow(3, 2**10, P), rounds, 10)


def test_twisted_callbacks_start_a_flush_too():
    def body(rt, x):
        both = gatherResults([rt.open(x), rt.open(x + 1)])
        return both.addCallback(lambda values: rt.open(x * sum(values)))

    assert cost_of(body) == (21, 2 + 2, 0)


def test_results_fire_in_the_order_of_their_creation_and_can_be_awaited_twice():
    async def body(rt, x):
        order = []
        waits = [rt.open(x * x * x), rt.broadcast(1, None, 0), rt.open(x)]
        for k in (2, 0, 1):
            waits[k].addCallback(lambda value, k=k: order.append(k) or value)
        return await waits[2], await waits[2], order

    assert cost_of(body)[0] == (3, 3, [0, 1, 2])


def test_gathered_coroutines_share_rounds():
    async def power(rt, x, exponent):
        return await rt.open(x * await rt.open(x * exponent))

    async def body(rt, x):
        nested = rt.gather(power(rt, x, 3), power(rt, x, 4))
        return await rt.gather(power(rt, x, 2), nested, rt.open(x), rt.gather())

    assert cost_of(body) == ([18, [27, 36], 3, []], 2 + 2, 0)


def test_an_error_under_gather_reaches_the_caller():
    async def fail(rt, x):
        raise KeyError(await rt.open(x))

    async def forever(rt, x):
        while True:
            await rt.open(x)

    async def body(rt, x):
        await rt.gather(forever(rt, x), fail(rt, x))

    with pytest.raises(KeyError, match="3"):
        cost_of(body)


@pytest.mark.parametrize("late", [False, True])
def test_an_error_in_a_callback_fails_the_run_unless_it_is_handled(late):
    async def main(rt):
        opened = rt.open(rt.input(1, 0))
        if late:
            await rt.synchronize()
        opened.addCallback(lambda value: 1 // value)
        await rt.synchronize()
        if rt.args:
            opened.addErrback(lambda failure: None)

    assert run(2, main, args=["handle it"]) == [None, None]
    with pytest.raises(ZeroDivisionError):
        run(2, main)


def test_a_party_need_not_await_its_last_opening():
    async def main(rt):
        opened = rt.open(rt.input(1, 5), receivers=2)
        return await opened if rt.id == 2 else "left"

    assert run(3, main) == ["left", 5, "left"]


async def open_in_a_later_flush(rt, x):
    await rt.preprocess()
    await rt.open(x)


@pytest.mark.parametrize(
    "differently",
    [
        lambda rt, x: rt.open(x * rt.id),
        lambda rt, x: rt.open(rt.id),
        lambda rt, x: rt.open(x[rt.id - 1]),
        lambda rt, x: rt.open(x * x if rt.id == 1 else x + x),
        lambda rt, x: rt.open(x, receivers=rt.id),
        lambda rt, x: rt.open(rt.random_share(10_000 if rt.id == 1 else 1)),
        lambda rt, x: rt.preprocess(triples=rt.id).addCallback(lambda _: rt.open(x)),
        lambda rt, x: open_in_a_later_flush(rt, x * rt.id),
        lambda rt, x: rt.synchronize() if rt.id == 1 else rt.gather(),
        lambda rt, x: rt.channel("c").coin(rt.id),
    ],
)
def test_programs_that_diverge_are_not_taken_for_cheaters(differently):
    async def main(rt):
        x = rt.input(1, [1, 2], shape=2)
        await rt.synchronize()
        await differently(rt, x)

    with pytest.raises(SetupMismatch, match="programs diverged"):
        run(2, main)


def test_material_is_made_ahead_kept_and_made_in_growing_batches():
    async def main(rt):
        made = []
        x = rt.input(1, 2)
        await rt.preprocess(triples=3, random_bits=2)
        for _ in range(12):
            made.append(rt.stats.preprocessing.triples)
            assert await rt.open(x * x) == 4
        stats = rt.stats
        assert min(stats.setup.bytes_sent, stats.preprocessing.seconds, stats.online.seconds) > 0
        assert stats.preprocessing.bytes_sent > stats.online.bytes_sent > 0
        return made, stats.preprocessing.triples, stats.online.triples, stats.setup.rounds

    assert agreed(2, main, **SMALL) == ([5] * 4 + [13] * 8, 29, 12, 2)


def test_a_running_total_does_not_keep_its_history(monkeypatch):
    monkeypatch.setattr(flush, "MAX_DEPTH", 16)

    async def main(rt):
        x = total = rt.input(1, 2)
        for _ in range(200):
            total += x * x
            last = await rt.open(total)
        gc.collect()
        return last, sum(isinstance(thing, Wire) for thing in gc.get_objects())

    for last, wires in run(2, main):
        assert last == 802
        assert wires < 600


def test_a_full_record_forces_a_barrier(monkeypatch):
    monkeypatch.setattr(opener, "MAX_CLAIMS", 4)

    async def body(rt, x):
        return await rt.open(x ** (2**10))

    assert cost_of(body)[1] == 10 + 2 + 3
