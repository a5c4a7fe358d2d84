"""A long task's progress on standard error: a bar on a terminal, a few plain lines elsewhere."""

import os
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from selftrust.wording import duration

if TYPE_CHECKING:
    from rich.progress import TaskID

_STEP = 0.25
_SHORTEST_PAUSE = 2.0
_LONGEST_PAUSE = 60.0
_WORTH_ADVICE = 60.0
"""The seconds that a task must be expected to take in all, for its advice to be shown."""


@dataclass(eq=False)
class Task:
    name: str
    started: float
    done: float = 0.0
    advice: str = ""
    _first_step: tuple[float, float] | None = None
    _due: float | None = None

    def advance(self, done: float, now: float) -> None:
        # The first step includes making keys and tables, so the pace is taken from its end.
        if self._first_step is None:
            self._first_step = (done, now) if done > 0 else None
        elif done > self._first_step[0]:
            first_done, first_time = self._first_step
            self._due = now + (1 - done) * (now - first_time) / (done - first_done)
        self.done = done

    def expect(self, done: float, due: float) -> None:
        """For a task that knows better than its pace when it will end."""
        self.done, self._due = done, due

    def time_left(self, now: float) -> str:
        """Empty until there is a pace."""
        if self._due is None:
            return ""
        left = f"about {duration(self._due - now)} left"
        is_long = self._due - self.started > _WORTH_ADVICE
        return f"{left} ({self.advice})" if self.advice and is_long else left


class View(Protocol):
    def show(self, task: Task, now: float) -> None:
        """Called several times a second."""

    def finish(self, task: Task, now: float) -> None:
        """Called for every task, whether it was shown or not."""

    def hide(self) -> None:
        """Make way for other output, until the next `show`."""


def make_view() -> View:
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    return Bars() if on_terminal and os.environ.get("TERM") != "dumb" else PlainLines()


class PlainLines:
    def __init__(self) -> None:
        self._last: dict[Task, tuple[float, float]] = {}

    def show(self, task: Task, now: float) -> None:
        left = task.time_left(now)
        done = task.done if left else 0.0
        if task in self._last:
            shown, when = self._last[task]
            advanced = done >= shown + _STEP or shown == 0 < done
            if now - when < (_SHORTEST_PAUSE if advanced else _LONGEST_PAUSE):
                return
        self._last[task] = done, now
        state = f"{done:.0%}, {left}" if left else "started"
        sys.stderr.write(f"{task.name}: {state}\n")

    def finish(self, task: Task, now: float) -> None:
        if self._last.pop(task, None):
            sys.stderr.write(f"{task.name}: done in {duration(now - task.started)}\n")

    def hide(self) -> None:
        """Lines are in nobody's way."""


class Bars:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        self._rows: dict[Task, TaskID] = {}
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}"),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            # Rich would move the lines to standard error, which matters unless both are on show.
            redirect_stdout=sys.stdout is not None and sys.stdout.isatty(),
        )

    def show(self, task: Task, now: float) -> None:
        if task not in self._rows:
            self._rows[task] = self._progress.add_task(task.name, total=1, left="")
        self._progress.update(self._rows[task], completed=task.done, left=task.time_left(now))
        if not self._progress.live.is_started:
            self._progress.start()
            # A process that is killed could not give the cursor back.
            self._progress.console.show_cursor()
        self._progress.refresh()

    def finish(self, task: Task, now: float) -> None:
        if task in self._rows:
            self.hide()
            self._progress.remove_task(self._rows.pop(task))

    def hide(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()
