"""A party raises ciphertexts to its shares of secret signs, and proves that it used those shares.

With Z(ξ) = (g^ξ, K^ξ), party i publishes X = c^s · Z(ξ) for each ciphertext c, where S = Com(s; ρ):

    T1 = Com(y1; y2)        T2 = c^y1 · Z(y3)
    e = H("convert", context, i, K, all c, all S, all X, all T1, all T2)
    z1 = y1 + e·s           z2 = y2 + e·ρ           z3 = y3 + e·ξ

    Com(z1; z2) = T1 · S^e          c^z1 · Z(z3) = T2 · X^e
"""

from dataclasses import dataclass
from functools import cached_property

from selftrust.commit import Opening, Pedersen
from selftrust.errors import VerificationError
from selftrust.groups import Elements, Scalars, tuple_hash
from selftrust.groups.reader import Reader
from selftrust.protocols.mixnet.elgamal import Ciphertexts, Plaintexts, PublicKey

_ELEMENTS, _SCALARS = 5, 4
"""For each ciphertext: X, T1 and T2; and z1, the two halves of z2, and z3."""


@dataclass(frozen=True, repr=False)
class Blinding:
    """Of one column of ciphertexts. `context` binds its proofs to the run and the place in it."""

    scheme: Pedersen
    key: PublicKey
    context: bytes
    ciphertexts: Ciphertexts

    @property
    def size(self) -> int:
        """Of a party's message."""
        group = self.key.group
        each = _ELEMENTS * group.element_size + _SCALARS * group.scalar_size
        return each * len(self.ciphertexts)

    def prove(self, party: int, signs: Opening, commitments: Elements) -> tuple[Ciphertexts, bytes]:
        """X, and the message of X and its proof. The time does not depend on the secrets."""
        group, count = self.key.group, len(self.ciphertexts)
        xi, y3 = group.random_scalars(count), group.random_scalars(count)
        y = self.scheme.random_opening(count)
        x, t1, t2 = self._raised(signs.value, xi), self.scheme.commit(y), self._raised(y.value, y3)
        first = b"".join(vector.to_bytes() for vector in (*x.columns, t1, *t2.columns))
        e = self._challenge(party, commitments, first)
        return x, first + (y + signs * e).to_bytes() + (y3 + xi * e).to_bytes()

    def verify(self, party: int, commitments: Elements, message: bytes) -> Ciphertexts:
        """The party's X. Its equations are merged into one, with this verifier's own weights."""
        group, count = self.key.group, len(self.ciphertexts)
        reader = Reader(group, message)
        x_alpha, x_beta, t1, t2_alpha, t2_beta = (reader.elements(count) for _ in range(_ELEMENTS))
        e = self._challenge(party, commitments, reader.consumed())
        z, z3 = Opening.read(reader, count), reader.scalars(count)
        reader.finish()

        u, v, w = (group.random_weights(count) for _ in range(3))
        join, weights = group.concatenate_elements, group.concatenate_scalars([u, v, w])
        bases = join([*self.ciphertexts.columns, group.generator, self.key.y])
        exponents = group.concatenate_scalars([v * z.value, w * z.value, v.dot(z3), w.dot(z3)])
        left = self.scheme.commit(z.dot(u)) * bases.vartime_multi_power(exponents)
        first = join([t1, t2_alpha, t2_beta]).vartime_multi_power(weights)
        claimed = join([commitments, x_alpha, x_beta]).vartime_multi_power(weights)
        if left != first * claimed**e:
            raise VerificationError("the proof that it used its committed signs is false")
        return column_of(self.key, x_alpha, x_beta)

    def _raised(self, exponents: Scalars, randomness: Scalars) -> Ciphertexts:
        alpha, beta = (half**exponents for half in self.ciphertexts.columns)
        return column_of(self.key, alpha, beta) * self.key.encrypt_ones([randomness])

    def _challenge(self, party: int, commitments: Elements, first: bytes) -> Scalars:
        seed = tuple_hash("convert", self._statement, party, commitments, first)
        return self.key.group.derive_scalars(seed, 1)

    @cached_property
    def _statement(self) -> bytes:
        return tuple_hash("ciphertexts", self.context, self.key.y, self.ciphertexts.columns)


def column_of(key: PublicKey, alpha: Elements, beta: Elements) -> Ciphertexts:
    return Ciphertexts(Plaintexts(key.group, (alpha,)), Plaintexts(key.group, (beta,)))
