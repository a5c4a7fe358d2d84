"""The close of the polls, and each way of counting."""

from dataclasses import replace
from functools import cache

from selftrust.apps.election.ballots import seal_ballot
from selftrust.apps.election.closing import close_polls
from selftrust.apps.election.counting import count_election
from selftrust.apps.election.desk import BallotDesk
from selftrust.apps.election.verifier import verify_election
from selftrust.errors import VerificationError
from tests.apps.election.rig import Polling, contest
from tests.faults.catalogue.mixes import copied
from tests.faults.stage import Run, Stage, always, restore, snapshot

P256 = {"group": "P-256"}


@cache
def _voted(trustees, method="irv", tally="mixed", **settings):
    """Both voters put the second candidate first."""
    race = contest(method, ("Ann", "Bo"))
    polling = Polling(race, trustees=trustees, voters=2, tally=tally, **settings)
    if polling.election.on_shares:
        options = replace(polling.election.options, preprocessing="insecure")
        polling.election = replace(polling.election, options=options)
    return polling, [seal_ballot(polling.election, key, [[1]], 1) for key in polling.keys]


def _closing(stage, folder=None):
    """The first trustee has both ballots, and the others have one."""
    polling, ballots = _voted(stage.n)

    async def close(rt):
        store = folder and folder / str(rt.id)
        with BallotDesk(polling.election, polling.seats[rt.id].identity, store) as desk:
            desk.accept_many([(None, ballot) for ballot in ballots[: 2 if rt.id == 1 else 1]])
            return sorted(await close_polls(rt, desk))

    async def program(rt):
        yield await close(rt)

    return Run(program, always(sorted(ballots)), P256), close


def closing_polls(stage):
    return _closing(stage)[0]


@cache
def _closed(trustees):
    with Stage(trustees) as stage:
        _voted(trustees)[0].run(_closing(stage, stage.folder)[1])
        return snapshot(stage.folder / "1")


def taking_over_a_list(stage):
    """Only the first trustee still has the list that was fixed."""
    restore(_closed(stage.n), stage.folder / "1")
    return _closing(stage, stage.folder)[0]


def _counting(stage, method, tally, totals=({0: 0, 1: 2},), **settings):
    polling, ballots = _voted(stage.n, method, tally, **settings)
    shares, records = copied(polling.shares), {}

    async def program(rt):
        seat = polling.election, polling.seats[rt.id].identity, shares[rt.id]
        records[rt.id] = await count_election(rt, *seat, ballots)
        [count] = records[rt.id].result.counts
        yield count.winners, tuple(each.totals for each in count.rounds[:1])

    def aftermath(honest):
        for trustee in records.keys() & honest:
            records[trustee].save(stage.folder / str(trustee))
            try:
                verify_election(stage.folder / str(trustee))
            except VerificationError as error:
                yield f"the record of trustee {trustee} is false: {error}"

    return Run(program, always(((1,), totals)), P256, aftermath=aftermath)


def mixed_election(stage):
    return _counting(stage, "irv", "mixed")


def secret_sums(stage):
    return _counting(stage, "plurality", "secret")


def secret_runoff(stage):
    """The ballots are converted to shares."""
    return _counting(stage, "irv", "secret")


def secret_winner(stage):
    return _counting(stage, "irv", "secret", totals=(), reveal="winner")


RUNS = (
    *(closing_polls, taking_over_a_list),
    *(mixed_election, secret_sums, secret_runoff, secret_winner),
)
