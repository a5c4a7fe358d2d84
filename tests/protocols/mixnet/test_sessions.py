"""Honest parties, and the mistakes that they can make."""

import itertools
import math

import pytest

from selftrust import InputError, PeerLost, SetupMismatch, UsageError
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import decrypt, generate_key, mix, precompute, shuffle, transfer
from selftrust.runtime import Channel
from tests.protocols.mixnet.sessions import (
    MESSAGES,
    attempt,
    encrypted,
    make_keys,
    messages_of,
    together,
    using,
)


def check(records, folder, messages=MESSAGES):
    """All parties hold one record, which the verifier accepts, of just these messages."""
    first, *others = records.values()
    assert all(other.files() == first.files() for other in others)
    first.save(folder)
    verified = mixnet.verify(folder, allow_weak=True)
    assert sorted(messages_of(verified)) == sorted(messages)
    assert list(verified.decrypted_by) == list(records)
    return verified


@pytest.mark.parametrize(
    ("n", "threshold", "width", "key_width"),
    [(1, 1, 1, 1), (2, 1, 2, 1), (2, 2, 1, 3), (3, 2, 3, 2), (3, 3, 1, 1), (9, 5, 1, 1)],
)
def test_a_mix(tmp_path, n, threshold, width, key_width):
    keys = make_keys(n, threshold, key_width=key_width)
    record = check(using(keys, mix, encrypted(keys, width=width)), tmp_path / "record")
    assert (record.type, list(record.shuffles)) == ("mixing", list(keys))
    assert (record.setting.width, record.setting.parameters.threshold) == (width, threshold)


@pytest.mark.parametrize("group", ["P-224", "secp256k1", "modp1536"])
def test_other_groups(tmp_path, group):
    keys = make_keys(2, group=group)
    record = check(using(keys, mix, encrypted(keys, [b"x", b""])), tmp_path / "r", [b"x", b""])
    assert record.setting.group.name == group


def test_the_shares_lie_on_a_polynomial_with_as_many_coefficients_as_the_threshold():
    keys = make_keys(4, 3)
    group = keys[1].parameters.group

    def interpolated(parties):
        secret = sum(
            keys[i]._secret.to_ints()[0]
            * math.prod(j * pow(j - i, -1, group.order) for j in parties if j != i)
            for i in parties
        )
        return group.generator ** group.scalars([secret])

    for count in (2, 3):
        for parties in itertools.combinations(keys, count):
            assert (interpolated(parties) == keys[1].public_key.y) == (count == 3)


def test_two_keys_of_one_channel_have_nothing_in_common():
    async def main(channel, _):
        return [await generate_key(channel, threshold=2) for _ in range(2)]

    first, second = together([1, 2], main)[1]
    assert first.parameters.sid != second.parameters.sid
    assert first.public_key.y != second.public_key.y


def test_every_subset_of_a_key_mixes_and_decrypts(tmp_path):
    keys = make_keys(3, 2)
    rows = encrypted(keys)
    shuffled = using(keys, shuffle, rows)
    for members in itertools.combinations(keys, 2):
        record = check(using(keys, mix, rows, members=members), tmp_path / f"mix{members}")
        assert tuple(record.shuffles) == members
        record = check(using(keys, decrypt, shuffled, members=members), tmp_path / f"{members}")
        assert tuple(record.shuffles) == (1, 2, 3)
    with pytest.raises(UsageError, match="at least 2 parties, but the session has 1"):
        using(keys, mix, rows, members=[2])


def test_one_party_of_a_key_with_threshold_one_needs_no_channel(tmp_path):
    keys = make_keys(2, 1)
    check(using(keys, mix, encrypted(keys), members=[2]), tmp_path / "record")


