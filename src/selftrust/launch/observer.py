"""What parties tell whoever started them while they run."""

from collections.abc import Sequence


class Observer:
    """Ignores everything; a subclass shows or forwards it. Any thread may call the methods."""

    def waiting(self, absent: Sequence[str]) -> None:
        """The parties that have not arrived, as messages name them. Empty when all have."""

    def progress(self, task: str, done: float) -> None:
        """The fraction `done` of `task` is finished. It runs from 0 to 1.

        A second line of `task` is advice, for showing only if the task takes long.
        """

    def output(self, party: int, line: bytes, *, is_error: bool) -> None:
        """A party's process wrote a line, given without its end, to standard output or error."""
