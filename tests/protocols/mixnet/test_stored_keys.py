"""Key shares, their state and precomputations, on the disk."""

import base64
import os
import re
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from selftrust import InputError, SecurityWarning, SelftrustError, UsageError
from selftrust.net import sealing
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import KeyShare, Precomputation, decrypt, mix, precompute, shuffle
from selftrust.protocols.mixnet.messages import encode_messages
from selftrust.runtime import Channel
from tests.protocols.mixnet.sessions import (
    MESSAGES,
    encrypted,
    make_keys,
    messages_of,
    stored,
    using,
)

SAMPLES = Path(__file__).parent / "stored"


@pytest.fixture(autouse=True)
def cheap_seals(monkeypatch):
    monkeypatch.setattr(sealing, "_COST", 4)


@pytest.fixture
def key(tmp_path):
    key = make_keys(1)[1]
    key.save(tmp_path, "vote")
    return key


def file_of(folder, name):
    return folder / "mix-keys" / "vote" / name


@pytest.mark.parametrize("passphrase", [None, "open sesame"])
def test_each_step_on_another_day(tmp_path, passphrase):
    load = stored(make_keys(3, 2, key_width=2), tmp_path, passphrase)
    for ready in using(load(), precompute, 7).values():
        ready.save()
    files = list(file_of(tmp_path / "1", "").iterdir())
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    for name in ("share.toml", "precomputation.toml"):
        assert ("\nsecret =" in file_of(tmp_path / "1", name).read_text()) == (passphrase is None)

    keys = load()
    ready = {party: Precomputation.load(key) for party, key in keys.items()}
    shuffled = using(keys, shuffle, encrypted(keys), precomputation=ready, members=[2, 3])
    shuffled[2].save(tmp_path / "record")
    assert [Precomputation.is_stored(key) for key in keys.values()] == [True, False, False]
    Precomputation.discard(keys[1])
    assert not Precomputation.is_stored(keys[1])

    record = using(load(), decrypt, mixnet.verify(tmp_path / "record"), members=[2, 3])[3]
    record.complete(tmp_path / "record")
    assert sorted(messages_of(mixnet.verify(tmp_path / "record"))) == MESSAGES
    with pytest.raises(UsageError, match="bound to another input list"):
        using(load(), mix, encrypted(keys), members=[2, 3])


def test_the_samples_of_version_1_still_open(tmp_path):
    """Party 1's files are in the clear, and party 2's are sealed. Never make these again."""
    home = shutil.copytree(SAMPLES, tmp_path / "stored")
    keys = {party: KeyShare.load(home / str(party), "vote", "open sesame") for party in (1, 2)}
    record = mixnet.verify(home / "record")
    assert sorted(messages_of(using(keys, decrypt, record)[1])) == [b"no", b"yes"]
    with pytest.raises(UsageError, match="bound to another input list"):
        using(keys, mix, encrypted(keys))
    ready = {party: Precomputation.load(key) for party, key in keys.items()}
    mixed = using(keys, mix, record.ciphertexts, precomputation=ready)[2]
    assert sorted(messages_of(mixed)) == [b"no", b"yes"]


def test_what_a_key_did_before_it_was_saved_counts(tmp_path):
    keys = make_keys(1)
    record = using(keys, shuffle, encrypted(keys))
    load = stored(keys, tmp_path)
    assert sorted(messages_of(using(load(), decrypt, record)[1])) == MESSAGES
    with pytest.raises(UsageError, match="bound to another"):
        using(load(), shuffle, encrypted(keys))


def test_a_share_is_never_overwritten_or_kept_twice(tmp_path, key):
    before = file_of(tmp_path, "share.toml").read_bytes()
    other = make_keys(1)[1]
    for refused in (KeyShare.check_free, other.save):
        with pytest.raises(UsageError, match="never overwritten"):
            refused(tmp_path, "vote")
    with pytest.raises(UsageError, match="a second copy"):
        key.save(tmp_path, "copy")
    other.save(tmp_path, "other")
    assert file_of(tmp_path, "share.toml").read_bytes() == before
    with pytest.raises(InputError, match="has no key 'vot'; it has other, vote"):
        KeyShare.load(tmp_path, "vot")


@pytest.mark.parametrize("name", ["", "..", "../vote", "a/b", ".hidden", "a\n", "x" * 65, None])
def test_names_that_are_not_safe(tmp_path, name):
    with pytest.raises(UsageError, match="a key cannot be called"):
        KeyShare.check_free(tmp_path, name)


