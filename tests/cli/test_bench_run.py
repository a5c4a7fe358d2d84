"""`selftrust bench run` and `clean`, with real parties and a real database."""

import re
import signal
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from selftrust.bench.environments import Builder, BuildFailed
from selftrust.bench.hosts import Pool
from selftrust.bench.model import Outcome
from selftrust.bench.store import Execution, open_database
from tests.bench.campaign.rig import MUL, OWN, commit, git
from tests.launch.rig import EXAMPLES, eventually, is_running, linux_only
from tests.net.commands import assert_refused, invoke

DATABASE = "selftrust-bench.sqlite"
ALONE = OWN + "parties = 1\n"
TRIVIAL = "async def f(rt, timer, **params):\n    async with timer: pass\n"


@pytest.fixture(autouse=True)
def _private_places(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("SELFTRUST_BENCH_DB", raising=False)


def stored():
    with open_database(DATABASE, create=False) as database:
        return database.cases()


def run(*arguments):
    return invoke("bench", "run", "c.toml", *arguments)


def test_a_campaign_of_multiplications(bench):
    bench.write(
        """
        name = "multiplication"
        repeats = 1

        [[benchmark]]
        name = "mul"
        parties = [2, 3]
        count = 100
        preprocessing = "insecure"
        """,
        "c.toml",
    )
    command = bench.start("bench", "run", "c.toml")
    assert command.finish() == 0, command.err
    assert command.out.startswith("Campaign 1: multiplication\nmul count=100")
    assert command.err.count("Warning: with insecure") == 1
    samples = [record.runs[0].outcome.samples for record in stored()]
    assert [[sample.party for sample in each] for each in samples] == [[1, 2], [1, 2, 3]]
    assert {sample.costs["timed"].triples for each in samples for sample in each} == {100}


def test_the_examples_function(bench):
    function = EXAMPLES / "benchmarks/scores.py"
    bench.write(function.read_text(), "scores.py")
    text = '[[benchmark]]\nfunction = "scores.py:best_score"\nparams.rows = 2\nparties = 3\n'
    bench.write(text + 'without = 2\npreprocessing = "insecure"', "c.toml")
    result = run("--repeats", 1)
    assert result.exit_code == 0, result.stderr
    assert [sample.party for sample in stored()[0].runs[0].outcome.samples] == [1, 3]


def test_a_dry_run_and_a_mistake_leave_nothing_behind(bench):
    bench.write('hosts = ["a.invalid", "b.invalid"]\n' + MUL + "parties = 2\nwarmup = 1", "c.toml")
    result = run("--dry-run", "--repeats", 1)
    case = "mul parties=2 count=100 mode=parallel"
    assert (result.stdout, result.stderr) == (f"{case}, warm-up\n{case}, repeat 1\n", "")
    bench.write(MUL + MUL + "cuont = 1", "c.toml")
    assert_refused(run(), "c.toml, line 5: there is no key 'cuont'")
    assert [path.name for path in bench.folder.iterdir()] == ["c.toml"]


def test_failed_runs_are_stored_and_the_campaign_goes_on(bench):
    bench.write(
        """
        import os, time

        async def f(rt, timer, fault):
            print("about to", fault, flush=True)
            async with timer:
                assert fault != "wrong", "the result is wrong"
                if fault == "crash":
                    os._exit(7)
                if fault == "hang":
                    time.sleep(600)
        """,
        "bench.py",
    )
    hang = ALONE + 'params.fault = "hang"\ntime_limit = 0.2\n'
    bench.write(hang + ALONE + 'params.fault = ["wrong", "crash", "none"]', "c.toml")
    result = run("--repeats", 1)
    assert result.exit_code == 5
    assert "fault=wrong, repeat 1: " in result.stderr
    assert "3 of 4 runs failed" in result.stderr
    hung, wrong, crashed, fine = (record.runs[0].outcome for record in stored())
    assert "0.2 s" in hung.error
    assert "the result is wrong" in wrong.error
    assert "about to crash" in crashed.output
    assert (fine.error, len(fine.samples)) == (None, 1)
    assert stored()[0].campaign.finished


def test_a_failure_names_its_line_and_repeats_no_warning(bench):
    source = """
        async def f(rt, timer):
            print("Warning: my own", flush=True)
            assert rt is None
        """
    bench.write(source.lstrip("\n"), "bench.py")
    bench.write(OWN + 'parties = 2\npreprocessing = "insecure"', "c.toml")
    result = run("--repeats", 1, "--db", DATABASE)
    assert "`selftrust bench list 1 --errors` with the same --db shows why" in result.stderr
    outcome = stored()[0].runs[0].outcome
    assert outcome.error.endswith(": bench.py, line 3: AssertionError")
    assert set(re.findall("Warning: .*", outcome.output)) == {"Warning: my own"}


def test_a_revision_that_cannot_be_built_fails_alone(bench, monkeypatch):
    commit(bench.folder, "broken", {"bench.py": TRIVIAL})
    bench.write("repeats = 1\n" + ALONE + 'revision = "broken"\nwarmup = 1\n' + ALONE, "c.toml")
    build = Builder.environment

    def environment(self, revision, platform):
        if revision.label:
            raise BuildFailed("broken does not compile", "error[E0308]")
        return build(self, revision, platform)

    monkeypatch.setattr(Builder, "environment", environment)
    result = run()
    assert result.exit_code == 5
    assert "broken does not compile" in result.stderr
    [broken], [fine] = (record.runs for record in stored())
    assert "error[E0308]" in broken.outcome.output
    assert (broken.repeat, fine.outcome.error) == (1, None)


@pytest.mark.services
@linux_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes(bench, stop):
    bench.write(
        """
        import os, pathlib, time

        async def f(rt, timer, step):
            with open("log", "a") as log:
                log.write(f"{step} ")
            async with timer:
                if step == 2 and not os.path.exists("go"):
                    pathlib.Path(f"{os.getpid()}.pid").touch()
                    time.sleep(600)
        """,
        "bench.py",
    )
    second = OWN + 'parties = 2\npreprocessing = "insecure"\nparams.step = 2'
    bench.write("repeats = 1\n" + ALONE + "params.step = 1\n" + second, "c.toml")
    command = bench.start("bench", "run", "c.toml")
    eventually(lambda: len(list(bench.folder.glob("*.pid"))) == 2)
    command.process.send_signal(stop)
    assert command.finish() == (-stop if stop == signal.SIGKILL else 128 + stop)
    eventually(lambda: not any(is_running(path.stem) for path in bench.folder.glob("*.pid")))
    [first], [] = (record.runs for record in stored())

    (bench.folder / "go").touch()
    result = run()
    assert result.exit_code == 0, result.stderr
    assert "Resuming campaign 1" in result.stderr
    [kept], [added] = (record.runs for record in stored())
    assert (kept, added.outcome.error) == (first, None)
    assert (bench.folder / "log").read_text() == "1 2 2 2 2 "


def test_a_signal_while_a_run_is_stored_loses_nothing(bench, monkeypatch):
    bench.write("async def f(rt, timer): raise ValueError", "bench.py")
    bench.write(ALONE + "repeats = 1", "c.toml")
    add = Execution.add

    def interrupted_add(*arguments):
        signal.raise_signal(stop)
        add(*arguments)

    monkeypatch.setattr(Execution, "add", interrupted_add)
    for stop in (signal.SIGHUP, signal.SIGTERM):
        before = signal.signal(stop, signal.SIG_DFL)  # `nohup` would have one ignored.
        try:
            assert run("--fresh").exit_code == 128 + stop
        finally:
            signal.signal(stop, before)
    # Both are resumed, and a failure from before the interruption still counts.
    for number in (2, 1):
        result = run()
        assert result.exit_code == 5
        assert f"Resuming campaign {number} " in result.stderr
        assert "0 of 1 run to make" in result.stderr


def test_progress_warnings_and_a_finished_campaign_run_again(bench, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)

    def take_time(self, case, *_, **__):
        clock.now += case.params["count"]
        return Outcome(datetime.now(UTC), ["here"], error="too slow")

    monkeypatch.setattr(Pool, "run", take_time)
    monkeypatch.setattr("selftrust.bench.runner.time", clock)
    monkeypatch.setattr("selftrust.cli.bench.terminal.time", clock)
    bench.write("repeats = 2\nsecurity = 8\n" + MUL + "count = [10, 40]", "c.toml")
    for number in (1, 2):
        errors = run().stderr
        assert errors.count("Warning: --security is below 40") == 1
        assert re.findall(f"Campaign {number}: (.*)", errors) == [
            "25%, about 30 s left",
            "50%, about 50 s left",
            "75%, about 10 s left",
        ]


def test_too_few_hosts_leave_the_campaign_resumable(bench, monkeypatch):
    bench.write("#!/bin/sh\necho 'No route to host' >&2\nexit 255\n", "bin/ssh").chmod(0o755)
    monkeypatch.setenv("PATH", str(bench.folder / "bin"), prepend=":")
    bench.write(MUL + "parties = 2", "c.toml")
    result = run("--host", "a.invalid", "--host", "b.invalid")
    assert result.exit_code == 4
    assert "a.invalid" in result.stderr
    assert "The same command resumes campaign 1." in result.stderr
    [record] = stored()
    assert (record.campaign.finished, list(record.runs)) == (None, [])


def test_names_stay_text(bench):
    name = "$(touch x); [red]<b>'%s\x1b[2J"
    toml = name.replace("\x1b", "\\u001b")
    bench.write(TRIVIAL, "a b;$(touch x).py")
    bench.write(
        f'name = "{toml}"\nrepeats = 1\n[[benchmark]]\nfunction = "a b;$(touch x).py:f"\n'
        f'title = "{toml}"\nparties = 1\nparams.text = "{toml}"',
        "c.toml",
    )
    for result in (run("--dry-run"), run()):
        assert result.exit_code == 0, result.stderr
        assert name.replace("\x1b", "\\x1b") in result.stdout
        assert "\x1b" not in result.output
    [record] = stored()
    assert record.campaign.name == record.case.title == record.case.params["text"] == name
    assert not (bench.folder / "x").exists()


def test_clean_empties_the_cache_and_keeps_the_results(bench):
    commit(bench.folder, "v1", {"bench.py": TRIVIAL})
    bench.write(ALONE + 'revision = "v1"\nrepeats = 1', "c.toml")
    assert run().exit_code == 0
    assert list((bench.folder / "cache").rglob("bench.py"))
    git(bench.folder, "tag", "-d", "v1")
    result = invoke("bench", "clean", "c.toml")
    assert (result.exit_code, result.stdout[:5]) == (0, "Freed")
    assert not list((bench.folder / "cache").rglob("bench.py"))
    assert len(stored()[0].runs) == 1
