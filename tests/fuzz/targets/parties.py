"""A party's own files and words: addresses, cards, rosters, keys, sealed secrets and programs."""

import io
from datetime import UTC, datetime
from unittest.mock import patch

from selftrust.apps.demo import parse_bids
from selftrust.apps.deployment.words import parse_addresses, parse_deadline, parse_time, time_text
from selftrust.apps.election.ballots import read_code, tracking_code
from selftrust.apps.election.verifier.verified import read_fingerprint
from selftrust.cli.deployment import read_input
from selftrust.cluster.access import Endpoint
from selftrust.errors import InputError, UsageError
from selftrust.launch.source import decode_source
from selftrust.net import Address, Card, Identity, Roster, load_identity, sealing
from selftrust.protocols.clients.keys import ClientKey
from tests.fuzz.oracle import target
from tests.fuzz.rig import ANN, ROSTER, TESTS, as_text, in_file, protected, stable

SAMPLES = TESTS / "net/samples"


def toml_of(value):
    return value.to_toml().encode()


def cheap_scrypt():
    """A real one takes a third of a second, or at the highest cost eight times that."""
    scrypt = sealing.scrypt

    def cheap(password, salt, size, N, r, p):
        assert r * N <= 8 << 20, "scrypt would take over 1 GiB"
        return scrypt(password, salt, size, 2, r, p)

    return patch.object(sealing, "scrypt", cheap)


@target(runs=400)
def addresses(folder):
    for seed in ("Ann.example.org.:9001", "[fe80::2%eth0]:1", "10.0.0.1:65535", "straße.test:80"):
        yield stable(
            seed.encode(), lambda data: Address.parse(as_text(data)), lambda a: str(a).encode()
        )


@target((InputError, UsageError), runs=400)
def typed_words(folder):
    now = datetime(2030, 1, 1, tzinfo=UTC)
    for seed, parse in [
        ("2030-01-31T12:00+01:00", lambda text: time_text(parse_time(text, now, "--at"))),
        ("90m", lambda text: time_text(parse_time(text, now, "--at"))),
        ("8001,ann.test:8002", lambda text: parse_addresses([text], ROSTER)),
        ("tls://[::1]:8786", lambda text: Endpoint.parse(text).is_loopback),
        ("5,9,7", parse_bids),
        (tracking_code(b""), read_code),
        ("ab" * 32, read_fingerprint),
        ("2h", lambda text: parse_deadline(text, now)),
    ]:
        yield seed.encode(), lambda data, parse=parse: parse(as_text(data))


@target()
def standard_input(folder):
    def parse(data):
        with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(data))):
            assert len(read_input(100, "a bid")) <= 100

    return [("Zoë, 5\r\n".encode(encoding), parse) for encoding in ("utf-8", "utf-16")]


@target()
def cards(folder):
    seed = (SAMPLES / "zoe/card.toml").read_bytes()
    yield stable(seed, in_file(folder / "card.toml", Card.load), toml_of)


@target()
def rosters(folder):
    seed = (SAMPLES / "roster.toml").read_bytes()
    yield stable(seed, in_file(folder / "roster.toml", Roster.load), toml_of)


@target((InputError, UsageError))
def keys(folder):
    def load(path):
        with cheap_scrypt():
            return ClientKey.load(path, "open")

    def sealed(data):
        assert in_file(folder / "ann.toml", load)(data).public == ANN.public

    identity = in_file(folder / "key.toml", lambda _: load_identity(folder))
    yield stable((SAMPLES / "ann/key.toml").read_bytes(), identity, Identity.to_bytes)
    with cheap_scrypt():
        ANN.save(folder / "ann.toml", "open")
    yield (folder / "ann.toml").read_bytes(), sealed


@target()
def sealed_secrets(folder):
    def unseal(data):
        with cheap_scrypt():
            sealing.unseal(data, "open", "fuzz")

    with cheap_scrypt():
        seed = sealing.seal(b"secret", "open", "fuzz")
    yield protected(seed, unseal)
    yield "pässphrase\n".encode(), in_file(folder / "passphrase", sealing.read_passphrase)


@target()
def programs(folder):
    seed = b"# coding: latin-1\r\nasync def main(rt):\r\n    print(f'{rt.id} \xe9', 10)\r\n"
    yield seed, lambda data: decode_source(data, "program.py")