def test_a_failed_save_leaves_nothing_and_can_be_repeated(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    key = make_keys(1)[1]
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(UsageError, match="No space left"):
            key.save(tmp_path, "vote")
    assert not list((tmp_path / "mix-keys").iterdir())
    key.save(tmp_path, "vote")
    assert KeyShare.load(tmp_path, "vote").fingerprint == key.fingerprint


def test_the_passphrase(tmp_path):
    make_keys(1)[1].save(tmp_path, "vote", "right")
    with pytest.raises(UsageError, match="is sealed"):
        KeyShare.load(tmp_path, "vote")
    with pytest.raises(InputError, match="passphrase is wrong"):
        KeyShare.load(tmp_path, "vote", "wrong")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_an_editor_saves_them(tmp_path, key, encoding):
    for name in ("share.toml", "state.toml"):
        file = file_of(tmp_path, name)
        file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert KeyShare.load(tmp_path, "vote").fingerprint == key.fingerprint


@pytest.mark.parametrize("name", ["share.toml", "state.toml", "precomputation.toml"])
def test_any_line_that_is_lost_or_changed_is_noticed(tmp_path, key, name):
    using({1: key}, shuffle, encrypted({1: key}))
    using({1: key}, precompute, 2)[1].save()
    file = file_of(tmp_path, name)
    lines = file.read_text().splitlines(keepends=True)
    secret = base64.b64encode(key._secret.to_bytes()).decode()
    for k, line in enumerate(lines):
        changed = re.sub(r"\w(?=\W*$)", lambda last: "8" if last[0] == "7" else "7", line)
        for damage in {"", changed} - {line}:
            file.write_text("".join([*lines[:k], damage, *lines[k + 1 :]]))
            with pytest.raises(InputError, match=name) as caught:
                Precomputation.load(KeyShare.load(tmp_path, "vote"))
            assert secret[:20] not in str(caught.value)


def test_a_secret_that_does_not_fit_the_public_share(tmp_path):
    key = make_keys(1)[1]
    key._secret += 1
    key.save(tmp_path, "vote")
    with pytest.raises(InputError, match="does not fit the party's public share"):
        KeyShare.load(tmp_path, "vote")


def test_a_share_shows_no_secret_and_warns_if_others_can_read_it(tmp_path, key):
    assert repr(key) == "<KeyShare of party 1 in a 1-of-1 mix key in P-256>"
    file_of(tmp_path, "share.toml").chmod(0o644)
    with pytest.warns(SecurityWarning, match="chmod 600"):
        KeyShare.load(tmp_path, "vote")


def test_a_key_is_not_freed_by_losing_or_swapping_its_state(tmp_path, key):
    using({1: key}, shuffle, encrypted({1: key}))
    file_of(tmp_path, "state.toml").unlink()
    with pytest.raises(InputError, match=r"state\.toml is missing"):
        using({1: key}, shuffle, encrypted({1: key}))
    with pytest.raises(InputError, match=r"state\.toml is missing"):
        KeyShare.load(tmp_path, "vote")
    make_keys(1)[1].save(tmp_path, "new")
    shutil.copy(tmp_path / "mix-keys/new/state.toml", file_of(tmp_path, ""))
    with pytest.raises(InputError, match="belongs to another key"):
        KeyShare.load(tmp_path, "vote")


def test_of_racing_users_of_one_folder_only_one_binds_its_list(tmp_path, key):
    start = threading.Barrier(6)

    def race(_):
        keys = {1: KeyShare.load(tmp_path, "vote")}
        rows = key.public_key.encrypt(encode_messages(key.public_key, ["x"]))
        start.wait()
        try:
            return using(keys, shuffle, rows)[1].type
        except UsageError:
            return "refused"

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(race, range(6))) == ["refused"] * 5 + ["shuffling"]


def test_the_state_is_on_the_disk_before_anything_that_depends_on_it_is_sent(tmp_path, monkeypatch):
    keys = stored(make_keys(2), tmp_path)()
    ready, rows, seen, send = using(keys, precompute, 5), encrypted(keys), {}, Channel.send

    def watched(channel, to, data):
        if channel.id == 1:
            seen[bytes(data)] = KeyShare.load(tmp_path / "1", "vote")._ledger.read()
        return send(channel, to, data)

    monkeypatch.setattr(Channel, "send", watched)
    record = using(keys, mix, rows, precomputation=ready)[1]
    state = seen[record.shuffles[1]["Ciphertexts"]]
    assert state.input
    assert [len(state.spent), len(state.shuffled), len(state.decrypted)] == [1, 1, 0]
    state = seen[record.decryptions[1]["DecryptionFactors"]]
    assert state.decrypted == state.final != []


def test_a_state_that_cannot_be_written_stops_the_party(tmp_path, monkeypatch):
    keys = stored(make_keys(2), tmp_path)()
    rows, sent = encrypted(keys), []
    (file_of(tmp_path / "1", ".state.toml")).mkdir()
    monkeypatch.setattr(Channel, "send", lambda *arguments: sent.append(arguments))

    async def mix_and_carry_on(channel, key):
        with pytest.raises(SelftrustError) as caught:
            await mix(channel, key, rows)
        return str(caught.value)

    errors = using(keys, mix_and_carry_on)
    assert "cannot write" in errors[1]
    assert "party 1 stopped" in errors[2]
    assert not sent


def test_a_spent_precomputation_does_not_come_back(tmp_path, key):
    ready = using({1: key}, precompute, 5)[1]
    ready.save()
    copies = {file: file.read_bytes() for file in file_of(tmp_path, "").glob("precomputation.*")}
    twin, rows = Precomputation.load(key), encrypted({1: key})
    using({1: key}, shuffle, rows, precomputation=ready)
    assert [file.exists() for file in copies] == [False, False]
    with pytest.raises(InputError, match="has no precomputation"):
        Precomputation.load(key)
    for file, data in copies.items():
        file.write_bytes(data)
    for again in (
        ready.save,
        lambda: Precomputation.load(key),
        lambda: using({1: key}, shuffle, rows, precomputation=twin),
    ):
        with pytest.raises(UsageError, match="has served a shuffle already"):
            again()


def test_damaged_commitments_are_noticed(tmp_path, key):
    using({1: key}, precompute, 2)[1].save()
    file = file_of(tmp_path, "precomputation.bt")
    data = file.read_bytes()
    for damaged in (data[:-1], data + b"\0", data[:-1] + bytes([data[-1] ^ 1])):
        file.write_bytes(damaged)
        with pytest.raises(InputError, match=r"precomputation\.bt"):
            Precomputation.load(key)


def test_a_precomputation_needs_a_saved_key():
    with pytest.raises(UsageError, match="save the key first"):
        using(make_keys(1), precompute, 1)[1].save()
