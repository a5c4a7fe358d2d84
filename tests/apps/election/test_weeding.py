import random
from dataclasses import replace

import pytest

from selftrust.apps.election import ballots
from selftrust.apps.election.weeding import REASONS, weed
from selftrust.clients import ClientKey
from selftrust.protocols.ballots import rows
from selftrust.protocols.clients.envelope import Envelope, wrap
from tests.apps.election import stranger
from tests.apps.election.forgery import Booth, cast, payload, reasons
from tests.apps.election.rig import contest
from tests.protocols.clients.rig import flipped, with_other_signature


@pytest.fixture(scope="module")
def booth():
    return Booth(contest(), contest("approval", name="Board"), voters=6)


@pytest.fixture(scope="module")
def post(booth):
    """The ballots that count, and the others with their voters and reasons."""
    old, new = (booth.seal(0, [n], [], counter=n) for n in (1, 2))
    twins = [booth.seal(1, [n], [1]) for n in (0, 1)]
    low, high = sorted(twins, key=lambda data: Envelope.parse(data).digest)
    own = booth.seal(2, [2, 0], [0, 2])
    own, replay = sorted([own, with_other_signature(own)])
    first, later = booth.with_exponents(3, [5, 6]), payload(booth.seal(2, [], [], counter=9))
    other = replace(booth.election, nonce="another")
    malformed = [
        b"",
        later[:-1],
        later + b"\0",
        later[:1] + b"\5" + later[2:],
        later[:-32] + booth.group.order.to_bytes(32, "little"),
    ]
    bad = [
        (b"", None, "malformed"),
        (own[:100], None, "malformed"),
        (own + bytes(500), None, "too-large"),
        (ballots.seal_ballot(other, booth.keys[2], [[], []]), None, "other-election"),
        (wrap(booth.election, ClientKey.generate("voter-2"), later), None, "stranger"),
        (wrap(booth.election, ClientKey.generate("nobody"), later), None, "stranger"),
        (flipped(own, -1), None, "signature"),
        *((booth.sign(2, data), "voter-2", "malformed") for data in malformed),
        *((booth.with_exponents(2, [1, 2], n), "voter-2", "malformed") for n in (0, 101)),
        (booth.with_exponents(2, [3, 0], 9), "voter-2", "malformed"),
        (booth.sign(2, flipped(later, -32)), "voter-2", "proof"),
        (replay, "voter-2", "replayed"),
        (new, "voter-0", "replayed"),
        (old, "voter-0", "superseded"),
        (high, "voter-1", "superseded"),
        (booth.with_exponents(4, [7, 5]), "voter-4", "copied"),
        (booth.with_exponents(5, [8, 8]), "voter-5", "copied"),
    ]
    return [new, low, own, first], bad


def everything(post):
    return post[0] + [data for data, _, _ in post[1]]


@pytest.mark.parametrize("columns", [2, 6, 4096])
def test_every_reason_in_any_order_and_any_chunks(booth, post, columns, monkeypatch):
    submissions = everything(post)
    whole = booth.weed(*submissions)
    monkeypatch.setattr(rows, "_CHUNK_COLUMNS", columns)
    random.Random(columns).shuffle(submissions)
    box = booth.weed(*submissions)
    assert cast(box) == post[0]
    assert {(r.data, r.voter, r.reason) for r in box.rejected} == set(post[1])
    assert {r.reason for r in box.rejected} == set(REASONS)
    assert (box.rejected, box.digest) == (whole.rejected, whole.digest)
    alphas = [column.to_bytes() for column in box.ciphertexts.alpha.columns]
    assert alphas[1] == b"".join(payload(data)[34:67] for data in post[0])


def test_a_verifier_written_from_the_docs_agrees(booth, post):
    election, submissions = booth.election, everything(post)
    box = booth.weed(*submissions)
    setting = election.digest, election.key.y.to_bytes(), 2, dict(election.roll)
    assert stranger.weed(*setting, submissions) == (cast(box), box.digest)
    assert [*map(stranger.code, submissions)] == [*map(ballots.tracking_code, submissions)]


def test_the_digest_covers_every_submission(booth, post):
    submissions = everything(post)
    lists = [submissions[:i] + submissions[i + 1 :] for i in range(len(submissions) + 1)]
    digests = {booth.weed(*each).digest for each in lists}
    # Either copy of the two replayed ballots leaves the same box.
    assert len(digests) == len(lists) - 2


def test_trustees_who_hold_other_signatures_of_a_ballot_get_the_same_digest(booth):
    data = booth.seal(0, [0], [])
    forms = data, with_other_signature(data), booth.sign(0, payload(data))
    assert len({booth.weed(form).digest for form in forms}) == 1


def test_a_desk_gives_the_reasons_that_weeding_gives(booth, post):
    signed = [(data, reason) for data, voter, reason in post[1] if voter]
    verdicts = ballots.check_ballots(booth.election, [Envelope.parse(data) for data, _ in signed])
    expected = [reason if reason in ("malformed", "proof") else None for _, reason in signed]
    assert [verdict and verdict.reason for verdict in verdicts] == expected


def test_only_a_cast_ballot_makes_a_later_one_a_copy(booth):
    numbers = [[1, 2], [2, 3], [3, 4]]
    a, b, c = (booth.with_exponents(voter, pair) for voter, pair in enumerate(numbers))
    box = booth.weed(c, b, a)
    assert (cast(box), reasons(box)) == ([a, c], {b: "copied"})


def test_no_damaged_byte_is_accepted_even_with_a_new_signature():
    booth = Booth()
    good = booth.seal(0, [1])
    inner = payload(good)
    damaged = [flipped(good, i) for i in range(len(good))] + [good[:i] for i in range(len(good))]
    damaged += [booth.sign(0, flipped(inner, i)) for i in range(len(inner))]
    box = booth.weed(good, *damaged)
    assert cast(box) == [good]
    assert len(box.rejected) == len(damaged)
    assert not {"replayed", "superseded", "copied"} & {*reasons(box).values()}


def test_an_empty_box(booth):
    empty, spoiled = booth.weed(), booth.weed(b"x")
    assert (empty.cast, empty.ciphertexts, spoiled.ciphertexts) == ([], None, None)
    assert empty.digest != spoiled.digest


def test_progress_is_told_after_each_chunk(booth, post, monkeypatch):
    monkeypatch.setattr(rows, "_CHUNK_COLUMNS", 4)
    told = []
    weed(booth.election, post[0], lambda task, done: told.append(done))
    assert told == [0.5, 1]


# U+13439 is unassigned in Unicode 14 and unprintable from 15, so Pythons differ about it.
@pytest.mark.parametrize("name", ["\U00013439", "\u200b", "e\u0301", " voter-0", ""])
def test_a_reason_does_not_depend_on_the_tables_of_unicode(booth, name):
    election = booth.election
    data = booth.seal(0, [], []).replace(stranger.text("voter-0"), stranger.text(name), 1)
    box = booth.weed(data)
    assert reasons(box) == {data: "stranger"}
    setting = election.digest, election.key.y.to_bytes(), 2, dict(election.roll)
    assert stranger.weed(*setting, [data]) == ([], box.digest)