def test_numbers_keep_their_gaps(tmp_path):
    keys = together([2, 4, 5], lambda channel, _: generate_key(channel, threshold=2))
    assert (keys[4].party, keys[4].holders, keys[4].parameters.parties) == (4, (2, 4, 5), 5)
    check(using(keys, mix, encrypted(keys), members=[2, 5]), tmp_path / "record")


def test_the_order_changes():
    keys, messages = make_keys(2), [b"%d" % number for number in range(30)]
    mixed = messages_of(using(keys, mix, encrypted(keys, messages))[1])
    assert mixed != messages
    assert sorted(mixed) == sorted(messages)


def test_one_row_works_and_no_rows_spoils_nothing(tmp_path):
    keys = make_keys(2)
    rows = encrypted(keys, [b"only"])
    with pytest.raises(InputError, match="no rows"):
        using(keys, mix, rows[:0])
    check(using(keys, mix, rows), tmp_path / "record", [b"only"])


def test_files_go_in_chunks(tmp_path, monkeypatch):
    keys, sizes, send = make_keys(3), [], Channel.send
    monkeypatch.setattr(transfer, "CHUNK_SIZE", 200)
    monkeypatch.setattr(Channel, "send", lambda *a: sizes.append(len(a[2])) or send(*a))
    check(using(keys, mix, encrypted(keys)), tmp_path / "record")
    assert max(sizes) == 200


@pytest.mark.parametrize(("max_rows", "members"), [(5, [1, 2, 3]), (8, [1, 3]), (8, [2, 3])])
def test_precomputation(tmp_path, max_rows, members):
    keys = make_keys(3, 2, key_width=2)
    ready, rows = using(keys, precompute, max_rows, 2), encrypted(keys, width=2)
    records = using(keys, mix, rows, precomputation=ready, members=members)
    assert check(records, tmp_path / "record").max_rows == max_rows
    errors = using(keys, mix, rows, precomputation=ready, members=members, run=attempt)
    assert "has served a shuffle already" in str(errors[3])


@pytest.mark.parametrize(("rows", "width"), [(5, 1), (2, 2)])
def test_a_precomputation_that_does_not_fit_is_not_spent(rows, width):
    keys = make_keys(1)
    ready = using(keys, precompute, 4)
    with pytest.raises(UsageError, match="up to 4 rows of width 1"):
        using(keys, mix, encrypted(keys, MESSAGES[:rows], width), precomputation=ready)
    assert messages_of(using(keys, mix, encrypted(keys, [b"a"]), precomputation=ready)[1]) == [b"a"]


def test_a_plain_key_decrypts_and_mixes_any_list(tmp_path):
    keys = make_keys(3, 2, purpose="plain")
    record = check(using(keys, decrypt, encrypted(keys), members=[2, 3]), tmp_path / "plain")
    assert (record.type, messages_of(record)) == ("decryption", MESSAGES)
    for name in ("first", "second"):
        check(using(keys, mix, encrypted(keys)), tmp_path / name)


def test_progress_runs_from_nothing_to_all():
    keys, reports = make_keys(2), []
    progress = {1: lambda *report: reports.append(report), 2: None}
    ready = using(keys, precompute, 5, progress=progress)
    using(keys, mix, encrypted(keys), precomputation=ready, progress=progress)
    tasks = {task: [done for name, done in reports if name == task] for task, _ in reports}
    assert list(tasks) == ["precomputing", "shuffling", "decrypting"]
    assert all((done[0], done[-1], done) == (0, 1, sorted(done)) for done in tasks.values())


def assert_mismatch(errors, party, saying):
    assert all(isinstance(error, SetupMismatch) for error in errors.values()), errors
    for number in errors.keys() - {party}:
        assert errors[number].parties == (party,)
        assert f"party {party}" in str(errors[number])
        assert saying in str(errors[number])


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        ({"group": "P-224"}, "has group P-224 where"),
        ({"threshold": 3}, "has threshold 3 where"),
        ({"purpose": "plain"}, "has purpose plain where"),
        ({"key_width": 2}, "has key width 2 where"),
    ],
)
def test_parties_with_other_settings_make_no_key(change, saying):
    def main(channel, party):
        return generate_key(channel, **{"threshold": 2, **(change if party == 3 else {})})

    assert_mismatch(attempt([1, 2, 3], main), 3, saying)


