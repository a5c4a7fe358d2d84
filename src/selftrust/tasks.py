"""Work that may be done in this process or on other machines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from selftrust.errors import PeerLost, UsageError


@dataclass(frozen=True)
class Task:
    """A call that gives the same bytes wherever it runs, and may be repeated.

    `function` belongs to a module of this package. The arguments are a few hundred bytes of
    numbers, text, bytes and tuples of those: they name files and ranges, and never hold rows.
    A worker may see other files, so a result must show its caller what was read for it.
    """

    function: Callable[..., bytes]
    arguments: tuple[object, ...]

    def __call__(self) -> bytes:
        return self.function(*self.arguments)


class Workers(Protocol):
    def run(self, tasks: Iterable[Task]) -> Iterator[bytes]:
        """The results in the tasks' order. A task's error is raised in the place of its result.

        Only a bounded number of tasks is taken ahead of the results that have been asked for.
        """


def check_workers(workers: object) -> None:
    """A number of cores, an address and a Dask client, which has a `run` too, are easy mistakes."""
    if workers is not None and (not hasattr(workers, "run") or hasattr(workers, "submit")):
        raise UsageError(
            "workers must be what `with selftrust.cluster.connect(address) as workers` gives, "
            f"not of the type {type(workers).__name__}"
        )


def unreadable_result() -> PeerLost:
    """It is a fault of the workers, and so no verdict on the record."""
    return PeerLost("a worker has given an answer that cannot be read; mend that worker or stop it")


class Here:
    """This thread. The kernel spreads each of a task's calls over the cores."""

    def run(self, tasks: Iterable[Task]) -> Iterator[bytes]:
        return (task() for task in tasks)
