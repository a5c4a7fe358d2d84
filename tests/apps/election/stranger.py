"""Weeding on P-256 as docs/election-ballots.md states it, with nothing from selftrust."""

import hashlib

from Crypto.Hash import SHA256
from Crypto.PublicKey import ECC
from Crypto.Signature import DSS

P = 2**256 - 2**224 + 2**192 + 2**96 - 1
B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B
G = ECC.construct(curve="P-256", d=1).pointQ
Q = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
LABEL = b"selftrust-submission/1\n"


def sha256(data):
    return hashlib.sha256(data).digest()


def h(label, *parts):
    parts = (b"selftrust-clients/1 " + label, *parts)
    return sha256(b"".join(len(part).to_bytes(8) + part for part in parts))


def text(string):
    return len(string.encode()).to_bytes(2) + string.encode()


def root(x):
    square = (x**3 - 3 * x + B) % P
    y = pow(square, (P + 1) // 4, P)
    return y if y * y % P == square else None


def point(data):
    if data == bytes(33):
        return G.point_at_infinity()
    x = int.from_bytes(data[1:])
    if data[0] not in (2, 3) or x >= P or (y := root(x)) is None:
        raise ValueError
    return ECC.EccPoint(x, y if y % 2 == data[0] % 2 else P - y)


def embed(piece):
    for c in range(256):
        x = int.from_bytes(piece + len(piece).to_bytes(2) + bytes([c]))
        if y := root(x):
            return bytes([2 + y % 2]) + x.to_bytes(32)
    raise ValueError


def code(data):
    number = int.from_bytes(sha256(data[:-64])[:20])
    digits = "".join("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[number >> i & 31] for i in range(0, 160, 5))
    return "-".join(digits[::-1][i : i + 4] for i in range(0, 32, 4))


def judge(election, key, w, roll, data, validity):
    """Steps 1 to 7: the voter, the reason, the counter and the α."""
    extra = validity.size if validity else 0
    if len(data) > 23 + 32 + 402 + 33 + 1 + 131 * w + extra + 64:
        return "", "too-large", 0, []
    at = 57 + int.from_bytes(data[55:57])
    try:
        if not data.startswith(LABEL) or len(data) < at + 33 + 64:
            raise ValueError
        name, public = data[57:at].decode(), point(data[at : at + 33])
        if public.is_point_at_infinity():
            raise ValueError
    except ValueError:
        return "", "malformed", 0, []
    if data[23:55] != election:
        return "", "other-election", 0, []
    if roll.get(name) != data[at : at + 33]:
        return "", "stranger", 0, []
    try:
        verifier = DSS.new(ECC.EccKey(curve="P-256", point=public), "fips-186-3")
        verifier.verify(SHA256.new(data[:-64]), data[-64:])
    except ValueError:
        return "", "signature", 0, []
    context, payload = data[: at + 34], data[at + 34 : -64]
    row = payload[: 66 * w] + payload[66 * w + extra :]
    encoded = [row[33 * j : 33 * j + 33] for j in range(3 * w)]
    z = [int.from_bytes(row[99 * w + 32 * j :][:32], "little") for j in range(w)]
    try:
        if len(row) != 131 * w or not 1 <= context[-1] <= 100:
            raise ValueError
        if max(z) >= Q or bytes(33) in encoded[:w]:
            raise ValueError
        points = list(map(point, encoded))
    except ValueError:
        return name, "malformed", 0, []
    digest = h(b"ballot/1", b"P-256", key, w.to_bytes(4), context, payload[: -32 * w])
    e = int.from_bytes(digest, "little") % Q
    true = all(G * z[j] == points[2 * w + j] + points[j] * e for j in range(w))
    if true and validity:
        true = validity.holds(context, row[: 66 * w], payload[66 * w :][:extra])
    return name, None if true else "proof", context[-1], encoded[:w]


def weed(election, key, w, roll, submissions, validity=None):
    """The cast ballots, and the digest of the box."""
    entries, known, by_voter = [], set(), {name: [] for name in roll}
    for data in sorted(submissions):
        name, reason, counter, alphas = judge(election, key, w, roll, data, validity)
        d = sha256(data[:-64] if name else data)
        if reason or d in known:
            entries.append((d, reason or "replayed", name))
        else:
            known.add(d)
            by_voter[name].append((-counter, d, data, alphas))
    cast, used = [], []
    for name, ballots in by_voter.items():
        for place, (_, d, data, alphas) in enumerate(sorted(ballots)):
            if place or len({*used, *alphas}) < len(used) + w:
                entries.append((d, "superseded" if place else "copied", name))
            else:
                cast.append(data)
                used += alphas
    rejected = b"".join(d + text(name) + text(reason) for d, reason, name in sorted(entries))
    return cast, h(b"box/1", election, b"".join(sha256(data[:-64]) for data in cast), rejected)
