"""How much a source makes at a time."""

from dataclasses import dataclass

LARGEST_BLOCK = 2**15
"""The most bits, uniform values or masks that are made at a time."""
FLUSHES_AHEAD = 256
"""Shared among so many flushes, a batch's fixed cost is about their own."""


@dataclass
class Batching:
    """Small batches are dear, so those made on demand are rounded up, each to twice the last."""

    guess: int
    """The least size of the next batch that is made on demand."""
    largest_guess: int
    largest: int
    """A larger request is split evenly, since a batch is held in memory."""
    modest_guess: int | None = None
    """Past this size a batch saves little, and is rounded up only for a flush that uses many."""

    def split(self, missing: int, foreseen: bool, used: int = 0) -> list[int]:
        """The sizes of the batches that make up for `missing` of the triples `used` by a flush."""
        if not foreseen:
            guess = self.guess
            self.guess = min(2 * max(missing, guess), self.largest_guess)
            if self.modest_guess is not None:
                guess = min(guess, max(self.modest_guess, FLUSHES_AHEAD * used))
            missing = max(missing, guess)
        return even_parts(missing, self.largest)


def even_parts(total: int, largest: int = LARGEST_BLOCK) -> list[int]:
    """The fewest sizes of at most `largest` that add up to `total`. They differ by one at most."""
    parts = -(-total // largest)
    return [(total + part) // parts for part in range(parts)]
