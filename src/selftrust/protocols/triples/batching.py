"""How much a source makes at a time."""

from dataclasses import dataclass

LARGEST_BLOCK = 2**15
"""The most bits, uniform values or masks that are made at a time."""


@dataclass
class Batching:
    """Small batches are dear, so those made on demand are rounded up, each to twice the last."""

    guess: int
    """The least size of the next batch that is made on demand."""
    largest_guess: int
    largest: int
    """A larger request is split evenly, since a batch is held in memory."""

    def split(self, missing: int, foreseen: bool) -> list[int]:
        """The sizes of the batches that make up for `missing` triples."""
        if not foreseen:
            missing = max(missing, self.guess)
            self.guess = min(2 * missing, self.largest_guess)
        return even_parts(missing, self.largest)


def even_parts(total: int, largest: int = LARGEST_BLOCK) -> list[int]:
    """The fewest sizes of at most `largest` that add up to `total`. They differ by one at most."""
    parts = -(-total // largest)
    return [(total + part) // parts for part in range(parts)]
