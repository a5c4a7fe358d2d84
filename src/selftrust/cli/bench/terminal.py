"""What the commands that reach a campaign's hosts share."""

import contextlib
import time

import click

from selftrust.bench.terminal import plain
from selftrust.cli.progress import Task, View, make_view

_QUIET_TIME = 1.0

host_option = click.option(
    "--host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="An SSH host, in place of the campaign's. Repeat it for several.",
)


def say(line: str) -> None:
    # A reader of the progress who has gone away must not end the campaign.
    with contextlib.suppress(OSError):
        click.echo("\n".join(map(plain, line.split("\n"))), err=True)


class Terminal:
    """A campaign's news and progress. It has no thread, which would compete with the parties."""

    def __init__(self, name: str) -> None:
        self._task = Task(name, time.monotonic())
        self._view: View | None = None

    def say(self, line: str) -> None:
        self.close()
        say(line)

    def progress(self, done: float, seconds_left: float | None) -> None:
        now = time.monotonic()
        if seconds_left is None:
            return
        self._task.expect(done, now + seconds_left)
        if now + seconds_left - self._task.started >= _QUIET_TIME:
            self._view = self._view or make_view()
            with contextlib.suppress(OSError):
                self._view.show(self._task, now)

    def close(self) -> None:
        if self._view is not None:
            with contextlib.suppress(OSError):
                self._view.hide()
