"""The most candidates are counted, and a record too large to hold is refused, under the caps."""

import itertools
import random

import pytest

from selftrust.apps import count_ballots
from selftrust.apps.election import Contest, seal_ballot, verify_election
from selftrust.apps.election.desk import BallotDesk
from selftrust.apps.election.methods.schulze import _strongest_paths, pairwise
from selftrust.apps.election.record import layout as names
from selftrust.errors import InputError, UsageError, VerificationError
from selftrust.memory import usable_memory
from selftrust.protocols.clients.envelope import wrap
from tests.apps.election.record_rig import saved
from tests.apps.election.rig import Polling
from tests.limits.rows import MiB, capped, past, refused, services, sparse

LARGER = "verify the record on a larger one$"


@services
@capped(seconds=30)
@pytest.mark.parametrize("method", ["schulze", "irv", "stv"])
def test_a_thousand_candidates(method):
    """Each ballot is the same cycle. The first begins in its middle, and the next one later."""
    contest = Contest("Chair", tuple(f"c{k}" for k in range(1000)), method)
    order = [(k + 500) % 1000 for k in range(1000)]
    assert count_ballots(contest, [order[k:] + order[:k] for k in range(3)]).winners == (500,)


@pytest.mark.parametrize("scale", [1, 255, 10**30])
def test_schulze_agrees_with_its_cubic_definition(scale):
    draw = random.Random(scale)
    for size in list(range(1, 12)) * 3:
        everyone = range(size)
        ballots = {}
        for _ in range(draw.randrange(12)):
            places = [draw.randrange(size + 1) for _ in everyone]
            ranks = (tuple(a for a in everyone if places[a] == place) for place in everyone)
            ballots[tuple(filter(None, ranks))] = (places, scale * draw.randrange(4))
        table = [
            [sum(n for p, n in ballots.values() if p[a] < p[b]) for b in everyone] for a in everyone
        ]
        assert pairwise(size, {ranking: n for ranking, (_, n) in ballots.items()}) == table

        paths = [[n * (n > table[b][a]) for b, n in enumerate(table[a])] for a in everyone]
        for via, a, b in itertools.product(everyone, repeat=3):
            if a != b:
                paths[a][b] = max(paths[a][b], min(paths[a][via], paths[via][b]))
        assert _strongest_paths(table) == paths


@services
@past("A voter's counter", "Ballots that a trustee")
def test_a_voter_who_never_stops():
    polling = Polling(trustees=2, voters=1)
    election, [key] = polling.election, polling.keys
    with refused(InputError, "from 1 to 100"):
        seal_ballot(election, key, [[0]], 101)
    sound = [seal_ballot(election, key, [[0]], counter) for counter in range(1, 101)]
    faulty = [wrap(election, key, bytes([counter, 0])) for counter in range(101, 256)]
    with BallotDesk(election, polling.seats[1].identity) as desk:
        outcomes = [desk.accept_many([(None, data)])[0] for data in sound + faulty]
        assert [type(each) is bytes for each in outcomes] == [True] * 100 + [False] * 155
        assert len(desk._holdings()) == 101


@pytest.fixture
def record(tmp_path):
    return saved(tmp_path)[1]


@services
@capped
@pytest.mark.parametrize("name", [names.DEFINITION, names.CAST, names.REJECTED, names.RESULT])
def test_a_sparse_file_in_a_record(record, name):
    sparse(record / name, 1 << 35, (record / name).read_bytes())
    with refused(VerificationError, "can be right|blank from byte"):
        verify_election(record)


@services
@past("A record's signatures")
@pytest.mark.parametrize(("name", "most"), [(names.SIGNATURES, MiB), (names.REJECTED, 1 << 34)])
def test_a_file_at_four_times_its_limit(record, name, most):
    sparse(record / name, 4 * most + 1, (record / name).read_bytes())
    with refused(VerificationError, f"{name}: .*{4 * most:,}"):
        verify_election(record)


@services
@past("Verifying a line")
@pytest.mark.parametrize("name", [names.REJECTED, names.DEFINITION])
def test_a_line_that_cannot_be_held(record, name):
    with open(record / name, "wb") as file:
        file.writelines([b"x" * MiB] * (usable_memory() // 4 // MiB + 1))
    with refused(UsageError, LARGER):
        verify_election(record)
    (record / name).unlink()


@services
@past("Verifying rejected")
@capped(seconds=60)
def test_rejected_ballots_that_cannot_be_held(record):
    assert verify_election(record)
    line = '{"voter":null,"code":"","reason":"","ballot":""}\n'
    (record / names.REJECTED).write_text(line * (usable_memory() // 600))
    with refused(UsageError, LARGER):
        verify_election(record)
    (record / names.REJECTED).unlink()
