"""The formats are what the manual says, and files of version 1 stay readable."""

import hashlib
import io
import shutil
from functools import reduce
from operator import add
from pathlib import Path

import pytest
from Crypto.Cipher import ChaCha20_Poly1305
from Crypto.PublicKey import ECC

from selftrust.clients import (
    ClientKey,
    Desk,
    Event,
    check_certificate,
    check_receipt,
    read_replies,
)
from selftrust.net import Identity
from tests.protocols.clients.rig import Scene

STORED = Path(__file__).parent / "stored" / "1"
ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


def h(label, *parts):
    parts = (b"selftrust-clients/1 " + label, *parts)
    return hashlib.sha256(b"".join(len(part).to_bytes(8) + part for part in parts)).digest()


def numbers(data, size=32):
    return [int.from_bytes(data[k : k + size], "little") for k in range(0, len(data), size)]


def weights(seed, count):
    return numbers(hashlib.shake_256(b"weights" + seed).digest(16 * count), 16)


def points(data):
    encoded = [data[k : k + 33] for k in range(0, len(data), 33)]
    return [ECC.import_key(point, curve_name="P-256").pointQ for point in encoded]


def encode(point):
    return bytes([2 + int(point.y) % 2]) + int(point.x).to_bytes(32)


def combination(bases, exponents):
    return reduce(add, [b * (e % ORDER) for b, e in zip(bases, exponents, strict=True)])


def test_a_submission_read_by_the_manual_with_another_librarys_curve():
    n, m = 2, 3
    scene = Scene(n, bits=m, signed=True, group="P-256")
    event, scheme = scene.event, scene.event.scheme
    generators = points(
        b"".join(x.to_bytes() for x in (scheme.group.generator, scheme.h1, scheme.h2))
    )
    header = b"selftrust-submission/1\n" + event.digest + b"\0\3ann" + scene.keys["ann"].public
    read = io.BytesIO(scene.seal("ann", -2)).read
    assert read(len(header)) == header
    sizes = [33 * n * m, 33 * (m + 2), 32 * 3, 32 * 3 * m, 32 * 2, 33 * n, *[96 * m + 16] * n]
    commitments, first, z0, z1, z2, r, *ciphertexts = parts = [read(size) for size in sizes]
    t, z = read(33), read(32)
    assert len(read()) == 64

    s = h(b"bits", header, commitments)
    seed = h(b"challenge", s, first)
    e = int.from_bytes(hashlib.shake_256(b"scalars" + seed).digest(64), "little")
    c, (t0, *t1, t2), z1 = points(commitments), points(first), numbers(z1)
    b = [reduce(add, c[k::m]) for k in range(m)]
    assert t0 + combination(c, weights(seed, n * m)) == combination(generators, numbers(z0))
    for k in range(m):
        assert combination([b[k], t1[k]], [e, 1]) == combination(generators, z1[k::m])
    exponents = [y * (e - f) for y, f in zip(weights(s, m), z1[:m], strict=True)]
    assert t2 + combination(b, exponents) == combination(generators[1:], numbers(z2))
    d = weights(h(b"exponents", header, b"".join(parts), t), n)
    assert generators[0] * numbers(z)[0] == points(t)[0] + combination(points(r), d)

    shares = []
    for j, (point, data) in enumerate(zip(points(r), ciphertexts, strict=True), 1):
        y = scene.seats[j].identity.private_key.private_numbers().private_value
        key = h(b"share", header + bytes([j]), *map(encode, [point, generators[0] * y, point * y]))
        cipher = ChaCha20_Poly1305.new(key=key, nonce=bytes(12))
        opening = numbers(cipher.decrypt_and_verify(data[:-16], data[-16:]))
        assert [combination(generators, opening[k::m]) for k in range(m)] == c[(j - 1) * m : j * m]
        shares.append(opening[:m])
    assert [sum(column) % ORDER for column in zip(*shares, strict=True)] == [0, 1, 1]


def test_files_of_version_1(tmp_path):
    def stored(name):
        return (STORED / name).read_bytes()

    event, data = Event.from_bytes(stored("event.toml")), stored("submission")
    identity = Identity.from_bytes(stored("server-key.toml"))
    assert check_receipt(event, data, stored("receipt")) == 1
    assert check_receipt(event, data, Desk(event, identity).accept("ann", data)) == 1
    listing = check_certificate(event, stored("certificate"), data)
    assert (listing.names, listing.excluded) == (["ann"], {"eve": "share"})
    replies = [stored("reply-1"), stored("reply-2")]
    assert read_replies(event, ClientKey.load(STORED / "client-key.toml"), replies) == 2

    shutil.copy(STORED / "journal", tmp_path)
    with Desk(event, identity, tmp_path) as desk:
        assert (len(desk), desk.closed, desk._agreed) == (2, True, listing.digest)


@pytest.mark.parametrize(("n", "m"), [(2, 1), (3, 20), (9, 2)])
def test_the_documented_sizes(n, m):
    scene = Scene(n, bits=m)
    data = scene.seal("ann", 0)
    assert len(data) == 128 * (n + 1) * m + 49 * n + 443 + len("ann")
    assert len(scene.desk().accept("ann", data)) == 149
