"""Making triples. A batch draws fresh Paillier keys, which are timed with it."""

import contextlib
from collections.abc import Awaitable, Callable, Iterable

from selftrust import Runtime, Share, protocols

from ..timer import Timer
from .common import check


async def triple_gen(rt: Runtime, timer: Timer, *, count: int) -> None:
    await _time(rt, timer, count, lambda: protocols.triple_gen(rt, count))


async def triple_test(rt: Runtime, timer: Timer, *, count: int) -> None:
    await _time(rt, timer, count, lambda: protocols.triple_test(rt, count))


async def random_triple(
    rt: Runtime, timer: Timer, *, count: int, d: int | None, lam: float | None, security: int
) -> None:
    await _time(rt, timer, count, lambda: protocols.random_triple(rt, count, d=d, lam=lam))
    if lam is None:
        # The planner is private, so another revision may be without it.
        with contextlib.suppress(ImportError, AttributeError):
            from selftrust.protocols.triples.plan import plan_batch

            plan = plan_batch(count, security, d)
            timer.record(
                chosen_d=plan.degree,
                chosen_lam=plan.opened / plan.kept,
                triple_gen_calls=2 * plan.tests / count,
            )


async def preprocess(rt: Runtime, timer: Timer, *, count: int) -> None:
    # The first batch of a process also starts threads and lists the small primes.
    await _check_squares(rt, 1)
    timer.operations, before = count, rt.stats.preprocessing.bytes_sent
    async with timer:
        await rt.preprocess(triples=count)
    sent = rt.stats.preprocessing.bytes_sent - before
    timer.record(bytes_a_peer=sent / count / (len(rt.players) - 1))
    await _check_squares(rt, count)


async def _check_squares(rt: Runtime, count: int) -> None:
    """Use up exactly so many triples, any wrong one of which gives a wrong square."""
    await rt.preprocess(triples=count)
    x = rt.random_share(shape=count)
    values, squares = await rt.open([x, x * x])
    check("triples", squares, [value**2 % rt.group.order for value in values])


async def _time(
    rt: Runtime, timer: Timer, count: int, make: Callable[[], Awaitable[Iterable[Share]]]
) -> None:
    # The first batch of a process also starts threads and lists the small primes.
    await protocols.triple_gen(rt)
    timer.operations = count
    async with timer:
        triples = await make()
    a, b, c = await rt.open(list(triples))
    check("triples", c, [a[i] * b[i] % rt.group.order for i in range(count)])
