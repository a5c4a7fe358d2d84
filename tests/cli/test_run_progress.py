"""What is shown of long tasks."""

import io
import sys
from types import SimpleNamespace

from selftrust.cli import display
from selftrust.cli.progress import Bars, PlainLines, Task, make_view
from tests.launch.rig import eventually


class Terminal(io.StringIO):
    def isatty(self):
        return True


def follow(view, seconds):
    # Its start is slow, which says nothing of its pace.
    task = Task("making 9 triples", started=-10)
    for now in range(1, seconds):
        task.advance(now / seconds, now)
        view.show(task, now)
    view.finish(task, seconds)


def test_a_few_plain_lines_away_from_a_terminal(capsys):
    view = make_view()
    assert isinstance(view, PlainLines)
    follow(view, 64)
    assert capsys.readouterr() == (
        "",
        "making 9 triples: started\n"
        "making 9 triples: 5%, about 61 s left\n"
        "making 9 triples: 30%, about 45 s left\n"
        "making 9 triples: 55%, about 29 s left\n"
        "making 9 triples: 80%, about 13 s left\n"
        "making 9 triples: done in 74 s\n",
    )


def test_a_bar_on_a_terminal_that_is_erased_at_the_end(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    view = make_view()
    assert isinstance(view, Bars)
    follow(view, 4)
    assert "about 2 s left" in terminal.getvalue()
    assert terminal.getvalue().endswith("\x1b[2K")
    assert sys.stderr is terminal


def test_only_tasks_that_last_are_mentioned(monkeypatch):
    monkeypatch.setattr(sys, "stderr", stderr := io.StringIO())
    shown = display.Display(600)
    shown.progress("brief", 0.0)
    shown.progress("brief", 1.0)
    monkeypatch.setattr(display, "_QUIET_TIME", 0)
    shown.progress("long", 0.0)
    eventually(stderr.getvalue)
    shown.progress("long", 1.0)
    shown.close()
    assert [line[:13] for line in stderr.getvalue().splitlines()] == [
        "long: started",
        "long: done in",
    ]


def test_advice_is_shown_only_if_the_task_takes_over_a_minute(monkeypatch):
    def line(pace):
        shown = display.Display(600)
        shown.close()
        for step in range(3):
            monkeypatch.setattr(display, "time", SimpleNamespace(monotonic=[pace * step].pop))
            shown.progress("making 9 triples\nbuy them", step / 10)
        return shown._tasks["making 9 triples"].time_left(2 * pace)

    assert line(5.9) == "about 48 s left"
    assert line(6.1) == "about 49 s left (buy them)"
