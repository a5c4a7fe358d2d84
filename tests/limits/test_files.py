"""Files past each limit are refused under the caps, and files at it are read."""

import os
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from selftrust import memory
from selftrust.apps import read_ballots, read_bids, read_table
from selftrust.apps.deployment.keeping import kept
from selftrust.apps.election import Contest, Election
from selftrust.apps.election.definition_text import load_contests
from selftrust.apps.mix.message_file import scan_messages
from selftrust.apps.outsource import upload_file
from selftrust.apps.outsource.queries.weights import read_weights
from selftrust.bench.campaign import read_campaign
from selftrust.clients import ClientKey, Roll
from selftrust.errors import InputError
from selftrust.groups import get_group
from selftrust.launch.source import read_source
from selftrust.net import Address, Identity, Roster, sealing
from selftrust.protocols import mixnet
from tests.limits.rows import MiB, capped, cases, past, refused, services, sparse


def read_list(path):
    group = get_group("P-256")
    return mixnet.load_ciphertexts(path, mixnet.PublicKey(group, group.g ** group.scalars([5])))


READERS = {
    "table": read_table,
    "bids": read_bids,
    "ballots": read_ballots,
    "weights": read_weights,
    "messages": scan_messages,
    "list": read_list,
    "public key": mixnet.load_public_key,
    "upload": upload_file.UploadFile,
    "roster": Roster.load,
    "client key": ClientKey.load,
    "roll": Roll.load,
    "definition": Election.load,
    "contests": load_contests,
    "campaign": lambda path: read_campaign(str(path)),
    "program": read_source,
    "kept": kept,
}
HUGE = "far too large|too large to be|blank from byte|NUL|more than [0-9,]+ bytes|this is not a"


def read(reader, path):
    return READERS[reader](Path(path))


def read_parts(reader, name, *parts):
    """The file is made of `parts`. Each is text, or text and how often it comes."""
    with open(name, "w") as file:
        file.writelines(part if isinstance(part, str) else part[0] * part[1] for part in parts)
    try:
        return read(reader, name)
    finally:
        os.remove(name)


@past("Zero bytes")
@capped(room=64 * MiB)
@pytest.mark.parametrize("reader", [name for name in READERS if name != "kept"])
def test_zeros_without_end(reader):
    with refused(InputError, HUGE):
        read(reader, "/dev/zero")


@capped(room=64 * MiB)
@pytest.mark.parametrize("reader", READERS)
def test_a_sparse_terabyte(reader):
    with refused(InputError, HUGE):
        read(reader, sparse("file", 1 << 40, b"name,bid\n"))


@past("Zero bytes")
@pytest.mark.parametrize("reader", ["table", "ballots", "weights", "list", "roll"])
def test_a_sparse_file_that_would_fit_is_not_read(reader):
    with refused(InputError, "blank from byte 9 on"):
        read(reader, sparse("f", 50 * MiB, b"name,bid\n"))


