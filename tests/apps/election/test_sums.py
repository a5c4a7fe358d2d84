import pytest

from selftrust.apps.election.methods import count
from selftrust.apps.election.secret.layout import BitLayout
from selftrust.apps.election.secret.sums import counts_from_sums
from selftrust.errors import VerificationError
from selftrust.protocols.mixnet.elgamal import Plaintexts
from tests.apps.election.rig import Polling, contest

RANKINGS = [(0, 1, 2), (2,), ((0, 1), 2), (), (2, 1)]


def test_the_sums_give_the_plain_count_and_impossible_ones_are_refused():
    contests = [contest(m, name=m) for m in ("plurality", "irv", "approval", "schulze")]
    election = Polling(*contests, tally="secret").election
    layout, group = BitLayout(election), election.key.group
    rows = [layout.encode([ranking] * 4) for ranking in RANKINGS]
    sums = Plaintexts(group, tuple(group.g ** sum(row[c] for row in rows) for c in layout.summed))
    assert counts_from_sums(election, sums, 5) == {
        at: count(contests[at], map(contests[at].normal_form, RANKINGS)) for at in (0, 2, 3)
    }
    with pytest.raises(VerificationError, match="not from 0 to 1"):
        counts_from_sums(election, sums, 1)
    with pytest.raises(VerificationError, match="width 12"):
        counts_from_sums(election, sums.with_columns(sums.columns[1:]), 5)
