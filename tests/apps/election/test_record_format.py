"""Version 1 of the record: stored samples, a reader made from its page alone, and Verificatum."""

import shutil
import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from selftrust.apps.election.ballots import seal_ballots
from selftrust.apps.election.counting import count_election
from selftrust.apps.election.verifier import verify_election
from selftrust.protocols.clients.envelope import Envelope, wrap
from tests.apps.election import stranger_record
from tests.apps.election.record_rig import KINDS, Poll, edit_json
from tests.apps.election.rig import Polling, contest
from tests.protocols.clients.rig import flipped
from tests.protocols.mixnet.plain_verifier import Rejected
from tests.protocols.mixnet.test_verificatum import remarks

SAMPLES = Path(__file__).with_name("records-v1.zip")
"""A `Poll` of each kind, counted without trustee 2. These must verify for ever."""


@pytest.fixture(params=KINDS)
def sample(request, tmp_path):
    with zipfile.ZipFile(SAMPLES) as archive:
        archive.extractall(tmp_path, [n for n in archive.namelist() if n.startswith(request.param)])
    return tmp_path / request.param


def test_a_stored_record_verifies(sample):
    found = verify_election(sample)
    assert (found.result.ballots, found.result.rejected, found.signers) == (5, 2, (1, 3))
    assert found.result.counts[-1].winners == (1,)


def test_a_stranger_verifies_a_stored_record(sample):
    fingerprint, _ = stranger_record.verify(sample)
    assert fingerprint == verify_election(sample).election.fingerprint


@pytest.mark.parametrize("sample", ["mixed"], indirect=True)
@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("cast.jsonl", list.pop, "the box"),
        ("cast.jsonl", list.reverse, "the cast ballots"),
        ("result.json", lambda table: table.update(winners=["Ann"]), "the count"),
        ("signatures.json", lambda t: (s := t["signatures"][0]).update(box=s["result"]), "a sign"),
    ],
)
def test_a_stranger_refuses_a_changed_record(sample, name, change, words):
    edit_json(sample / name, change)
    with pytest.raises(Rejected, match=words):
        stranger_record.verify(sample)


@pytest.mark.services
@pytest.mark.parametrize("tally", ["mixed", "secret"])
def test_a_stranger_follows_what_the_samples_lack(tally, tmp_path):
    """Times, escapes, limits, shared ranks, blank ballots, and a voter who cheats."""
    contests = [
        contest("plurality", ("Zoë", 'B\\"o', "𠮷"), "Seats", seats=2),
        contest("approval", name="Limited", max_marks=2),
        contest("irv", name="Cut", shared_ranks="cut"),
        contest("irv", name="Skip"),
    ]
    opens = datetime.fromisoformat("0999-01-31T12:00:00.5+02:00")
    poll = Polling(*contests, voters=6, tally=tally, opens=opens, nonce="\x1f\n\x7f/\u2028")
    options = replace(poll.election.options, preprocessing="insecure")
    election = replace(poll.election, options=options)
    rankings = ([2, 0], [(0, 1)], [], [1], [2], [0])
    ballots = seal_ballots(election, poll.keys, [[ranking] * 4 for ranking in rankings])
    ballots[5] = wrap(election, poll.keys[5], flipped(Envelope.parse(ballots[5]).payload, -32))

    def main(rt):
        return count_election(rt, election, poll.seats[rt.id].identity, poll.shares[rt.id], ballots)

    poll.run(main)[0].save(tmp_path)
    fingerprint, counts = stranger_record.verify(tmp_path)
    assert (fingerprint, counts[0]["winners"]) == (election.fingerprint, ["𠮷", 'B\\"o'])


@pytest.mark.services
@pytest.mark.skipif(shutil.which("vmnv") is None, reason="vmnv is not on the PATH")
@pytest.mark.parametrize(("kind", "type"), [("mixed", "mixing"), ("sums", "decryption")])
def test_verificatum_accepts_the_mix(kind, type, tmp_path):
    Poll(kind).count(without=(2,)).save(tmp_path)
    assert remarks(tmp_path / "mix", type) == []
