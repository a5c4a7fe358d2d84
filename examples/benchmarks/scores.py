"""A benchmark of one's own. examples/campaign.toml runs it."""

from selftrust import Runtime, SecureInt, concatenate
from selftrust.bench import Timer


async def best_score(rt: Runtime, timer: Timer, rows: int) -> None:
    mine = [rt.id * row for row in range(1, rows + 1)]
    scores = concatenate(SecureInt.input(rt, rt.players, mine, bits=16, shape=(rows,)))
    async with timer:
        best = await rt.open(scores.max())
    assert best == max(rt.players) * rows
