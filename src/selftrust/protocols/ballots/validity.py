"""Proofs that a row of exponential ElGamal ciphertexts holds bits that obey some rules.

The verifier raises each equation to a 128-bit weight from its own randomness, so a chunk of rows
takes one multi-scalar multiplication for each half of the ciphertexts.
"""

from collections.abc import Iterator, Sequence
from math import isqrt

from selftrust.errors import InputError, UsageError
from selftrust.groups import Elements, Indices, Scalars
from selftrust.protocols.ballots.knowledge import by_rows
from selftrust.protocols.ballots.validity_claims import Claim, Opened, SmallSum
from selftrust.protocols.ballots.validity_rules import AtMost, Order, Rule
from selftrust.protocols.clients.wire import hash_of, pieces
from selftrust.protocols.mixnet.elgamal import Ciphertexts, PublicKey, require

__all__ = ["AtMost", "Order", "Rule", "Validity"]

_CHUNK = 1 << 16
"""About so many first messages are in memory at once."""


class Validity:
    """A proof has `size` bytes, and holds only for its own row, context, key and rules."""

    def __init__(self, key: PublicKey, width: int, rules: Sequence[Rule] = ()) -> None:
        require(key, PublicKey)
        if key.key_width != 1 or type(width) is not int or width < 1:
            raise UsageError("validity proofs need the key width 1, and at least one column")
        self.key, self.width, self.rules = key, width, tuple(rules)
        if any(rule.columns.stop > width for rule in self.rules):
            raise UsageError(f"a rule names a column beyond the row's width of {width}")
        self._group = group = key.group
        self._claims: list[Claim] = [SmallSum((column,), 1) for column in range(width)]
        self._claims += [claim for rule in self.rules for claim in rule.claims()]
        self._firsts = sum(claim.firsts for claim in self._claims)
        self._replies = sum(claim.replies for claim in self._claims)
        self._split = 2 * self._firsts * group.element_size
        self.size = self._split + self._replies * group.scalar_size
        terms = "\n".join([group.name, str(width), *(rule.text for rule in self.rules)])
        self._statement = hash_of("validity-rules/1", terms.encode(), key.y.to_bytes())

    def prove(
        self,
        contexts: Sequence[bytes],
        ciphertexts: Ciphertexts,
        rows: Sequence[Sequence[int]],
        exponents: Sequence[Scalars],
    ) -> list[bytes]:
        """A proof for each row, from its bits and each column's exponents of encryption.

        The rows are not looked at, so one that breaks a rule gets a false proof.
        """
        self._check_shape(ciphertexts, contexts, rows, *exponents)
        if any(len(row) != self.width for row in (exponents, *rows)):
            raise UsageError(f"each row, and the list of exponents, must have {self.width} entries")
        proofs = []
        for part in self._chunks(len(rows)):
            numbers = map(self._group.scalars, zip(*rows[part], strict=True))
            opened = [Opened(m, r[part]) for m, r in zip(numbers, exponents, strict=True)]
            proofs += self._prove(contexts[part], ciphertexts[part], opened)
        return proofs

    def false_rows(
        self, contexts: Sequence[bytes], ciphertexts: Ciphertexts, proofs: Sequence[bytes]
    ) -> set[int]:
        """The positions of the rows whose proofs are malformed or do not hold."""
        self._check_shape(ciphertexts, contexts, proofs)
        false = set(range(len(proofs)))
        for part in self._chunks(len(proofs)):
            false -= self._true_rows(contexts, ciphertexts, proofs, range(len(proofs))[part])
        return false

    def _prove(
        self, contexts: Sequence[bytes], ciphertexts: Ciphertexts, row: Sequence[Opened]
    ) -> list[bytes]:
        group, count = self._group, len(contexts)
        commitments = [claim.commit(group, row) for claim in self._claims]
        firsts = [first for messages, _ in commitments for first in messages]
        numbers = self._by_rows([first.number for first in firsts])
        exponents = self._by_rows([first.exponent for first in firsts])
        alphas, betas = (_cut(t, count) for t in self._encrypt(numbers, exponents))
        heads = [alpha + beta for alpha, beta in zip(alphas, betas, strict=True)]
        challenge = self._challenges(contexts, ciphertexts, heads)
        replies = self._by_rows([z for _, reply in commitments for z in reply(challenge)])
        return [head + tail for head, tail in zip(heads, _cut(replies, count), strict=True)]

    def _true_rows(
        self,
        contexts: Sequence[bytes],
        ciphertexts: Ciphertexts,
        proofs: Sequence[bytes],
        chunk: range,
    ) -> set[int]:
        rows = [row for row in chunk if len(proofs[row]) == self.size]
        try:
            decoded = self._decode([proofs[row] for row in rows])
        except InputError:
            rows = [row for row in rows if self._is_readable(proofs[row])]
            decoded = self._decode([proofs[row] for row in rows])
        if not rows:
            return set()
        group, count = self._group, len(rows)
        replies = decoded[2]
        ciphertexts = ciphertexts.take(Indices(rows))
        heads = [proofs[row][: self._split] for row in rows]
        challenge = self._challenges([contexts[row] for row in rows], ciphertexts, heads)
        weights = group.random_weights(count * self._firsts)
        opened, powers = self._weigh(challenge, replies, weights)
        halves = [self._elements_by_rows(h.columns) for h in (ciphertexts.alpha, ciphertexts.beta)]

        def hold(start: int, stop: int) -> bool:
            own = slice(start * self._firsts, stop * self._firsts)
            cast = slice(start * self.width, stop * self.width)
            exponents = group.concatenate_scalars([weights[own], powers[cast]])
            expected = self._encrypt(*(each[start:stop].sum() for each in opened))
            return all(
                group.concatenate_elements([t[own], c[cast]]).vartime_multi_power(exponents) == want
                for t, c, want in zip(decoded[:2], halves, expected, strict=True)
            )

        if hold(0, count):
            return set(rows)
        # Blocks and then single rows: no row is in more than three products, whatever is false.
        true, step = set(), isqrt(count)
        for start in range(0, count, step):
            block = range(start, min(start + step, count))
            whole = hold(block.start, block.stop)
            true |= {rows[at] for at in block if whole or hold(at, at + 1)}
        return true

    def _weigh(
        self, challenge: Scalars, replies: Scalars, weights: Scalars
    ) -> tuple[Opened, Scalars]:
        """Each row's equations as one: Π T^weight · Π C^power = Enc(opened)."""
        reply, weight = _columns(replies, self._replies), _columns(weights, self._firsts)
        number = exponent = zero = self._group.zeros(len(challenge))
        powers = [zero] * self.width
        for claim in self._claims:
            for equation in claim.equations(challenge, [next(reply) for _ in range(claim.replies)]):
                w = next(weight)
                number = number + w * equation.opened.number
                exponent = exponent + w * equation.opened.exponent
                for columns, power in equation.powers:
                    weighted = w * power
                    for column in columns:
                        powers[column] = powers[column] - weighted
        return Opened(number, exponent), self._by_rows(powers)

    def _decode(self, proofs: Sequence[bytes]) -> tuple[Elements, Elements, Scalars]:
        """The α and the β of the first messages, and the replies, all by rows."""
        group, half, split = self._group, self._split // 2, self._split
        return (
            group.decode_elements(b"".join(proof[:half] for proof in proofs)),
            group.decode_elements(b"".join(proof[half:split] for proof in proofs)),
            group.decode_scalars(b"".join(proof[split:] for proof in proofs)),
        )

    def _is_readable(self, proof: bytes) -> bool:
        try:
            self._decode([proof])
        except InputError:
            return False
        return True

    def _challenges(
        self, contexts: Sequence[bytes], ciphertexts: Ciphertexts, heads: Sequence[bytes]
    ) -> Scalars:
        rows = _cut(self._elements_by_rows(ciphertexts.columns), len(heads))
        digests = [
            hash_of("validity/1", self._statement, *parts)
            for parts in zip(contexts, rows, heads, strict=True)
        ]
        return self._group.reduce_scalars(b"".join(digests), len(digests[0]))

    def _encrypt(self, numbers: Scalars, exponents: Scalars) -> tuple[Elements, Elements]:
        g = self._group.g
        return g**exponents, g**numbers * self.key.power(0, exponents)

    def _by_rows(self, columns: Sequence[Scalars]) -> Scalars:
        return self._group.concatenate_scalars(columns).transpose(len(columns[0]))

    def _elements_by_rows(self, columns: Sequence[Elements]) -> Elements:
        order = by_rows(len(columns[0]), len(columns))
        return self._group.concatenate_elements(columns).take(order)

    def _chunks(self, count: int) -> list[slice]:
        step = max(1, _CHUNK // self._firsts)
        return [slice(start, min(start + step, count)) for start in range(0, count, step)]

    def _check_shape(self, ciphertexts: Ciphertexts, *lists: Sequence[object] | Scalars) -> None:
        require(ciphertexts, Ciphertexts)
        if (ciphertexts.alpha.group, len(ciphertexts.columns)) != (self._group, 2 * self.width):
            raise UsageError(f"the rows must have the width {self.width}, in {self._group.name}")
        if any(len(each) != len(ciphertexts) for each in lists):
            raise UsageError("every list must have one entry for each row")


def _cut(vector: Elements | Scalars, count: int) -> list[bytes]:
    data = vector.to_bytes()
    return pieces(data, len(data) // count)


def _columns(by_rows: Scalars, width: int) -> Iterator[Scalars]:
    by_columns, count = by_rows.transpose(width), len(by_rows) // width
    return (by_columns[start : start + count] for start in range(0, len(by_rows), count))
