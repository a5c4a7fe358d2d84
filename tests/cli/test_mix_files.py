"""`selftrust mix encrypt` and `selftrust mix convert`."""

from pathlib import Path

import pytest

from selftrust.protocols.mixnet import decode_messages, dump_public_key, load_ciphertexts
from tests.net.commands import assert_refused, invoke
from tests.protocols.mixnet.secret_key import SecretKey
from tests.shared import shared_path


@pytest.fixture(autouse=True)
def _with_messages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.txt").write_text("Ann\n\n" + "x" * 29)


def new_key(*arguments):
    key = SecretKey(*arguments)
    Path("key").write_bytes(dump_public_key(key.public))
    return key


def encrypt(*extra, out="out"):
    return invoke("mix", "encrypt", "m.txt", "--public-key", "key", "--out", out, *extra)


@pytest.mark.parametrize(
    ("group", "out", "extra", "summary"),
    [
        ("P-256", "out", [], "width 2 in P-256, as native"),
        ("P-256", "out.bt", ["--width", 3], "width 3 in P-256, as raw"),
        ("P-256", "out.json", [], "width 2 in P-256, as seqjson"),
        ("P-384", "out.json", ["--format", "raw"], "width 1 in P-384, as raw"),
        ("modp2048", "out.json", [], "width 1 in modp2048, as json"),
    ],
)
def test_the_messages_come_back(group, out, extra, summary):
    key = new_key(group)
    assert encrypt(*extra, out=out).stdout == f"{out}: 3 messages of {summary}\n"
    plaintexts = key.decrypt(load_ciphertexts(out, key.public))
    assert decode_messages(plaintexts) == [b"Ann", b"", b"x" * 29]


def test_senders_files_are_joined_by_cat():
    key = new_key()
    encrypt(out="a")
    encrypt(out="b")
    Path("all").write_bytes(Path("a").read_bytes() + Path("b").read_bytes())
    assert decode_messages(key.decrypt(load_ciphertexts("all", key.public)))[::3] == [b"Ann"] * 2


def test_a_refusal_writes_nothing():
    new_key()
    assert_refused(encrypt("--width", 1), "m.txt: line 3 has 29 bytes")
    assert_refused(encrypt("--format", "json"), "seqjson is the JSON format for all groups")
    assert_refused(encrypt(out="m.txt"), "m.txt exists already")
    assert_refused(encrypt(out="absent/out"), "there is no folder absent")
    assert sorted(path.name for path in Path().iterdir()) == ["key", "m.txt"]
    assert Path("m.txt").read_text().startswith("Ann\n")


def test_blank_last_lines_draw_a_warning():
    new_key()
    assert encrypt(out="a").stderr == ""
    Path("m.txt").write_text("Ann\n \n\n")
    result = encrypt()
    assert result.stdout.startswith("out: 3 messages")
    assert result.stderr == "Warning: m.txt: the last 2 lines are blank, and count as messages\n"


def test_a_weak_key_needs_consent():
    new_key("modp1536")
    assert_refused(encrypt(), "1,536 bits, below 2,048. Give --allow-weak")
    assert encrypt("--allow-weak").exit_code == 0


@pytest.mark.parametrize(
    ("kind", "source", "target"),
    [
        ("key", ".", "publicKey.seqjson"),
        ("key", "publicKey.native", "publicKey.raw"),
        ("ciphertexts", "nizkp/Ciphertexts.bt", "ciphertexts.native"),
        ("plaintexts", "nizkp/Plaintexts.bt", "plaintexts.native"),
        ("plaintexts", "plaintexts.seqjson", "plaintexts.raw"),
    ],
)
def test_convert_writes_what_vmnc_does(kind, source, target):
    record = shared_path("verificatum/p256-mix")
    key = [] if kind == "key" else ["--public-key", record]
    assert invoke("mix", "convert", kind, record / source, *key, "--out", target).exit_code == 0
    assert Path(target).read_bytes() == (record / target).read_bytes()


def test_convert_takes_a_key_for_lists_only():
    assert_refused(invoke("mix", "convert", "plaintexts", "x", "--out", "y"), "give their key")
    result = invoke("mix", "convert", "key", "x", "--public-key", "x", "--out", "y")
    assert_refused(result, "FILE is the key")
