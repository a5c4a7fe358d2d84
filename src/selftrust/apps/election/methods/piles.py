"""What irv and stv share: the pile of ballots of each candidate, and the rule for ties."""

from collections.abc import Iterable, Mapping, Sequence

from selftrust.apps.election.contest import CUT, Contest, Ranking
from selftrust.apps.election.outcome import Round


class Piles:
    """Each ballot lies with one candidate and has a value. One that is exhausted is dropped."""

    def __init__(self, contest: Contest, ballots: Mapping[Ranking, int], value: int = 1) -> None:
        everyone = range(len(contest.candidates))
        self.standing = set(everyone)
        """Those who can still receive ballots."""
        self.totals = dict.fromkeys(everyone, 0)
        self._cut = contest.shared_ranks == CUT
        self._piles: list[list[tuple[Ranking, int, int]]] = [[] for _ in everyone]
        for ranking, number in ballots.items():
            self._place(ranking, number, value)

    def transfer(self, candidate: int, keep: int = 0) -> None:
        """Pass on the ballots of one who no longer stands, and who retains `keep` of the total."""
        total = self.totals[candidate]
        if total > keep:
            for ranking, number, value in self._piles[candidate]:
                self._place(ranking, number, value * (total - keep) // total)
        self._piles[candidate] = []
        self.totals[candidate] = keep

    def _place(self, ranking: Ranking, number: int, value: int) -> None:
        for position, rank in enumerate(ranking):
            left = self.standing.intersection(rank)
            if len(left) > 1 or (self._cut and len(rank) > 1):
                return
            if left:
                candidate = left.pop()
                self._piles[candidate].append((ranking[position + 1 :], number, value))
                self.totals[candidate] += number * value
                return


def extreme(
    among: Iterable[int], totals: Mapping[int, int], earlier: Sequence[Round], *, highest: bool
) -> tuple[int, tuple[int, ...]]:
    """The highest or the lowest candidate, and all who are level with that one if any are.

    The latest earlier round in which they differ decides; then, to be listed first is higher.
    """
    pick = max if highest else min
    among = sorted(among)
    target = pick(totals[each] for each in among)
    level = tuple(each for each in among if totals[each] == target)
    chosen = pick(level, key=lambda each: ([r.totals[each] for r in reversed(earlier)], -each))
    return chosen, level if len(level) > 1 else ()
