"""Runs protocol coroutines in step, so that they share their rounds."""

import types
from collections import deque
from collections.abc import Coroutine, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Post:
    """One coroutine's part of a round. Awaiting it gives what each party sent in its place."""

    label: str
    messages: Mapping[int, bytes] = field(repr=False)
    """For each party; one that is absent gets nothing."""
    sizes: Mapping[int, int]
    """Expected of each party; one that is absent must send nothing."""
    exact: bool = True
    """If false, the sizes are upper limits."""
    public: bool = False
    """Whether each party's message is the same for all, and enters the transcript."""

    def __await__(self) -> Generator["Post", dict[int, bytes], dict[int, bytes]]:
        return (yield self)


Task = Coroutine[Any, Any, None]


class Lockstep:
    """Tasks that take turns in the order of their starting.

    A task keeps its turn while it waits for anything but a round, such as a worker thread. So the
    order of everything that tasks do is the same at every party, whatever the timing.
    """

    def __init__(self) -> None:
        self._runnable: deque[tuple[Task, dict[int, bytes] | None]] = deque()
        self._posters: list[Task] = []
        self._posts: list[Post] = []

    def start(self, task: Task) -> None:
        self._runnable.append((task, None))

    @types.coroutine
    def advance(self) -> Generator[Any, Any, list[Post]]:
        """Run each task until it posts or ends. Gives all the posts that wait for a round."""
        runnable = self._runnable
        while runnable:
            task, reply = runnable[0]
            try:
                awaited = task.send(reply)
                while not isinstance(awaited, Post):
                    try:
                        outcome = yield awaited
                    except BaseException as error:
                        awaited = task.throw(error)
                    else:
                        awaited = task.send(outcome)
            except StopIteration:
                pass
            else:
                self._posters.append(task)
                self._posts.append(awaited)
            runnable.popleft()
        return self._posts.copy()

    def answer(self, replies: list[dict[int, bytes]]) -> None:
        """Give each post, in order, what the round brought for it."""
        self._runnable.extend(zip(self._posters, replies, strict=True))
        self._posters, self._posts = [], []

    def abandon(self) -> None:
        """Close the unfinished tasks, so that they erase what they hold."""
        runnable, posters = self._runnable, self._posters
        self._runnable, self._posters, self._posts = deque(), [], []
        for task in [task for task, _ in runnable] + posters:
            task.close()
