"""The proof that the sender of a row knows the exponent ξ of each of its α = g^ξ.

    T = g^y;   e = H(key, context, the row, all T);   z = y + e·ξ;   g^z = T·α^e

Without it, a sender could submit a disguised copy of another's row and look for it in the output.
Every vector here holds its rows one after another, `width` entries each.
"""

from collections.abc import Sequence

from selftrust.groups import Elements, Group, Indices, Scalars
from selftrust.protocols.clients.wire import DIGEST_SIZE, hash_of, pieces
from selftrust.protocols.mixnet.elgamal import PublicKey


def challenges(
    key: PublicKey, width: int, contexts: Sequence[bytes], statements: Sequence[bytes]
) -> Scalars:
    """Each row's e, once for each column. A statement is all of a payload but its z."""
    setting = key.group.name.encode(), key.y.to_bytes(), width.to_bytes(4)
    pairs = zip(contexts, statements, strict=True)
    digests = b"".join(hash_of("ballot/1", *setting, *pair) * width for pair in pairs)
    return key.group.reduce_scalars(digests, DIGEST_SIZE)


def false_rows(
    group: Group, width: int, alpha: Elements, t: Elements, e: Scalars, z: Scalars
) -> set[int]:
    """One multi-scalar multiplication with 128-bit weights, and a power each if that fails."""
    weights = group.random_weights(len(z))
    bases = group.concatenate_elements([t, alpha])
    exponents = group.concatenate_scalars([weights, weights * e])
    if bases.vartime_multi_power(exponents) == group.g ** weights.dot(z):
        return set()
    size = width * group.element_size
    sides = (pieces(side.to_bytes(), size) for side in (group.g**z, t * alpha**e))
    return {row for row, (left, right) in enumerate(zip(*sides, strict=True)) if left != right}


def by_rows(rows: int, width: int) -> Indices:
    """Where the entries of each row are, among columns that lie end to end."""
    return Indices([column * rows + row for row in range(rows) for column in range(width)])


def columns_of(elements: Elements, width: int) -> tuple[Elements, ...]:
    places = (list(range(column, len(elements), width)) for column in range(width))
    return tuple(elements.take(Indices(column)) for column in places)
