"""A file or an argument of one kind, given in the place of another."""

import asyncio

import pytest

from selftrust.errors import InputError, UsageError
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet.formats import FORMATS


@pytest.fixture(scope="module")
def share():
    return asyncio.run(mixnet.generate_key(None, "modp2048", threshold=1))


@pytest.mark.parametrize("format", FORMATS)
def test_a_key_and_a_list_are_told_apart(share, format, tmp_path):
    key = share.public_key
    (tmp_path / "key").write_bytes(mixnet.dump_public_key(key, format))
    rows = mixnet.encrypt_numbers(key, [1, 2])
    (tmp_path / "list").write_bytes(mixnet.dump_ciphertexts(rows, format))
    for load in (mixnet.load_ciphertexts, mixnet.load_plaintexts):
        with pytest.raises(InputError, match="key: it holds a public key, where a list is needed"):
            load(tmp_path / "key", key)
    with pytest.raises(InputError, match="Give the file that mix keygen wrote"):
        mixnet.load_public_key(tmp_path / "list")


def test_a_share_is_no_public_key(share):
    plaintexts = mixnet.encode_messages(share.public_key, ["yes"])
    for call in (
        lambda: mixnet.encode_messages(share, ["yes"]),
        lambda: mixnet.encrypt_numbers(share, [1]),
        lambda: mixnet.decode_numbers(share, plaintexts, most=1),
        lambda: mixnet.parse_ciphertexts(b"", share),
        lambda: mixnet.dump_public_key(share),
    ):
        with pytest.raises(UsageError, match=r"such as share\.public_key, not a KeyShare"):
            call()


def test_lists_of_the_wrong_kind(share):
    key = share.public_key
    plaintexts = mixnet.encode_messages(key, ["yes"])
    for call in (
        key.encrypt,
        mixnet.decode_messages,
        mixnet.dump_plaintexts,
        lambda rows: mixnet.decode_numbers(key, rows, most=1),
        lambda rows: mixnet.Plaintexts.concatenate([rows]),
    ):
        for wrong in (["yes"], None, key.encrypt(plaintexts)):
            with pytest.raises(UsageError, match="must be Plaintexts"):
                call(wrong)
    for call in (
        mixnet.sum_rows,
        mixnet.dump_ciphertexts,
        lambda rows: mixnet.Ciphertexts.concatenate([rows]),
    ):
        with pytest.raises(UsageError, match="must be Ciphertexts"):
            call(plaintexts)


def test_one_row_is_singular(share):
    rows = mixnet.encrypt_numbers(share.public_key, [1, 2])
    assert repr(rows) == "<2 encrypted rows of width 1 in modp2048>"
    assert repr(rows[:1]) == "<1 encrypted row of width 1 in modp2048>"