@past("A table, a file of bids")
@pytest.mark.parametrize("reader", ["table", "bids", "ballots", "weights"])
def test_a_file_of_over_a_quarter_of_the_memory(reader):
    with refused(InputError, "a quarter of the memory"):
        read(reader, sparse("f", memory.usable_memory() // 4 + 1, b"name,bid\n"))


@past("A table, a file of bids")
@pytest.mark.parametrize(
    "reader", ["table", *(pytest.param(r, marks=services) for r in ("messages", "list", "upload"))]
)
def test_a_pipe_without_end(reader):
    output, source = os.pipe()

    def feed():
        with suppress(BrokenPipeError):
            while True:
                os.write(source, b"1\n" * 10_000)

    threading.Thread(target=feed, daemon=True).start()
    with refused(InputError, "a quarter of the memory"):
        read(reader, f"/dev/fd/{output}")


@past("A server's journal")
def test_a_kept_file_of_over_half_of_the_memory():
    with refused(InputError, "half of the memory"):
        kept(sparse("receipt", memory.usable_memory() // 2 + 1))


@capped
def test_a_device_in_the_place_of_a_kept_file_is_not_read():
    assert memory.read_whole(Path("/dev/zero")) == b""


def test_a_containers_limit_counts(monkeypatch):
    Path("none").write_text("max\n")
    Path("some").write_text("12345678\n")
    monkeypatch.setattr(memory, "_CONTAINER_CAPS", ("absent", "none", "some"))
    assert memory._installed.__wrapped__() == 12345678


DOCUMENTS = {
    "roster": ("A key, card", MiB),
    "client key": ("A key, card", MiB),
    "campaign": ("A key, card", MiB),
    "roll": ("A roll, a definition", 256 * MiB),
    "definition": ("A roll, a definition", 256 * MiB),
    "contests": ("A file of contests", 32 * MiB),
}


@cases(DOCUMENTS)
@capped(room=16 * MiB)
def test_a_document_is_refused_for_its_size_unread(name):
    most = DOCUMENTS[name][1]
    with refused(InputError, f"far too large, at over {most:,} bytes"):
        read(name, sparse("f.toml", most + 1, b"# A remark\n"))


@capped(room=16 * MiB)
def test_a_short_document_takes_little_memory():
    key = ClientKey.generate("ann")
    assert Roll.load(key.save("ann")) == {"ann": key.public}


NAMES = '0\n"A"\n"B"\n"Title"\n'
BLT = ("ballots", "f.blt")
SOI = ("ballots", "f.soi")
BIDS = ("bids", "f")
CAMPAIGN = ("campaign", "f.toml")
WIDE = ",".join(f"Rank {k}" for k in range(1, 9000)) + "\n"
MUL = '[[benchmark]]\nname = "mul"\n'
AXIS = list(range(1, 1001))
GRID = f'[[benchmark]]\nfunction = "b.py:f"\nparams = {{ a = {AXIS}, b = {AXIS}, c = {AXIS} }}'
HOST = 'hosts = [{{ ssh = "n1", slots = {} }}]\n' + MUL
UPLOAD = ("upload", "f", f"{upload_file.FORMAT.name} 1\n")
HEADER = "bidder,bid\nann,"

LINE = ("A line of a table", "more than 16,777,216 characters")
NO_HEADER = ("The header's place", "no column .* nor in the first 200 rows")
CELL = ("A cell", "far too long")
MISSING = ("Cells that short", "more than 250,000,000 cells")
VOTERS = ("Ballots in a file", "at most 1,000,000")
DIGITS = ("A weight, count", "far too large")
CANDIDATES = ("Candidates", "1 to 1,000")
DEEP, LONG = ("TOML", "too deeply"), ("TOML", "too long")
TREE = ("A byte tree in JSON", "too deeply", "list", "f")
PAST = {
    "line of a table": (*LINE, "table", "f", "a,b\n", (",", 2**24 + 1)),
    "line of ballots": (*LINE, *BLT, "2 1\n", ("1 ", 2**23 + 1), "\n"),
    "line of messages": (*LINE, "messages", "f", ("a", 2**24 + 1), "\n"),
    "header in row 201": (*NO_HEADER, *BIDS, ("a,remark\n", 200), HEADER, "1"),
    "cell": (*CELL, "table", "f", "a,b\n1,2\n1,", ("b", 131_073)),
    "a million digits": (*CELL, *BIDS, HEADER, ("1", 10**6)),
    "missing cells": (*MISSING, "table", "f", WIDE, ("1\n", 30_000)),
    "missing ranks": (*MISSING, "ballots", "f.csv", WIDE, ("A\n", 30_000)),
    "long number": ("A number", "at most 200 characters", *BIDS, HEADER, ("1", 201)),
    "weight": (*VOTERS, *BLT, "2 1\n1000001 1 0\n", NAMES),
    "voters": (*VOTERS, *SOI, f"# NUMBER VOTERS: {2**32}\n"),
    "vast weight": (*DIGITS, *BLT, f"2 1\n{10**18} 1 0\n", NAMES),
    "a weight's million digits": (*DIGITS, *BLT, "2 1\n", ("1", 10**6), " 0\n0"),
    "candidates": (*CANDIDATES, *BLT, "1001 1\n0\n"),
    "alternatives": (*CANDIDATES, *SOI, f"# NUMBER ALTERNATIVES: {2**32}\n"),
    "lines": ("Lines in a ballot", "at most 4,000,000", *BLT, ("#\n", 4_000_001)),
    "program": ("A program", "16 MiB", "program", "f", ("#", 16 * MiB + 1)),
    "key": ("A public key's file", "16,777,216 bytes", "public key", "f", ("0", 16 * MiB + 1)),
    "deep arrays": (*DEEP, "roster", "f", "a = ", ("[", 400_000), ("]", 400_000)),
    "65 levels": (*DEEP, "roster", "f", "a = ", ("[", 65), ("]", 65)),
    "deep key": (*DEEP, "roll", "f", ("a.", 400_000), "a = 1"),
    "long integer": (*LONG, "roster", "f", "a = ", ("1", 10**6)),
    "long hex": (*LONG, "definition", "f", "a = 0x", ("f", 10**6)),
    "deep JSON": (*TREE, ("[", 10**6), ("]", 10**6)),
    "9 levels": (*TREE, ("[", 10), ("]", 10)),
    "deep header": ("TOML", "damaged", *UPLOAD, ("[", 10**6), "\n"),
    "long header": ("The header of an upload", "cut short", *UPLOAD, (" ", 8 * MiB), "{}\n"),
    "grid": ("A campaign", "the most are 20,000", *CAMPAIGN, GRID),
    "runs": ("A campaign", "1,000,000", *CAMPAIGN, MUL, "repeats = 1000000\nwarmup = 1"),
    "time limit": ("`time_limit`", "up to 2000000", *CAMPAIGN, MUL, "time_limit = 2000001"),
    "slots": ("A host's `slots`", "1 to 1,?024", *CAMPAIGN, HOST.format(1025)),
}


@cases(PAST)
def test_past_a_limit(name):
    Path("b.py").write_text("async def f(rt, timer, a, b, c): ...\n")
    _, words, *given = PAST[name]
    with refused(InputError, words):
        read_parts(*given)


AT = {
    "line of messages": ("messages", "f", ("a", 2**24), "\n"),
    "header in row 200": (*BIDS, ("a,remark\n", 199), HEADER, "1"),
    "cell": ("table", "f", "a,b\n1,2\n1,", ("b", 131_072)),
    "long number": (*BIDS, HEADER, ("1", 200)),
    "weight": (*BLT, "2 1\n1000000 1 0\n", NAMES),
    "candidates": (*SOI, "# NUMBER ALTERNATIVES: 1000\n1: 1000\n"),
    "runs": (*CAMPAIGN, MUL, "repeats = 1000000"),
    "time limit": (*CAMPAIGN, MUL, "time_limit = 2000000"),
    "slots": (*CAMPAIGN, HOST.format(1024)),
    "a campaign's size": (*CAMPAIGN, MUL, ("#", MiB - len(MUL))),
}
MILLIONS = {
    "rows": ("table", "f", "name,amount\n", ("ann,12.50\n", 10**6)),
    "messages": ("messages", "f", ("a message\n", 10**6)),
    "lines": (*BLT, "2 1\n1 1 0\n", NAMES, ("\n", 4_000_000 - 6)),
    "ballots": ("ballots", "f.csv", "Rank 1,Rank 2\n", ("Ann,Bo\nBo,\n", 500_000)),
}


@services
@capped
@pytest.mark.parametrize("name", AT)
def test_at_a_limit(name):
    assert read_parts(*AT[name])


@services
@capped(room=1024 * MiB, seconds=120)
@pytest.mark.parametrize("name", MILLIONS)
def test_millions_are_read(name):
    assert read_parts(*MILLIONS[name])


@past("The header's place")
@capped(seconds=3)
def test_a_header_below_long_rows():
    with refused(InputError, "no column .* and 1,048,576 characters"):
        read_parts(*BIDS, *(f"a{k},{'b' * 2**16}\n" for k in range(16)), HEADER, "1")


@past("Rows, or a record")
def test_a_byte_tree_that_claims_billions_of_rows():
    Path("list").write_bytes(b"\0\0\0\0\2" + b"\0\xff\xff\xff\xff" * 3)
    with refused(InputError, "^list: "):
        read_list("list")


@past("The name of a party")
def test_a_name():
    contest, candidate = (
        (lambda n: Contest(n, ("A",), "irv")),
        (lambda n: Contest("A", (n,), "irv")),
    )
    for make in (Identity.generate, ClientKey.generate, contest, candidate):
        assert make("é" * 100)
        for length in (101, 10**6):
            with refused(InputError, "1 to 100 characters"):
                make("é" * length)
    file = read_parts(*BLT, '2 1\n1 1 0\n0\n"', ("a", 10**5), '"\n"B"\n"Title"\n')
    assert len(file.contests[0].candidates[0]) == 100
    assert "is cut to 100 characters" in file.notes[0]


@past("A host's name")
def test_a_hosts_name():
    longest = "a." * 126 + "a"
    assert Address.parse(f"{longest}:1").host == longest
    for host in (f"a{longest}", "a." * 10**6 + "a", "é" * 10**6):
        with refused(InputError, "at most 253 characters"):
            Address.parse(f"{host}:1")


@past("The scrypt cost")
@pytest.mark.parametrize(
    ("cost", "words"), [(20, "no room for the 1,024 MiB"), (21, "is damaged"), (255, "is damaged")]
)
def test_the_cost_of_a_sealed_secret(cost, words):
    with refused(InputError, words):
        sealing.unseal(b"selftrust-sealed\1" + bytes([cost]) + bytes(60), "a phrase", "a purpose")
