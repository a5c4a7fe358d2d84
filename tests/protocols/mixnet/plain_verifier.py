"""A verifier that reads like the specification: the oracle for the package's.

It shares no code with the mix-net, and checks every equation by itself, on Python's integers. An
element of a product is a flat list, and an array over a product is a list of columns.
"""

import hashlib
import itertools
import math
from collections import defaultdict
from fractions import Fraction
from functools import reduce
from xml.etree import ElementTree

from gmpy2 import is_prime

from selftrust.errors import InputError
from selftrust.groups.curves import curve
from tests.groups.plain import PlainCurve, PlainModular


class Rejected(Exception):
    pass


def require(condition, what):
    if not condition:
        raise Rejected(what)


# Byte trees: a leaf is bytes, and a node is a list.


def encode(tree):
    if isinstance(tree, bytes):
        return b"\1" + len(tree).to_bytes(4) + tree
    return b"\0" + len(tree).to_bytes(4) + b"".join(map(encode, tree))


def decode(data):
    def read(start):
        require(start + 5 <= len(data) and data[start] < 2, "a header")
        count, end = int.from_bytes(data[start + 1 : start + 5]), start + 5
        if data[start] == 1:
            return data[end : end + count], end + count
        children = []
        for _ in range(count):
            child, end = read(end)
            children.append(child)
        return children, end

    tree, end = read(0)
    require(end == len(data), "the end of a tree")
    return tree


def children(tree, count):
    require(isinstance(tree, list) and len(tree) == count, f"a node of {count}")
    return tree


def components(tree, *shape):
    """The leaves of nested products, in order. A product of one is no node."""
    if not shape:
        return [tree]
    factors = [tree] if shape[0] == 1 else children(tree, shape[0])
    return [part for factor in factors for part in components(factor, *shape[1:])]


def repeated(tree, count):
    return tree if count == 1 else [tree] * count


