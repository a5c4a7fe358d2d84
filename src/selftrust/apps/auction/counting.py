"""Questions about secret counts of units, and the material that each takes."""

from dataclasses import dataclass

from selftrust.apps.auction.book import Amount
from selftrust.protocols.integers import open_is_zero
from selftrust.protocols.integers.comparison import IsNonNegative
from selftrust.runtime import Runtime, Share
from selftrust.runtime.material import Needs


@dataclass(frozen=True)
class Counts:
    """For counts from 0 to `most`."""

    rt: Runtime
    most: int

    @property
    def _comparison(self) -> IsNonNegative:
        return IsNonNegative(self.most.bit_length())

    def reaches(self, count: Share, target: Amount) -> Share:
        """Whether count ≥ target, in secret. The target is at most `most` + 1."""
        return Share((count - target)._tensor.apply(self._comparison))

    def needs_of_reaches(self, times: int) -> Needs:
        return self._comparison.needs(self.rt._scheduler.party, times) if times else Needs()

    async def open_reaches(self, count: Share, target: int) -> bool:
        """Whether count ≥ target, for a target of 1 or more. Nothing else is opened."""
        if target > self.most:
            return False
        if target == self.most:
            return bool(await open_is_zero(count - target))
        if target <= 2:
            return not await open_is_zero(count if target == 1 else count * (count - 1))
        return bool(await self.rt.open(self.reaches(count, target)))

    def needs_of_open_reaches(self, target: int, times: int) -> Needs:
        if target > self.most:
            return Needs()
        if target == self.most:
            return Needs(triples=times)
        return Needs(triples=target * times) if target <= 2 else self.needs_of_reaches(times)
