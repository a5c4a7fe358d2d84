"""Version 1 of the record: stored samples, a reader made from its page alone, and Verificatum."""

import base64
import hashlib
import json
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from selftrust.apps.election.verifier import verify_election
from tests.apps.election.record_rig import KINDS, Poll
from tests.protocols.mixnet.test_verificatum import remarks

SAMPLES = Path(__file__).with_name("records-v1.zip")
"""A `Poll` of each kind, counted without trustee 2. These must verify for ever."""


@pytest.fixture(params=KINDS)
def sample(request, tmp_path):
    with zipfile.ZipFile(SAMPLES) as archive:
        archive.extractall(tmp_path, [n for n in archive.namelist() if n.startswith(request.param)])
    return tmp_path / request.param


def test_a_stored_record_verifies(sample):
    found = verify_election(sample)
    assert (found.result.ballots, found.result.rejected, found.signers) == (5, 2, (1, 3))
    assert found.result.counts[-1].winners == (1,)


def test_the_fingerprint_and_the_signatures_are_as_specified(sample):
    def h(label, *parts):
        parts = (b"selftrust-clients/1 " + label, *parts)
        return hashlib.sha256(b"".join(len(part).to_bytes(8) + part for part in parts)).digest()

    def name(text):
        return len(text.encode()).to_bytes(2) + text.encode()

    terms = tomllib.loads((sample / "election.toml").read_text())
    _, _, trustees, voters = map(terms.pop, ("format", "version", "trustee", "voters"))
    keys = [serialization.load_der_public_key(base64.b64decode(t["public_key"])) for t in trustees]
    point = serialization.Encoding.X962, serialization.PublicFormat.CompressedPoint
    cards = zip((trustee["name"] for trustee in trustees), keys, strict=True)
    digest = h(
        b"election/1",
        json.dumps(terms, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode(),
        b"".join(name(trustee) + key.public_bytes(*point) for trustee, key in cards),
        h(b"roll", b"".join(name(voter) + base64.b64decode(key) for voter, key in voters.items())),
    )
    signed = json.loads((sample / "signatures.json").read_text())
    assert signed["election"] == digest.hex()

    shared, listing = digest + bytes([2, 1, 3]) + bytes.fromhex(signed["box"]), b""
    for path in sorted(signed["files"]):
        data = (sample / path).read_bytes()
        if not path.startswith("mix/nizkp"):
            data = data.removeprefix(b"\xef\xbb\xbf").rstrip(b"\n") + b"\n"
        listing += name(path) + hashlib.sha256(data).digest()
    for entry in signed["signatures"]:
        for kind, rest in (("box", shared), ("result", shared + listing)):
            raw = base64.b64decode(entry[kind])
            signature = utils.encode_dss_signature(*map(int.from_bytes, (raw[:32], raw[32:])))
            message = f"selftrust-election-{kind}/1\n".encode() + rest
            keys[entry["trustee"] - 1].verify(signature, message, ec.ECDSA(hashes.SHA256()))


@pytest.mark.services
@pytest.mark.skipif(shutil.which("vmnv") is None, reason="vmnv is not on the PATH")
@pytest.mark.parametrize(("kind", "type"), [("mixed", "mixing"), ("sums", "decryption")])
def test_verificatum_accepts_the_mix(kind, type, tmp_path):
    Poll(kind).count(without=(2,)).save(tmp_path)
    assert remarks(tmp_path / "mix", type) == []
