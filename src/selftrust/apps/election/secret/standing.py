"""The candidates who stand in a runoff, where no party may know who they are.

They sit in k seats. When one is dropped, whoever has the last seat secretly takes that one's.
So each round is as small as it would be in the open, and nothing shows who has left.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

from selftrust.apps.election.secret.tops import is_top, top_triples
from selftrust.protocols.integers.bounds import Bounds, width
from selftrust.protocols.integers.comparison import less_than_cost
from selftrust.protocols.integers.secure_int import SecureInt
from selftrust.runtime import Runtime, Share, stack


class Standing:
    def __init__(
        self, rt: Runtime, count: int, above: Callable[[Sequence[int], Sequence[int]], Share]
    ) -> None:
        """`above(a, b)` has the ballots' bits x[a][b], in a row for each pair of the lists."""
        self._rt, self._k = rt, count
        first, second = _pairs(count)
        self.table = above(first, second) - above(second, first)
        """For each pair of seats and each ballot: 1 if the first is ranked higher, −1 if lower."""
        seats = [[seat, count - 1 - seat] for seat in range(count)]
        self._seats = SecureInt.constant(rt, seats).as_share()
        """Who has each seat, and how many others that candidate would beat in a tie."""

    def margins(self) -> Share:
        """For each seat and ballot, the number ranked lower less the number ranked higher."""
        return self._by_seat(self.table)

    def differences(self, values: Share) -> Share:
        """For each pair of seats, the first one's value less the second's."""
        first, second = _pairs(self._k)
        return values[first] - values[second]

    def drop_last(self, leads: Share) -> None:
        """Drop the one with the fewest votes, given the `differences` of the totals.

        Ties keep the order of the round before, which is the rule of the open count.
        """
        k, (names, places) = self._k, self._seats.T
        gaps = leads * k + self.differences(places)
        ahead = SecureInt._of(gaps._tensor, _gaps(k, self.table.shape[1])) >= 0
        places = self._by_seat(ahead.as_share()) + list(range(k))
        loses = is_top(k - 1 - places[:-1], k - 1, self._rt.group.order)[:, None]
        seats = stack([names, places - 1], axis=1)
        self._seats = seats[:-1] + loses * (seats[-1] - seats[:-1])
        if k > 2:
            self.table = self._moved(loses)
        self._k -= 1

    @staticmethod
    def triples(k: int, ballots: int) -> int:
        """What `drop_last` takes with k standing."""
        bits = width(_gaps(k, ballots))
        comparisons = k * (k - 1) // 2 * (bits + less_than_cost(bits))
        return comparisons + (k - 1) * (top_triples(k - 1) + 2 + (k - 2) * ballots)

    async def winner(self) -> int:
        winner: int = await self._rt.open(self._seats[0, 0])
        return winner

    def _moved(self, loses: Share) -> Share:
        """The table with the last seat in the loser's place. No pair has the loser twice."""
        last = self._k - 1
        row = {pair: at for at, pair in enumerate(combinations(range(self._k), 2))}
        first, second = _pairs(last)
        old = self.table[[row[pair] for pair in zip(first, second, strict=True)]]
        to_last = self.table[[row[seat, last] for seat in range(last)]]
        return old - loses[first] * (to_last[second] + old) + loses[second] * (to_last[first] - old)

    def _by_seat(self, by_pair: Share) -> Share:
        """Each pair's value is added at its first seat, and taken away at its second."""
        pairs = list(combinations(range(self._k), 2))
        sums: Share = [[(s == a) - (s == b) for a, b in pairs] for s in range(self._k)] @ by_pair
        return sums


def _pairs(count: int) -> tuple[list[int], list[int]]:
    first, second = zip(*combinations(range(count), 2), strict=True)
    return list(first), list(second)


def _gaps(k: int, ballots: int) -> Bounds:
    most = k * ballots + k - 1
    return Bounds(-most, most)
