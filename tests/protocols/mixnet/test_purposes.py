"""Keys that decrypt only sums, and keys that are reserved for an election."""

import shutil
from itertools import combinations
from pathlib import Path

import pytest

from selftrust import InputError, SetupMismatch, UsageError
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import KeyShare, decrypt, decrypt_sums, mix, precompute, shuffle
from selftrust.protocols.mixnet.readiness import key_state
from tests.protocols.mixnet.sessions import attempt, encrypted, make_keys, stored, using

ROWS = [[1, 0, 5], [0, 1, 7], [1, 0, 30]]
ONE, OTHER = b"1" * 32, b"2" * 32


def numbers(keys, rows=ROWS):
    return mixnet.encrypt_numbers(keys[1].public_key, rows)


def sums_of(keys, record):
    return mixnet.decode_numbers(keys[1].public_key, record.plaintexts, most=100)


@pytest.mark.parametrize("purpose", ["sum", "convert"])
def test_sums_have_a_record_that_verifies(tmp_path, purpose):
    keys = make_keys(2, purpose=purpose)
    rows = numbers(keys)
    using(keys, decrypt_sums, rows)[2].save(tmp_path)
    record = mixnet.verify(tmp_path, type="decryption")
    assert record.ciphertexts.to_bytes() == mixnet.sum_rows(rows).to_bytes()
    assert sums_of(keys, record) == [[2, 1, 42]]


def test_every_subset_decrypts_the_chosen_columns():
    keys = make_keys(3, 2, purpose="sum")
    rows = numbers(keys)
    for members in combinations(keys, 2):
        records = using(keys, decrypt_sums, rows, [2, 0], members=members)
        assert [sums_of(keys, record) for record in records.values()] == [[[42, 2]]] * 2


def test_a_column_of_a_wider_key_has_all_its_components():
    keys = make_keys(1, purpose="sum", key_width=2)
    rows = numbers(keys, [[1, 2, 3, 4], [10, 20, 30, 40]])
    assert sums_of(keys, using(keys, decrypt_sums, rows, [1])[1]) == [[33, 44]]


def test_a_sum_key_serves_one_list(tmp_path):
    load = stored(make_keys(2, purpose="sum"), tmp_path)
    rows = numbers(load())
    using(load(), decrypt_sums, rows)
    for error in using(load(), decrypt_sums, rows[:2], run=attempt).values():
        assert isinstance(error, UsageError)
        assert "bound to another input list" in str(error)


def test_parties_that_differ_bind_nothing():
    keys = make_keys(2, purpose="sum")
    rows = numbers(keys)
    for what, arguments in {
        "input list": ({1: rows, 2: rows[:1]},),
        "columns": (rows, {1: [0, 1], 2: [1, 0]}),
    }.items():
        for error in using(keys, decrypt_sums, *arguments, run=attempt).values():
            assert isinstance(error, SetupMismatch)
            assert what in str(error)
    assert [key_state(key).input for key in keys.values()] == ["", ""]


@pytest.mark.parametrize("columns", [[], [3], [-1], [0, 0], [0.0], 1, "0"])
def test_columns_that_are_none_of_the_list(columns):
    keys = make_keys(1, purpose="sum")
    with pytest.raises(UsageError, match="columns must be"):
        using(keys, decrypt_sums, numbers(keys), columns)


@pytest.mark.parametrize("purpose", ["sum", "convert"])
def test_such_a_key_neither_shuffles_nor_decrypts_rows(purpose):
    keys = make_keys(1, purpose=purpose)
    key, rows = keys[1], numbers(keys)
    # Anyone can make a valid chain, and this one even has the key's own parameters.
    twin = KeyShare(key.parameters, key._polynomial, "plain", [1], 1, key._secret)
    chain = using({1: twin}, shuffle, rows)[1]
    for call in [(shuffle, rows), (mix, rows), (precompute, 3), (decrypt, rows), (decrypt, chain)]:
        with pytest.raises(UsageError, match=f"a {purpose} key cannot shuffle or decrypt a list"):
            using(keys, *call)
    assert not key_state(key).decrypted


@pytest.mark.parametrize("purpose", ["mix", "plain"])
def test_other_keys_decrypt_no_sums(purpose):
    keys = make_keys(1, purpose=purpose)
    with pytest.raises(UsageError, match=r"cannot decrypt sums; .* purpose sum or convert"):
        using(keys, decrypt_sums, numbers(keys))


@pytest.mark.parametrize(("purpose", "step"), [("mix", mix), ("sum", decrypt_sums)])
def test_a_reserved_key_serves_only_its_election(tmp_path, purpose, step):
    keys = make_keys(1, purpose=purpose)
    keys[1].reserve(ONE)
    load, rows = stored(keys, tmp_path), numbers(keys)
    with pytest.raises(UsageError, match=f"reserved for another election, .*{ONE.hex()}"):
        load()[1].reserve(OTHER)
    with pytest.raises(UsageError, match="serves only its count"):
        using(load(), step, rows)
    for _ in range(2):
        keys = load()
        keys[1].reserve(ONE)
        assert using(keys, step, rows)[1].plaintexts is not None


def test_a_reserved_key_decrypts_for_no_other_program(tmp_path):
    keys = make_keys(1)
    load = stored(keys, tmp_path)
    keys[1].reserve(ONE)
    record = using(keys, shuffle, encrypted(keys))[1]
    with pytest.raises(UsageError, match="serves only its count"):
        using(load(), decrypt, record)


def test_what_cannot_be_reserved():
    keys = make_keys(1)
    with pytest.raises(UsageError, match="a digest of 32 bytes"):
        keys[1].reserve(ONE.hex())
    using(keys, shuffle, encrypted(keys))
    with pytest.raises(UsageError, match="has served a list already"):
        keys[1].reserve(ONE)
    with pytest.raises(UsageError, match="a plain key decrypts any list"):
        make_keys(1, purpose="plain")[1].reserve(ONE)


def test_a_reservation_cannot_be_edited_out(tmp_path):
    load = stored(make_keys(1), tmp_path)
    load()[1].reserve(ONE)
    file = tmp_path / "1/mix-keys/vote/state.toml"
    file.write_text(file.read_text().replace(f'reserved = "{ONE.hex()}"\n', ""))
    with pytest.raises(InputError, match="damaged or has been edited"):
        load()


@pytest.mark.filterwarnings("ignore::selftrust.SecurityWarning")
def test_a_state_of_version_1_opens_and_keeps_its_history(tmp_path):
    shutil.copytree(Path(__file__).parent / "stored/1", tmp_path / "1")
    assert "version = 1\n" in (tmp_path / "1/mix-keys/vote/state.toml").read_text()
    key = KeyShare.load(tmp_path / "1", "vote")
    assert (bool(key_state(key).input), key_state(key).reserved) == (True, "")
    with pytest.raises(UsageError, match="has served a list already"):
        key.reserve(ONE)
