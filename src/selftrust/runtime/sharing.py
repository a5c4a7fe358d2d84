"""The [x] of the protocols: a vector of additive shares, with the record that checks it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from selftrust.groups import Group, Indices, Scalars
from selftrust.runtime.committed import Committed
from selftrust.runtime.wire import Transpose, Weights, Wire, run_of


@dataclass(frozen=True)
class Holder:
    """The party that holds some sharings, as far as linear operations need to know it."""

    group: Group
    leads: bool
    """Whether this is the one party that adds public numbers to its shares."""

    def share(self, base: Committed) -> "Sharing":
        shares = base.values
        return Sharing(self, shares, Wire(len(shares), base=base))

    def constant(self, values: Scalars) -> "Sharing":
        shares = values if self.leads else self.group.zeros(len(values))
        return Sharing(self, shares, Wire(len(values), constant=values))


class Sharing:
    """This party's shares of a vector. Linear operations are local and happen at once.

    Two sharings in one operation have the same length. A public operand has that length or is a
    single number.
    """

    __slots__ = ("holder", "shares", "wire")

    def __init__(self, holder: Holder, shares: Scalars, wire: Wire) -> None:
        self.holder = holder
        self.shares = shares
        self.wire = wire

    def __len__(self) -> int:
        return self.wire.size

    def _derive(self, shares: Scalars, *parents: tuple[Wire, Transpose]) -> "Sharing":
        return Sharing(self.holder, shares, Wire(len(shares), parents))

    def _mixed(
        self, shares: Scalars, transpose: Callable[[Scalars], Scalars], place: Indices | int = 0
    ) -> "Sharing":
        """The result of a map whose transpose needs a weight for every value."""
        group, size = self.holder.group, len(shares)

        def padded(weights: Scalars, start: int) -> Weights:
            if len(weights) < size:
                sums = group.accumulator(size)
                sums.add(weights, start)
                weights = sums.finish()
            return transpose(weights), place

        return self._derive(shares, (self.wire, padded))

    def __add__(self, other: "Sharing | Scalars | int") -> "Sharing":
        if isinstance(other, Sharing):
            return self._derive(self.shares + other.shares, (self.wire, _add), (other.wire, _add))
        shares = self.shares + other if self.holder.leads else self.shares
        return Sharing(self.holder, shares, Wire(len(shares), ((self.wire, _add),), other))

    __radd__ = __add__

    def __sub__(self, other: "Sharing | Scalars | int") -> "Sharing":
        if isinstance(other, Sharing):
            return self._derive(self.shares - other.shares, (self.wire, _add), (other.wire, _sub))
        return self + -other

    def __rsub__(self, other: Scalars | int) -> "Sharing":
        shares = -self.shares + other if self.holder.leads else -self.shares
        return Sharing(self.holder, shares, Wire(len(shares), ((self.wire, _sub),), other))

    def __neg__(self) -> "Sharing":
        return self._derive(-self.shares, (self.wire, _sub))

    def __mul__(self, factors: Scalars | int) -> "Sharing":
        return self._derive(self.shares * factors, (self.wire, partial(_scale, factors)))

    __rmul__ = __mul__

    def plus_multiples(self, *terms: tuple["Sharing", Scalars]) -> "Sharing":
        """`self` plus each sharing times its factors, with one step in the record."""
        shares = self.shares
        parents: list[tuple[Wire, Transpose]] = [(self.wire, _add)]
        for other, factors in terms:
            shares = shares + other.shares * factors
            parents.append((other.wire, partial(_scale, factors)))
        return Sharing(self.holder, shares, Wire(self.wire.size, parents))

    def __getitem__(self, key: slice) -> "Sharing":
        start, stop, _ = key.indices(self.wire.size)
        if stop - start == self.wire.size:
            return self
        return self._derive(self.shares[key], (self.wire, partial(_move, start)))

    def split(self, count: int) -> list["Sharing"]:
        """So many equal pieces: the rows, if the vector is a matrix of `count` rows."""
        size = len(self) // count
        return [self[row * size : (row + 1) * size] for row in range(count)]

    def take(self, indices: Indices) -> "Sharing":
        return self._mixed(self.shares.take(indices), lambda weights: weights, indices)

    def transpose(self, columns: int) -> "Sharing":
        """The transpose, if the vector is a matrix of so many columns."""
        rows = len(self) // columns
        return self._mixed(self.shares.transpose(columns), lambda weights: weights.transpose(rows))

    def sum_into(self, indices: Indices, size: int) -> "Sharing":
        """A vector of `size` sums, where value k goes into the sum at `indices[k]`."""
        totals = self.holder.group.accumulator(size)
        totals.scatter(self.shares, indices)
        return self._mixed(totals.finish(), lambda weights: weights.take(indices))

    def running_sums(self, length: int) -> "Sharing":
        """Each value plus those before it in its row, for rows of that length."""
        carries = self.holder.group.scalars([0] + [1] * (length - 1)).tile(len(self) // length)

        def transpose(weights: Scalars) -> Scalars:
            backwards = Indices(range(len(weights) - 1, -1, -1))
            return weights.take(backwards).recurrence(carries).take(backwards)

        return self._mixed(self.shares.recurrence(carries), transpose)

    def transform(self, matrix: Scalars, rows: int) -> "Sharing":
        """The product of a public matrix of `rows` columns and this vector, as `rows` rows."""

        def transpose(weights: Scalars) -> Scalars:
            return matrix.transpose(rows).matmul(weights, len(matrix) // rows)

        return self._mixed(matrix.matmul(self.shares, rows), transpose)

    @staticmethod
    def concatenate(parts: Sequence["Sharing"]) -> "Sharing":
        first = parts[0]
        if len(parts) == 1:
            return first
        parents, start = [], 0
        for part in parts:
            parents.append((part.wire, _add_part(start, start := start + part.wire.size)))
        shares = first.holder.group.concatenate_scalars([part.shares for part in parts])
        return first._derive(shares, *parents)

    @staticmethod
    def differences(pairs: Sequence[tuple["Sharing", "Sharing"]]) -> "Sharing":
        """x − y of each pair, end to end, in one step of the record."""
        shares, parents, start = [], [], 0
        for x, y in pairs:
            stop = start + x.wire.size
            shares.append(x.shares - y.shares)
            parents += [(x.wire, _add_part(start, stop)), (y.wire, _add_part(start, stop, _sub))]
            start = stop
        return x._derive(x.holder.group.concatenate_scalars(shares), *parents)


def _add(weights: Scalars, start: int) -> Weights:
    return weights, start


def _sub(weights: Scalars, start: int) -> Weights:
    return -weights, start


def _scale(factors: Scalars | int, weights: Scalars, start: int) -> Weights:
    return weights * run_of(factors, weights, start), start


def _move(offset: int, weights: Scalars, start: int) -> Weights:
    return weights, offset + start


@lru_cache(maxsize=256)  # Round after round, short vectors are joined at the same few places.
def _add_part(first: int, stop: int, then: Transpose = _add) -> Transpose:
    def transpose(weights: Scalars, start: int) -> Weights | None:
        if start <= first:
            part, start = weights[first - start : stop - start], 0
        else:
            part, start = weights[: max(0, stop - start)], start - first
        return then(part, start) if len(part) else None

    return transpose
