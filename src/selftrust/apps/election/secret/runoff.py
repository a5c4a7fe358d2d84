"""Instant runoff on shared ballots, each the bits x[a][b] = "a is ranked above b".

A ballot votes for a if a is above all others who stand, and the ballot has voted in every round so
far. The number of those whom a is above is a sum of bits, so only the test of it takes triples.
"""

from collections.abc import Callable
from functools import partial

from selftrust.apps.election.contest import CUT, IRV, Contest
from selftrust.apps.election.definition import REVEALS, ROUNDS
from selftrust.apps.election.methods import Runoff
from selftrust.apps.election.outcome import Count
from selftrust.apps.election.secret.standing import Standing
from selftrust.apps.election.secret.tops import is_top, top_triples
from selftrust.errors import UsageError
from selftrust.protocols.integers.bounds import is_bit
from selftrust.protocols.integers.secure_int import SecureInt
from selftrust.protocols.mixnet.committee import Progress
from selftrust.runtime import Runtime, Share


async def secret_runoff(
    rt: Runtime,
    contest: Contest,
    bits: SecureInt,
    reveal: str = ROUNDS,
    progress: Progress | None = None,
) -> Count:
    """Open the totals of each round or, if `reveal` is "winner", nothing but the winner.

    `bits` has a row for each ballot, which must have been proved to be a ranking.
    """
    m = _check(contest, reveal)
    if not isinstance(bits, SecureInt) or not is_bit(bits.bounds):
        raise UsageError("the ballots must be a SecureInt of zeros and ones, as to_shares gives")
    if bits.ndim != 2 or not len(bits) or bits.shape[1] != m * (m - 1):
        raise UsageError(
            f"{m} candidates take rows of {m * (m - 1)} bits, at least one, not {bits.shape}"
        )
    tell = partial(progress or (lambda *_: None), "counting")
    costs = _costs(contest, len(bits), reveal)

    def begin(standing: int) -> None:
        tell(sum(costs[: m - standing]) / max(sum(costs), 1))

    run = _by_rounds if reveal == ROUNDS else _to_the_winner
    count = await run(rt, contest, bits.as_share().T, begin)
    tell(1.0)
    return count


def runoff_triples(contest: Contest, ballots: int, reveal: str = ROUNDS) -> int:
    """Exactly what `to_shares` and `secret_runoff` take together, their random bits included."""
    m = _check(contest, reveal)
    return ballots * m * (m - 1) + sum(_costs(contest, ballots, reveal))


async def _by_rounds(
    rt: Runtime, contest: Contest, x: Share, begin: Callable[[int], None]
) -> Count:
    m, runoff = len(contest.candidates), Runoff(contest, x.shape[1])
    above, alive = _above(x, m), None
    while not runoff.done:
        standing = runoff.standing
        begin(len(standing))
        votes = _votes(rt, above, len(standing) - 1, alive)
        runoff.add_round(dict(zip(standing, await rt.open(votes.sum(1)), strict=True)))
        [out] = set(standing) - set(runoff.standing)
        kept = [standing.index(a) for a in runoff.standing]
        above = above[kept] - x[[_column(m, a, out) for a in runoff.standing]]
        alive = _alive(contest, votes)
    return runoff.count()


async def _to_the_winner(
    rt: Runtime, contest: Contest, x: Share, begin: Callable[[int], None]
) -> Count:
    m, ballots = len(contest.candidates), x.shape[1]
    standing, alive = Standing(rt, m, lambda a, b: x[[*map(partial(_column, m), a, b)]]), None
    for k in range(m, 2, -1):
        begin(k)
        if k == m:
            votes = _votes(rt, _above(x, m), m - 1, None)
        else:
            votes = _votes(rt, standing.margins() + (k - 1), 2 * (k - 1), alive)
        standing.drop_last(standing.differences(votes.sum(1)))
        alive = _alive(contest, votes)
        await rt.synchronize()
    begin(2)
    # Of the last two totals only the difference matters, and that takes one product a ballot.
    standing.drop_last((standing.table if alive is None else standing.table * alive).sum(1))
    return Count(contest, ballots, 0, (await standing.winner(),), ())


def _column(m: int, a: int, b: int) -> int:
    return a * (m - 1) + b - (b > a)


def _above(x: Share, m: int) -> Share:
    """For each candidate and ballot, how many are ranked lower."""
    above: Share = x.reshape(m, m - 1, -1).sum(1)
    return above


def _votes(rt: Runtime, scores: Share, best: int, alive: Share | None) -> Share:
    """By candidate and ballot. Only one who is above all others has the `best` score."""
    if alive is None:
        return is_top(scores, best, rt.group.order)
    return is_top(scores + alive, best + 1, rt.group.order)


def _alive(contest: Contest, votes: Share) -> Share | None:
    """A ballot that is cut has ties only at the bottom, so it could never vote again anyway."""
    return None if contest.shared_ranks == CUT else votes.sum(0)


def _costs(contest: Contest, ballots: int, reveal: str) -> list[int]:
    """The triples of each round."""
    m, costs = len(contest.candidates), []
    for k in range(m, 1, -1):
        alive = int(k < m and contest.shared_ranks != CUT)
        if reveal == ROUNDS:
            costs.append(ballots * k * top_triples(k - 1 + alive))
        else:
            best = k - 1 if k == m else 2 * (k - 1)
            each = alive if k == 2 else k * top_triples(best + alive)
            costs.append(ballots * each + Standing.triples(k, ballots))
    return costs


def _check(contest: Contest, reveal: str) -> int:
    if contest.method != IRV or len(contest.candidates) < 2:
        raise UsageError("a secret runoff takes a contest by irv, with two or more candidates")
    if reveal not in REVEALS:
        raise UsageError(f"reveal is {' or '.join(REVEALS)}, not {reveal!r}")
    return len(contest.candidates)
