"""How many triples a source makes at a time."""

from dataclasses import dataclass


@dataclass
class Batching:
    """Small batches are dear, so those made on demand are rounded up, each to twice the last."""

    guess: int
    """The least size of the next batch that is made on demand."""
    largest_guess: int
    largest: int
    """A larger request is split evenly, since a batch is held in memory."""

    def split(self, missing: int, foreseen: bool) -> tuple[int, int]:
        """The number of batches that make up for `missing` triples, and the size of each."""
        if not foreseen:
            missing = max(missing, self.guess)
            self.guess = min(2 * missing, self.largest_guess)
        batches = -(-missing // self.largest)
        return batches, -(-missing // batches)