@pytest.mark.parametrize(
    ("settings", "saying"),
    [
        ({"threshold": 3}, "must be 1 to 2, not 3"),
        ({"threshold": True}, "must be 1 to 2"),
        ({"purpose": "sign"}, "mix, sum, convert or plain"),
        ({"key_width": 0}, "key_width must be"),
        ({"group": "ristretto255"}, "cannot hold ristretto255"),
    ],
)
def test_settings_that_cannot_work(settings, saying):
    with pytest.raises(UsageError, match=saying):
        together([1, 2], lambda channel, _: generate_key(channel, **{"threshold": 2, **settings}))


def test_a_mistake_at_one_party_is_named_and_binds_no_key(tmp_path):
    keys, others = make_keys(3, 2), make_keys(3, 2)
    rows, wrong = encrypted(keys), encrypted(keys)
    errors = using(keys, mix, {1: wrong, 2: wrong, 3: rows}, run=attempt)
    assert_mismatch(errors, 3, "has input list")
    assert_mismatch(using({**keys, 2: others[2]}, mix, wrong, run=attempt), 2, "has key")
    errors = using({**keys, 2: keys[3]}, mix, wrong, run=attempt)
    assert_mismatch(errors, 2, "holds the share of party 3")
    ready = {**using(keys, precompute, 5), 1: None}
    errors = using(keys, mix, wrong, precomputation=ready, run=attempt)
    assert_mismatch(errors, 1, "has precomputation none")
    check(using(keys, mix, rows), tmp_path / "record")


def test_a_party_that_is_bound_keeps_a_newcomer_from_binding_another_list(tmp_path):
    keys = make_keys(3, 2)
    rows = encrypted(keys)
    using(keys, shuffle, rows, members=[1, 2])

    async def refused(channel, key):
        with pytest.raises((UsageError, SetupMismatch)) as caught:
            await shuffle(channel, key, other)
        return caught.value, await mix(channel, key, rows)

    other = encrypted(keys)
    outcomes = using(keys, refused, members=[2, 3])
    assert "bound to another input list" in str(outcomes[2][0])
    assert "party 2 refused to shuffle" in str(outcomes[3][0])
    check({party: outcome[1] for party, outcome in outcomes.items()}, tmp_path / "record")


def test_arguments_of_the_wrong_kind():
    keys, other = make_keys(1), make_keys(1, group="P-224")
    with pytest.raises(UsageError, match="must be Ciphertexts"):
        using(keys, mix, MESSAGES)
    with pytest.raises(InputError, match="another group"):
        using(keys, mix, encrypted(other))
    with pytest.raises(UsageError, match="not a PublicKey"):
        using({1: keys[1].public_key}, mix, encrypted(keys))
    with pytest.raises(UsageError, match="number of rows must be"):
        using(keys, precompute, 0)
    with pytest.raises(UsageError, match=r"rt\.channel"):
        together([1], lambda *_: generate_key("mix", threshold=1))


def test_a_party_that_catches_its_own_error_midway_cannot_go_on_and_blame_a_peer():
    async def main(channel, party):
        def progress(task, done):
            if party == 1:
                raise BrokenPipeError

        try:
            return await mixnet.decrypt(channel, keys[party], records[party], progress=progress)
        except BrokenPipeError:
            return await mixnet.decrypt(channel, keys[party], records[party])

    keys = make_keys(2)
    records = using(keys, mixnet.shuffle, encrypted(keys))
    outcomes = attempt(keys, main)
    assert isinstance(outcomes[1], BrokenPipeError)
    assert isinstance(outcomes[2], PeerLost)
