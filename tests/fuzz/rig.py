"""What targets share: stored samples, keys that never change, and parsers that want a file."""

import hashlib
import shutil
import zipfile
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec

from selftrust.apps.election import Contest
from selftrust.clients import ClientKey
from selftrust.net import Identity, Roster
from selftrust.protocols.clients import wire

TESTS = Path(__file__).parents[1]
EXAMPLES = TESTS.parent / "examples"
RECORDS = TESTS / "apps/election/records-v1.zip"


def fixed_key(kind, name):
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:30])
    return kind(name, ec.derive_private_key(number, ec.SECP256R1()))


SERVERS = {n: fixed_key(Identity, f"server-{n}") for n in (1, 2)}
ROSTER = Roster(key.card(f"127.0.0.1:{n}") for n, key in SERVERS.items())
ANN, BO = (fixed_key(ClientKey, name) for name in ("ann", "bo"))
ROLL = {key.name: key.public for key in (ANN, BO)}
CONTESTS = [Contest("Chair", ("Ann", "Bo Li", "3"), "irv")]
CONTESTS += [Contest("Tea", ("Yes", "No"), "approval", max_marks=1)]


def copy_of(sample, folder):
    return shutil.copytree(TESTS / sample, folder / "copy")


def stored_election(folder, kind):
    with zipfile.ZipFile(RECORDS) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if name.startswith(kind)])
    return folder / kind


def ignore(*_, **__):
    pass


def as_text(data):
    """As Python reads a command line."""
    return data.decode(errors="surrogateescape")


def in_file(path, load):
    """A parser of bytes, from one that takes a path."""

    def parse(data):
        path.write_bytes(data)
        return load(path)

    return parse


def replacing(path, check):
    """The case of one file among others. `check` is given its new bytes and its old."""
    seed = path.read_bytes()

    def parse(data):
        path.write_bytes(data)
        try:
            check(data, seed)
        finally:
            path.write_bytes(seed)

    return seed, parse


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def canonical(seed, decode, encode):
    """The case of a format that has one encoding for each value."""

    def parse(data):
        assert encode(decode(data)) == data, "it accepts a second encoding"

    return seed, parse


def stable(seed, decode, encode):
    """The case of a format with many spellings. What is accepted can be written and read again."""

    def parse(data):
        written = encode(decode(data))
        try:
            again = encode(decode(written))
        except Exception as error:
            raise AssertionError(f"it cannot read what it wrote: {error!r}") from error
        assert again == written, "it reads another value than it wrote"

    return seed, parse


def protected(seed, check):
    """The case of what is signed or proved."""

    def parse(data):
        check(data)
        assert data == seed, "it accepts a changed object"

    return seed, parse


def signed(body, *keys):
    return body + b"".join(wire.sign(key.private_key, body) for key in keys)
