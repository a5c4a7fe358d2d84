"""The separate steps without a roster, which is also the cheap way to test their own checks."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from selftrust.errors import UsageError
from selftrust.net import Identity
from selftrust.protocols.mixnet import KeyShare, Plaintexts, formats, verify
from selftrust.protocols.mixnet.messages import decode_messages, encode_messages
from tests.cli.mix.rig import MESSAGES, assert_mixed, contents, encrypt, mix, succeeded
from tests.net.commands import assert_refused


def step(*arguments, key="vote"):
    return mix(*arguments, "--party", "ann", "--key", key)


def keygen(*flags, key="vote", out="public.key"):
    return step("keygen", "--threshold", 1, "--out", out, *flags, key=key)


def shuffle(*flags, file="list.txt", out="record", key="vote"):
    return step("shuffle", file, "--out", out, *flags, key=key)


@pytest.fixture
def _ann(_in_an_empty_folder):
    Identity.generate("ann").save("ann", "127.0.0.1:1")


@pytest.fixture
def _listed(_ann):
    succeeded(keygen())
    encrypt()


@pytest.fixture
def _shuffled(_listed):
    succeeded(shuffle())


@pytest.mark.usefixtures("_ann")
class TestKeygen:
    def test_the_threshold_is_required_and_explained(self):
        result = step("keygen", "--out", "public.key")
        assert_refused(result, "needed to decrypt")
        assert "can read the unshuffled messages" in result.stderr

    @pytest.mark.parametrize(
        ("flags", "words"),
        [
            (["--threshold", 2], "give --roster"),
            (["--format", "json"], "only modular groups"),
            (["--out", "nowhere/public.key"], "no folder nowhere"),
            (["--group", "modp1536"], "--allow-weak"),
        ],
    )
    def test_a_mistake_makes_no_key(self, flags, words):
        assert_refused(keygen(*flags), words)
        assert "has no keys" in succeeded(mix("keys", "--party", "ann"))

    def test_nothing_is_overwritten(self):
        succeeded(keygen())
        before = contents(".")
        assert_refused(keygen(out="other.key"), "never overwritten")
        assert_refused(keygen(key="other"), "public.key exists")
        assert contents(".") == before

    def test_the_public_key_can_be_had_again(self):
        succeeded(keygen("--format", "raw", "--group", "p384", "--key-width", 2))
        listing = succeeded(step("keys", "--out", "again.raw"))
        assert "1-of-1 mix key in P-384, of key width 2" in listing
        assert Path("again.raw").read_bytes() == Path("public.key").read_bytes()


@pytest.mark.usefixtures("_ann")
def test_the_key_has_the_digest_that_the_verifier_shows():
    printed = succeeded(keygen())
    succeeded(shuffle(file=encrypt()))
    digest = hashlib.sha256(Path("record/nizkp/FullPublicKey.bt").read_bytes()).hexdigest()
    assert f"Key SHA-256: {digest}" in printed
    assert f"Key SHA-256: {digest}" in succeeded(step("keys"))


def test_the_share_of_a_sealed_party_is_sealed():
    Identity.generate("ann").save("ann", "127.0.0.1:1", "open sesame")
    Path("word").write_text("open sesame\n")
    assert_refused(keygen(), "is sealed")
    assert "sealed with the passphrase" in succeeded(keygen("--passphrase-file", "word"))
    with pytest.raises(UsageError, match="is sealed"):
        KeyShare.load("ann", "vote")
    succeeded(shuffle("--passphrase-file", "word", file=encrypt()))


@pytest.mark.usefixtures("_listed")
class TestShuffle:
    @pytest.mark.parametrize("format", ["raw", "native", "seqjson"])
    def test_it_reads_each_format(self, format):
        summary = succeeded(shuffle("--json", file=encrypt(MESSAGES, "in", "--format", format)))
        assert json.loads(summary)["type"] == verify("record").type == "shuffling"

    def test_a_mistake_leaves_the_key_unused(self):
        Path("cut.txt").write_text(Path("list.txt").read_text()[:-9])
        assert_refused(shuffle(key="veto"), "no key 'veto'; it has vote")
        assert_refused(shuffle(file="absent.txt"), "cannot read absent.txt")
        assert_refused(shuffle(file="cut.txt"), "cut.txt")
        assert_refused(shuffle(out="ann"), "not empty")
        assert_refused(shuffle("--without", 1), "which is this party")
        assert "unused" in succeeded(step("keys"))

    def test_a_second_list_is_refused(self):
        succeeded(shuffle())
        assert_refused(shuffle(file=encrypt(["one"], "two.txt"), out="two"), "another input list")
        assert not os.path.exists("two")
        succeeded(shuffle(out="again"))

    def test_a_precomputation_serves_once(self):
        succeeded(step("precompute", "--rows", 8, "--width", 2))
        assert "precomputed" in succeeded(step("keys"))
        assert "with precomputation" in succeeded(shuffle())
        succeeded(shuffle(out="again"))
        assert (verify("record").max_rows, verify("again").max_rows) == (8, None)
        succeeded(step("decrypt", "record"))
        assert_mixed("record")

    def test_a_precomputation_that_does_not_fit_is_passed_over(self):
        succeeded(step("precompute", "--rows", 5, "--width", 2))
        assert "without the precomputation: " in shuffle().stderr
        assert verify("record").max_rows is None


@pytest.mark.usefixtures("_shuffled")
class TestDecrypt:
    def test_it_completes_the_record_once(self):
        succeeded(step("decrypt", "record", "--format", "raw"))
        record = assert_mixed("record")
        assert record.type == "mixing"
        assert Path("record/plaintexts.raw").read_bytes() == record.plaintexts.to_bytes()
        before = contents("record")
        assert_refused(step("decrypt", "record"), "decrypted already")
        assert contents("record") == before
        assert "has shuffled, has decrypted" in succeeded(step("keys"))

    def test_it_can_leave_the_shuffling_record_as_it_is(self):
        before = contents("record")
        succeeded(step("decrypt", "record", "--out", "finished"))
        assert_mixed("finished")
        assert contents("record") == before

    def test_an_altered_record_is_not_decrypted(self):
        reply = Path("record/nizkp/proofs/PoSReply01.bt")
        data = reply.read_bytes()
        reply.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
        result = step("decrypt", "record")
        assert (result.exit_code, "shuffle of party 1" in result.stderr) == (1, True)
        assert "has decrypted" not in succeeded(step("keys"))

    def test_mistakes_decrypt_nothing(self):
        succeeded(keygen(key="other", out="other.key"))
        assert_refused(step("decrypt", "record", key="other"), "another key")
        assert_refused(step("decrypt", "list.txt", "--out", "bare"), "--purpose plain")
        assert_refused(step("decrypt", "absent"), "cannot read absent")
        assert_refused(step("decrypt", "record", "--format", "json"), "only modular groups")
        shutil.copy("messages.txt", "record/plaintexts.txt")
        assert_refused(step("decrypt", "record"), "plaintexts.txt exists")
        assert "has decrypted" not in succeeded(mix("keys", "--party", "ann"))

    def test_a_damaged_key_does_not_hide_the_others(self):
        succeeded(keygen(key="other", out="other.key"))
        Path("ann/mix-keys/other/share.toml").write_text("")
        result = mix("keys", "--party", "ann")
        assert (result.exit_code, "other/share.toml" in result.stderr) == (2, True)
        assert result.stdout.startswith("vote: party 1's share")


@pytest.mark.usefixtures("_ann")
def test_a_plain_key_decrypts_a_bare_list_with_a_row_that_holds_no_message():
    succeeded(keygen("--purpose", "plain"))
    key = formats.load_public_key("public.key")
    group, [column] = key.group, encode_messages(key, ["a", "b"]).columns
    rows = Plaintexts(group, (group.concatenate_elements([column, group.identity]),))
    assert decode_messages(rows) == [b"a", b"b", None]
    Path("list").write_bytes(key.encrypt(rows).to_bytes())
    assert_refused(step("decrypt", "list"), "give --out")
    assert "No message: 1 row" in succeeded(step("decrypt", "list", "--out", "record"))
    assert assert_mixed("record", ["a", "b", ""]).type == "decryption"


@pytest.mark.usefixtures("_ann")
@pytest.mark.parametrize("purpose", ["sum", "convert"])
def test_a_key_for_a_secret_count_does_not_mix(purpose):
    assert f"{purpose} key" in succeeded(keygen("--purpose", purpose))
    encrypt()
    for result in (
        shuffle(),
        step("decrypt", "list.txt", "--out", "record"),
        step("precompute", "--rows", 3),
    ):
        assert (result.exit_code, f"a {purpose} key cannot shuffle" in result.stderr) == (2, True)


@pytest.mark.usefixtures("_listed")
def test_a_key_that_an_election_has_reserved_does_not_mix():
    KeyShare.load("ann", "vote").reserve(b"\xab" * 32)
    result = shuffle()
    assert (result.exit_code, "serves only its count" in result.stderr) == (2, True)
    assert f"State:       reserved\n  Election:    {'ab' * 32}\n" in succeeded(step("keys"))