def residue(tree, modulus):
    require(isinstance(tree, bytes) and len(tree) == modulus.bit_length() // 8 + 1, "a residue")
    return int.from_bytes(tree)


def flags(tree, count):
    require(isinstance(tree, bytes) and len(tree) == count and max(tree) < 2, "booleans")
    return list(tree)


def plain_group(description):
    kind, body = decode(bytes.fromhex(description.split("::")[-1]))
    if kind.endswith(b"ModPGroup"):
        p, q, g, _ = map(int.from_bytes, body)
        require(is_prime(p) and is_prime(q) and g != 1 and pow(g, q, p) == 1, "the group")
        return PlainModular(p, q, g)
    # The package supplies a curve's constants: two points fix a and b.
    known = curve(body.decode())
    (x1, y1), (x2, y2) = (
        [int.from_bytes(row, "little") for row in (data[: len(data) // 2], data[len(data) // 2 :])]
        for data in (known.to_coordinates(known.generator**n) for n in (1, 2))
    )
    p = known.modulus
    a = (y1**2 - x1**3 - y2**2 + x2**3) * pow(x1 - x2, -1, p) % p
    return PlainCurve(p, a, (y1**2 - x1**3 - a * x1) % p, known.order, (x1, y1))


def draws(hash, seed, bits):
    stream = (byte for i in itertools.count() for byte in hash(seed + i.to_bytes(4)).digest())
    while True:
        yield int.from_bytes(bytes(itertools.islice(stream, -(-bits // 8)))) % 2**bits


class Verifier:
    def __init__(self, folder):
        self.nizkp, self.trace = folder / "nizkp", defaultdict(list)
        root = ElementTree.parse(folder / "protInfo.xml").getroot()
        info = {element.tag: element.text for element in root}
        self.k, self.t = len(root.findall("party")), int(info["thres"])
        self.kw, self.w = int(info["keywidth"]), int(self.text("width"))
        lengths = [int(info[tag]) for tag in ("statdist", "vbitlenro", "ebitlenro")]
        self.n_r, self.n_v, self.n_e = lengths
        self.H, self.Hp = (getattr(hashlib, "sha" + info[tag][4:]) for tag in ("rohash", "prg"))
        self.G = plain_group(info["pgroup"])
        self.q, [self.g] = self.G.order, self.G.generator.items
        require(self.text("version") == info["version"] == "3.1.0", "the version")
        prefix = [b"3.1.0", f"{info['sid']}.{self.text('auxsid')}".encode()]
        prefix += [n.to_bytes(4) for n in lengths]
        prefix += [info[tag].encode() for tag in ("prg", "pgroup", "rohash")]
        self.rho = self.H(encode(prefix)).digest()
        self.trace["der.rho"].append(int.from_bytes(self.rho))

    # Files and values

    def has(self, name):
        return (self.nizkp / name).exists()

    def text(self, name):
        require(self.has(name), name)
        return (self.nizkp / name).read_text()

    def tree(self, name, party=None):
        name = f"proofs/{name}{party:02}.bt" if party else f"{name}.bt"
        require(self.has(name), name)
        return decode((self.nizkp / name).read_bytes())

    def element(self, tree):
        numbers = [residue(part, self.G.modulus) for part in components(tree, self.G.coordinates)]
        try:
            return self.G.checked(*numbers)
        except InputError:
            raise Rejected("membership") from None

    def element_tree(self, element):
        leaves = [int(n).to_bytes(self.G.coordinate_size) for n in self.G.split(element)]
        return leaves if len(leaves) == 2 else leaves[0]

    def scalar(self, tree):
        require(residue(tree, self.q) < self.q, "a reduced scalar")
        return int.from_bytes(tree)

    def elements(self, tree, *shape):
        return [self.element(part) for part in components(tree, *shape)]

    def array(self, tree, N, read=None):
        return [(read or self.element)(item) for item in children(tree, N)]

    def columns(self, tree, N, *shape):
        return [self.array(column, N) for column in components(tree, *shape, self.w, self.kw)]

    # Arithmetic and hashes

    def mul(self, *factors):
        return reduce(self.G.multiply, factors, self.G.one)

    def pow(self, base, exponent):
        return self.G.power(base, exponent % self.q)

    def prod(self, bases, exponents):
        return self.mul(*(self.pow(b, e) for b, e in zip(bases, exponents, strict=True)))

    def holds(self, X, v, X_, right, name):
        require(self.mul(self.pow(X, v), X_) == right, f"equation {name}")

    def RO(self, n, tree):
        return next(draws(self.H, self.H(n.to_bytes(4) + self.rho + encode(tree)).digest(), n))

    def challenges(self, name, statement, commitment, N):
        size = self.Hp().digest_size
        seed = self.RO(8 * size, statement).to_bytes(size)
        v = self.RO(self.n_v, [seed, commitment])
        self.trace[f"{name}.s"].append(int.from_bytes(seed))
        self.trace[f"{name}.v"].append(v)
        return list(itertools.islice(draws(self.Hp, seed, self.n_e), N)), v

    def generators(self, N):
        size, p, h = self.H().digest_size, self.G.modulus, []
        seed = self.RO(8 * size, b"generators").to_bytes(size)
        stream, width = draws(self.H, seed, p.bit_length() + self.n_r), self.G.coordinate_size
        while len(h) < N:
            z = next(stream) % p
            h += self.G.vartime_derive_elements(z.to_bytes(width, "little"), width).items
        require(self.G.one not in h and 0 not in h, "the generators")
        return h

    # Shuffles

    def statement(self, h, u, *lists):
        g, h, u = self.element_tree(self.g), *([*map(self.element_tree, a)] for a in (h, u))
        return (
            [g, h, u, [repeated(half, self.w) for half in self.pk], *lists] if lists else [g, h, u]
        )

    def opening(self, h, u, e, v, A_, kA, kE):
        A = self.prod(u, e)
        self.trace["PoS.A"].append(A)
        right = self.mul(self.pow(self.g, self.scalar(kA)), self.prod(h, kE))
        self.holds(A, v, self.element(A_), right, "A")

    def chain(self, h, u, e, v, B, B_, C_, D_, kB, kC, kD, kE):
        N, g = len(h), self.g
        B, B_, kB = self.array(B, N), self.array(B_, N), self.array(kB, N, self.scalar)
        C = self.mul(*u, self.pow(self.mul(*h), -1))
        D = self.mul(B[-1], self.pow(h[0], -math.prod(e)))
        self.trace["PoS.C"].append(C)
        self.trace["PoS.D"].append(D)
        self.holds(C, v, self.element(C_), self.pow(g, self.scalar(kC)), "C")
        self.holds(D, v, self.element(D_), self.pow(g, self.scalar(kD)), "D")
        for i, previous in enumerate([h[0], *B[:-1]]):
            self.holds(B[i], v, B_[i], self.prod([g, previous], [kB[i], kE[i]]), "B")

    def reencryption(self, L, L_, e, v, F_, kF, kE):
        kF = [self.scalar(part) for part in components(kF, self.w, self.kw)]
        wpk = [self.g] * (self.w * self.kw) + self.y * self.w
        before, after = self.columns(L, self.N, 2), self.columns(L_, self.N, 2)
        for c, nonce in enumerate(self.elements(F_, 2, self.w, self.kw)):
            right = self.mul(self.pow(wpk[c], -kF[c % len(kF)]), self.prod(after[c], kE))
            self.holds(self.prod(before[c], e), v, nonce, right, "F")

    def shuffle(self, party, L, L_):
        h, u = (
            self.generators(self.N),
            self.array(self.tree("PermutationCommitment", party), self.N),
        )
        B, A_, B_, C_, D_, F_ = commitment = children(self.tree("PoSCommitment", party), 6)
        kA, kB, kC, kD, kE, kF = children(self.tree("PoSReply", party), 6)
        kE = self.array(kE, self.N, self.scalar)
        e, v = self.challenges("PoS", self.statement(h, u, L, L_), commitment, self.N)
        self.opening(h, u, e, v, A_, kA, kE)
        self.chain(h, u, e, v, B, B_, C_, D_, kB, kC, kD, kE)
        self.reencryption(L, L_, e, v, F_, kF, kE)

    def precomputed_shuffle(self, party, L, L_):
        N0 = int(self.text("proofs/maxciph"))
        u = self.array(self.tree("PermutationCommitment", party), N0)
        h = self.generators(N0)
        B, A_, B_, C_, D_ = commitment = children(self.tree("PoSCCommitment", party), 5)
        kA, kB, kC, kD, kE = children(self.tree("PoSCReply", party), 5)
        kE = self.array(kE, N0, self.scalar)
        e, v = self.challenges("PoSC", self.statement(h, u), commitment, N0)
        self.opening(h, u, e, v, A_, kA, kE)
        self.chain(h, u, e, v, B, B_, C_, D_, kB, kC, kD, kE)

        keep = flags(self.tree("KeepList", party), N0)
        require(sum(keep) == self.N, "the keep list")
        h, u = h[: self.N], list(itertools.compress(u, keep))
        A_, F_ = commitment = children(self.tree("CCPoSCommitment", party), 2)
        kA, kF, kE = children(self.tree("CCPoSReply", party), 3)
        kE = self.array(kE, self.N, self.scalar)
        e, v = self.challenges("CCPoS", self.statement(h, u, L, L_), commitment, self.N)
        self.opening(h, u, e, v, A_, kA, kE)
        self.reencryption(L, L_, e, v, F_, kF, kE)

    def shuffles(self, L, a):
        precomputed = self.has("proofs/maxciph")
        mark = "CCPoSCommitment" if precomputed else "PoSCommitment"
        active = [
            party for party in range(1, self.k + 1) if self.has(f"proofs/{mark}{party:02}.bt")
        ]
        require(len(active) >= self.t and active[-1] <= a, "the number of shuffles")
        for party in active:
            own = party != active[-1] or self.has(f"proofs/Ciphertexts{party:02}.bt")
            L_ = self.tree("Ciphertexts", party) if own else self.tree("ShuffledCiphertexts")
            (self.precomputed_shuffle if precomputed else self.shuffle)(party, L, L_)
            L = L_
        return L

    # Decryption

    def decryption(self, L):
        parties, kw, g = range(1, self.k + 1), self.kw, self.g
        P = self.tree("proofs/PolynomialInExponent")
        require(isinstance(P, list) and 1 <= len(P) <= self.t, "the polynomial's degree")
        while len(P) > 1 and self.elements(P[-1], kw) == [self.G.one] * kw:
            P.pop()
        coefficients = [self.elements(each, kw) for each in P]
        require(coefficients[0] == self.y, "the polynomial's constant")
        correct = flags(self.tree("proofs/CorrectIndices"), self.k + 1)
        correct = [party for party in parties if correct[party]]
        require(len(correct) >= self.t, "the number of decryptions")
        S, c = correct[: self.t], math.lcm(*parties) ** 2

        factors = [self.tree("DecryptionFactors", party) for party in parties]
        commitments = [self.tree("DecrFactCommitment", party) for party in parties]
        e, v = self.challenges("Dec", [[self.pk[0], L], [P, factors]], commitments, self.N)
        alpha, beta = (self.columns(half, self.N) for half in L)
        A = [self.prod(column, e) for column in alpha]
        f = dict(zip(parties, (self.columns(tree, self.N) for tree in factors), strict=True))
        for party, commitment in zip(parties, commitments, strict=True):
            Y_, B_ = children(commitment, 2)
            Y_, B_ = self.elements(Y_, kw), self.elements(B_, self.w, kw)
            require(self.has(f"proofs/DecrFactReply{party:02}.bt"), "a reply")
            if party not in correct:
                continue
            k = [self.scalar(part) for part in components(self.tree("DecrFactReply", party), kw)]
            for j in range(kw):
                share = self.mul(
                    *(self.pow(P_i[j], party**i) for i, P_i in enumerate(coefficients))
                )
                self.holds(share, -v * pow(c, -1, self.q), Y_[j], self.pow(g, k[j]), "Y")
            for j, column in enumerate(f[party]):
                self.holds(self.prod(column, e), v, B_[j], self.pow(A[j], k[j % kw]), "f")

        lambdas = [int(c * math.prod(Fraction(j, j - s) for j in S if j != s)) for s in S]
        for j, column in enumerate(self.columns(self.tree("Plaintexts"), self.N)):
            for i, m in enumerate(column):
                combined = self.prod([f[party][j][i] for party in S], lambdas)
                require(m == self.mul(beta[j][i], combined), "the plaintexts")

    def run(self):
        type, a = self.text("type"), int(self.text("proofs/activethreshold"))
        require(type in ("mixing", "shuffling", "decryption"), "the type")
        require(self.t <= a <= self.k, "activethreshold")
        self.pk = children(self.tree("FullPublicKey"), 2)
        gK, self.y = (self.elements(half, self.kw) for half in self.pk)
        require(gK == [self.g] * self.kw and self.G.one not in self.y, "the key")
        L = self.tree("Ciphertexts")
        self.N = len(components(L, 2, self.w, self.kw)[0])
        require(self.N >= 1, "a row")
        if type != "decryption":
            L = self.shuffles(L, a)
        if type == "shuffling" or self.has("ShuffledCiphertexts.bt"):
            require(self.tree("ShuffledCiphertexts") == L, "the output")
        if type != "shuffling":
            self.decryption(L)


def verify(folder):
    """Intermediate values under Verificatum's names for them. A wrong record raises `Rejected`."""
    verifier = Verifier(folder)
    verifier.run()
    return verifier.trace
