"""Commitments to additive shares of bits, with a proof that they are that.

C[j, k] commits to server j's share of bit k, and B[k] = Π_j C[j, k]. The proof has two parts:

* the client can open every C[j, k], as in `commit.knowledge`;
* each B[k] holds a bit, as in `commit.ranges`. There each bit has an equation that says
  b·(1 − b) = 0. Here one says Σ y[k]·b[k]·(1 − b[k]) = 0, for weights y that follow from the C.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

from selftrust.commit import Opening, Pedersen
from selftrust.groups import Elements, Group, Scalars
from selftrust.groups.reader import Reader
from selftrust.protocols.clients.equations import Equation
from selftrust.protocols.clients.wire import hash_of


def proved_size(group: Group, servers: int, width: int) -> int:
    """The bytes of the commitments and their proof."""
    return ((servers + 1) * width + 2) * group.element_size + (3 * width + 5) * group.scalar_size


def prove_bits(scheme: Pedersen, context: bytes, shares: Sequence[Opening]) -> bytes:
    """The commitments to each server's shares, then the proof."""
    group, b, everything = scheme.group, reduce(add, shares), scheme.concatenate(shares)
    commitments = scheme.commit(everything).to_bytes()
    seed, y = _weights(group, context, commitments, len(b))
    nonce, u = scheme.random_opening(1), scheme.random_opening(len(b))
    w = scheme.blind(y.dot(u.value * b.value))
    first = scheme.commit(scheme.concatenate([nonce, u, w])).to_bytes()
    c, e = _challenges(group, seed, first, len(everything))
    z0, z1 = nonce + everything.dot(c), b * e + u
    z2 = b.dot(y * (e - z1.value)) + w  # Its value is e·Σ y·b·(1 − b), which is zero for bits.
    responses = [*z0.columns(), *z1.columns(), z2.blind1, z2.blind2]
    return commitments + first + group.concatenate_scalars(responses).to_bytes()


@dataclass(frozen=True, slots=True)
class ProvedBits:
    commitments: Elements
    """Server by server."""
    equation: Equation
    """It holds if the proof is true. Its bases begin with the commitments."""


def read_bits(
    scheme: Pedersen, context: bytes, data: bytes, servers: int, width: int
) -> ProvedBits:
    group = scheme.group
    reader = Reader(group, data)
    bases = reader.elements((servers + 1) * width + 2)
    statement, cut = reader.consumed(), servers * width * group.element_size
    seed, y = _weights(group, context, statement[:cut], width)
    c, e = _challenges(group, seed, statement[cut:], servers * width)
    z0, z1 = Opening.read(reader, 1), Opening.read(reader, width)
    z2 = Opening(group.zeros(1), reader.scalars(1), reader.scalars(1))
    reader.finish()

    # Three kinds of equation, merged with the weights γ, α and β:
    #   T0 · Π C^c = Com(z0),    B^e · T1 = Com(z1),    T2 · Π B^(y·(e − f)) = Com(z2).
    weights = group.random_weights(width + 2)
    gamma, alpha, beta = weights[0], weights[1 : width + 1], weights[width + 1]
    on_bits = alpha * e + y * (e - z1.value) * beta
    exponents = group.concatenate_scalars([c * gamma + on_bits.tile(servers), weights])
    opening = z0 * gamma + z1.dot(alpha) + z2 * beta
    return ProvedBits(bases[: servers * width], Equation(bases, exponents, opening))


def _weights(group: Group, context: bytes, commitments: bytes, width: int) -> tuple[bytes, Scalars]:
    seed = hash_of("bits", context, commitments)
    return seed, group.derive_weights(seed, width)


def _challenges(group: Group, seed: bytes, first: bytes, count: int) -> tuple[Scalars, Scalars]:
    seed = hash_of("challenge", seed, first)
    return group.derive_weights(seed, count), group.derive_scalars(seed, 1)
