"""What fuzzing has found. Each input once ended in an untyped error."""

import json
import sqlite3
import tomllib
from contextlib import closing

import pytest
import tomli_w

from selftrust.apps.election.announcement import Announcement
from selftrust.bench.environments import BuildFailed
from selftrust.bench.environments.requirements import parse_pyproject, read_requirements
from selftrust.bench.hosts.agent import wire
from selftrust.bench.hosts.station import Station
from selftrust.errors import InputError
from selftrust.net import sealing
from selftrust.protocols import mixnet
from selftrust.protocols.store.records import Records
from tests.fuzz.catalogue import TARGETS
from tests.fuzz.oracle import capped_memory
from tests.fuzz.rig import copy_of
from tests.fuzz.targets.elections import club
from tests.fuzz.targets.mixnet import with_checksum


def nested(depth):
    return b"[" * depth + b"]" * depth


@pytest.mark.parametrize("line", [b"2", b"{}", b'{"kind": ["a"]}', nested(5000)], ids=len)
def test_an_agents_line_that_is_json_but_no_message(line, tmp_path):
    (tmp_path / "pipe").write_bytes(b"selftrust-agent %b\n" % line)
    with (tmp_path / "pipe").open() as pipe, pytest.raises(ValueError, match="no message"):
        next(wire.receive(pipe.fileno(), 60))


def test_an_agent_that_speaks_out_of_turn_is_ended():
    link = Station.local().dial()
    with pytest.raises(ConnectionError, match="something else on it writes"):
        link.answer("done")
    assert link.status is not None


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"a = " + nested(5000), "not valid TOML"),
        (b"a = " + b"9" * 5000, "not valid TOML"),
        (b"project = 1", "project must be a table"),
        (b"tool = []", "tool must be a table"),
        (b"project.dependencies = [1]", "a list of texts"),
        (b"project.dependencies = 'numpy'", "a list of texts"),
        (b"project.name = 1", "name must be a text"),
    ],
    ids=len,
)
def test_a_pyproject_of_the_wrong_form(data, words):
    with pytest.raises(BuildFailed, match=words):
        parse_pyproject(data)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"-r a\0.txt", "are not text"),
        (b"-r \x1b[2J", r"\\x1b\[2J"),
        (b"-r loop", "loop: Too many"),
    ],
)
def test_requirements_that_include_what_cannot_be(data, words, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "requirements.txt").write_bytes(data)
    with pytest.raises(BuildFailed, match=words):
        list(read_requirements(tmp_path / "requirements.txt"))


@pytest.mark.parametrize(
    ("file", "key", "value"),
    [
        ("share", "party", "é"),
        ("share", "holders", [[1]]),
        ("state", "spent", 3),
        ("state", "input", ["a"]),
        ("precomputation", "width", 1.0),
        ("precomputation", "max_rows", 0),
        ("precomputation", "parties", 2),
        ("precomputation", "parties", [1, "a"]),
        ("precomputation", "identifier", "no hex"),
    ],
)
def test_a_keys_document_of_the_wrong_form_with_the_right_checksum(file, key, value, tmp_path):
    home = copy_of("protocols/mixnet/stored/1", tmp_path)
    path = home / f"mix-keys/vote/{file}.toml"
    edited = tomllib.loads(path.read_text()) | {key: value}
    path.write_bytes(with_checksum(tomli_w.dumps(edited).encode()))
    with pytest.raises(InputError, match=f"{file}.toml: .* {key} has the wrong form"):
        mixnet.Precomputation.load(mixnet.KeyShare.load(home, "vote"))


def test_an_announcement_that_is_too_deep_to_copy():
    election = club()
    table = json.loads(Announcement(election.fingerprint, [1, 2], {"a": "@"}, "").to_bytes())
    with pytest.raises(InputError, match="not a result"):
        Announcement.from_bytes(election, json.dumps(table).encode().replace(b'"@"', nested(600)))


def test_a_sealed_secret_whose_cost_is_more_than_the_memory(monkeypatch):
    monkeypatch.setattr(sealing, "_COST", 4)
    sealed = bytearray(sealing.seal(b"secret", "open", "test"))
    sealed[17] ^= 16
    with capped_memory(), pytest.raises(InputError, match=r"1,024 MiB .* may be damaged"):
        sealing.unseal(bytes(sealed), "open", "test")


@pytest.mark.parametrize("version", ["0", "01", "١", "9" * 5000], ids=len)
def test_a_databases_version_that_is_digits_but_no_version(version, tmp_path):
    folder = copy_of("protocols/store/stored/1/1", tmp_path)
    with closing(sqlite3.connect(folder / "material.sqlite")) as connection, connection:
        connection.execute("UPDATE selftrust_store_version SET version_num = ?", [version])
    with pytest.raises(InputError, match="is damaged: it has no version"):
        Records(folder, print)


@pytest.mark.parametrize("damage", [b"\x80ABLE", b"\x1bABLE"])
def test_a_databases_schema_that_its_driver_quotes(damage, tmp_path):
    path = copy_of("protocols/store/stored/1/1", tmp_path) / "material.sqlite"
    path.write_bytes(path.read_bytes().replace(b"TABLE lots", damage + b" lots"))
    with pytest.raises(InputError, match="is damaged: malformed") as caught:
        Records(path.parent, print)
    assert str(caught.value).isprintable()


@pytest.mark.services
@pytest.mark.parametrize(("title", "words"), [("C{} Rank 1", "names no candidate"), ("No", "None")])
def test_a_wide_ballot_file_is_read_within_the_oracles_time(title, words, tmp_path):
    """Each column was compared with every other."""
    numbers = range(9_500)
    header, row = ",".join(map(title.format, numbers)), ",1" * len(numbers)
    text = f"\0Vote,{header}\nAnn{row}\nBob{row}"
    error = TARGETS["csv_ballots"].prepare(tmp_path).judge(text.encode())
    assert words in str(error)
