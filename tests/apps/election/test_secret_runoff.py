"""Instant runoff on shares, against the count in the open."""

import random
from itertools import permutations, takewhile
from pathlib import Path

import pytest

from selftrust import SecureInt, UsageError
from selftrust.apps.election.methods import count
from selftrust.apps.election.secret.runoff import runoff_triples, secret_runoff
from selftrust.apps.election.secret.tops import is_top, top_triples
from tests.apps.election.rig import contest
from tests.parties import agreed


def race(m, shared_ranks="skip"):
    return contest(candidates=[f"c{number}" for number in range(m)], shared_ranks=shared_ranks)


def bits_of(race, ranking):
    if race.shared_ranks == "cut":
        ranking = takewhile(lambda rank: len(rank) == 1, ranking)
    place = {each: at for at, rank in enumerate(ranking) for each in rank}
    places = [place.get(each, 99) for each in range(len(race.candidates))]
    return [int(a < b) for a, b in permutations(places, 2)]


def random_ranking(rng, m):
    ranks = []
    for each in rng.sample(range(m), rng.randint(0, m)):
        if not ranks or rng.random() > 0.25:
            ranks.append([])
        ranks[-1].append(each)
    return tuple(tuple(sorted(rank)) for rank in ranks)


def in_secret(race, ballots, reveal):
    """The count, whose cost and progress are checked on the way."""
    rows = [bits_of(race, ranking) for ranking in ballots]

    async def main(rt):
        told, bits = [], SecureInt.constant(rt, rows)
        found = await secret_runoff(rt, race, bits, reveal, lambda _, done: told.append(done))
        return found, told, rt.stats.online.triples + bits.size

    found, told, triples = agreed(2, main)
    assert triples == runoff_triples(race, len(ballots), reveal)
    assert (told[0], told[-1], len(told), sorted(told)) == (0, 1, len(race.candidates), told)
    return found


def assert_agrees(race, ballots):
    expected = count(race, ballots)
    assert in_secret(race, ballots, "rounds") == expected
    found = in_secret(race, ballots, "winner")
    assert (found.winners, found.rounds, found.ballots) == (expected.winners, (), len(ballots))
    return expected


def random_elections(seed, shared_ranks, sizes):
    rng = random.Random(seed)
    for m in sizes:
        yield race(m, shared_ranks), [random_ranking(rng, m) for _ in range(rng.randint(1, 3 * m))]


@pytest.mark.parametrize("shared_ranks", ["skip", "cut"])
def test_random_elections_with_ties(shared_ranks):
    counts = [assert_agrees(*each) for each in random_elections(1, shared_ranks, [2, 3, 4, 4, 5])]
    assert sum(bool(each.tied) for found in counts for each in found.rounds) > 3


@pytest.mark.services
@pytest.mark.parametrize("shared_ranks", ["skip", "cut"])
def test_many_more_of_them(shared_ranks):
    elections = random_elections(2, shared_ranks, [3, 4, 5, 6] * 3 + [8])
    counts = [assert_agrees(*each) for each in elections]
    assert sum(bool(each.tied) for found in counts for each in found.rounds[1:]) > 8


def test_a_ballot_that_is_exhausted_stays_so():
    """Once 2 is out, the three shared first ranks would make 0 the winner."""
    ballots = [((0, 2),)] * 3 + [((1,),)] * 2 + [((0,),)]
    assert assert_agrees(race(3), ballots).winners == (1,)


def test_a_ballot_passes_a_shared_rank_with_one_standing_unless_it_is_cut():
    ballots = [((3,), (1, 2))] + [((0,),)] * 2 + [((1,),)] * 2
    assert assert_agrees(race(4), ballots).winners == (1,)
    assert assert_agrees(race(4, "cut"), ballots).winners == (0,)


def test_the_latest_round_that_differs_decides_a_tie():
    """0 leads 1 by 5 to 4, trails by 5 to 6, and ends level."""
    ballots = [((0,),)] * 5 + [((1,),)] * 4 + [((2,), (1,))] * 2 + [((3,), (0,))] + [((3,),)] * 2
    found = assert_agrees(race(4), ballots)
    assert (found.winners, found.rounds[-1].tied) == ((1,), (0, 1))


def test_all_ballots_blank():
    assert assert_agrees(race(3), [()]).winners == (0,)


def test_the_polynomial_at_every_point():
    tops = [*range(1, 14), 18, 19, 88]

    async def main(rt):
        found = []
        for top in tops:
            y, before = SecureInt.constant(rt, list(range(top + 1))), rt.stats.online.triples
            opened = await rt.open(is_top(y.as_share(), top, rt.group.order))
            found.append((opened, rt.stats.online.triples - before))
        return found

    assert agreed(2, main) == [([0] * top + [1], (top + 1) * top_triples(top)) for top in tops]
    assert [top_triples(top) for top in range(1, 10)] == [0, 1, 2, 2, 3, 3, 3, 3, 4]


@pytest.mark.parametrize(
    ("race", "rows", "reveal", "saying"),
    [
        (race(3), [[0] * 5], "rounds", "rows of 6 bits"),
        (race(3), [0] * 6, "rounds", "rows of 6 bits"),
        (race(2), [[0, 2]], "rounds", "zeros and ones"),
        (race(2), [[0, 1]], "all", "rounds or winner"),
        (race(1), [[]], "rounds", "two or more candidates"),
        (contest("schulze"), [[0] * 6], "rounds", "by irv"),
    ],
)
def test_what_cannot_be_counted(race, rows, reveal, saying):
    with pytest.raises(UsageError, match=saying):
        agreed(2, lambda rt: secret_runoff(rt, race, SecureInt.constant(rt, rows), reveal))


@pytest.mark.parametrize("reveal", ["rounds", "winner"])
def test_the_documented_costs(reveal):
    def each(race):
        return runoff_triples(race, 1101, reveal) - runoff_triples(race, 1100, reveal)

    cells = [f"{each(race(m))} ({each(race(m, 'cut'))})" for m in (2, 3, 4, 6, 9, 12)]
    page = Path(__file__).parents[3] / "docs/conversion.md"
    assert f"| `{reveal}` | {' | '.join(cells)} |\n" in page.read_text()
