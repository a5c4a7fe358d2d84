"""An election of one contest, from encrypting its ballots to verifying its record."""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from selftrust import Runtime
from selftrust.apps.election.ballots import seal_ballots
from selftrust.apps.election.contest import Contest, Ranking
from selftrust.apps.election.counting import count_election
from selftrust.apps.election.definition import Election, purpose_for
from selftrust.apps.election.methods import count
from selftrust.apps.election.record import ElectionRecord
from selftrust.apps.election.verifier import verify_election
from selftrust.clients import ClientKey, Roll
from selftrust.net import Identity
from selftrust.protocols.mixnet import KeyShare, generate_key

from ..timer import Timer
from .common import check

_PART = 1 << 24
"""The most bytes of ballots in one broadcast."""


@dataclass(frozen=True)
class _Trustee:
    rt: Runtime
    identity: Identity
    share: KeyShare
    election: Election
    rankings: list[Ranking]
    keys: list[ClientKey]
    """Only the first party has the voters' keys."""

    async def ballots(self) -> list[bytes]:
        rt, marks = self.rt, [(ranking,) for ranking in self.rankings]
        first, channel = rt.players[0], rt.channel("ballots")
        sealed = seal_ballots(self.election, self.keys, marks) if rt.id == first else [b""]
        step = _PART // await channel.broadcast(first, None, max(map(len, sealed)))
        ballots = []
        for start in range(0, len(marks), step):
            part = sealed[start : start + step]
            sizes = await channel.broadcast(first, None, list(map(len, part)))
            data, end = await channel.broadcast(first, None, b"".join(part)), 0
            ballots += [data[end : (end := end + size)] for size in sizes]
        return ballots

    async def count(self, ballots: list[bytes]) -> ElectionRecord:
        return await count_election(self.rt, self.election, self.identity, self.share, ballots)


async def election(
    rt: Runtime, timer: Timer, *, step: str, ballots: int, candidates: int, method: str, tally: str
) -> None:
    contest = Contest("contest", tuple(map(str, range(candidates))), method)
    trustee = await _prepare(rt, contest, ballots, tally)
    sealed = await trustee.ballots()
    timer.operations = ballots
    if step == "count":
        async with timer:
            result = (await trustee.count(sealed)).result
    else:
        with tempfile.TemporaryDirectory(prefix="selftrust-") as folder:
            (await trustee.count(sealed)).save(Path(folder, "record"))
            async with timer:
                result = verify_election(Path(folder, "record")).result
    check("counts", result.counts, [count(contest, trustee.rankings)])


async def _prepare(rt: Runtime, contest: Contest, ballots: int, tally: str) -> _Trustee:
    assert rt._session.credentials is not None
    identity, roster = rt._session.credentials()
    channel, first, threshold = rt.channel("election"), rt.players[0], rt.num_players
    share = await generate_key(channel, threshold=threshold, purpose=purpose_for([contest], tally))
    source, everyone = random.Random("rankings"), range(len(contest.candidates))
    rankings = [
        contest.normal_form(source.sample(everyone, source.randint(1, len(everyone))))
        for _ in range(ballots)
    ]
    keys, text = [], None
    if rt.id == first:
        keys = [ClientKey.generate(f"voter-{number}") for number in range(ballots)]
        text = Election(
            name="benchmark",
            contests=[contest],
            roster=roster,
            key=share.public_key,
            threshold=threshold,
            roll=Roll((key.name, key.public) for key in keys),
            tally=tally,
            options=rt._session.options,
        ).to_toml()
    defined = Election.from_toml(await channel.broadcast(first, None, text))
    return _Trustee(rt, identity, share, defined, rankings, keys)
