"""A whole campaign as on a LAN: SSH hosts, two revisions, PostgreSQL and a browser."""

import csv
import json
import signal
from collections import Counter

import pytest

from tests.bench.browser import browser, visit  # noqa: F401
from tests.bench.campaign.rig import commit, git
from tests.bench.postgres import PASSWORD, cluster, postgres_url  # noqa: F401
from tests.bench.sshd import sshd  # noqa: F401
from tests.launch import rig
from tests.launch.rig import bench, eventually, is_running  # noqa: F401

pytestmark = [pytest.mark.services, rig.linux_only, pytest.mark.timeout(900)]

CAMPAIGN = """
    name = "powers <b>&</b>"
    repeats = 2
    hosts = ["n1", "closed", "n2", {{ ssh = "n3", address = "127.0.0.3" }}]
    ssh_config = "{config}"
    revision = ["v1", "v2"]

    [[benchmark]]
    function = "bench.py:power"
    parties = [2, 3]
    params = {{ gate = "{gate}" }}
    preprocessing = "insecure"
"""

# The fourth run to start waits for ever, and notes its processes.
BENCHMARK = """
    import asyncio, os, pathlib
    from method import fourth_power

    async def power(rt, timer, gate):
        with open(f"{gate}/{rt.id}", "a+") as log:
            print(os.getpid(), file=log, flush=True)
            if len(pathlib.Path(log.name).read_text().split()) == 4 and rt.id == 1:
                await asyncio.Event().wait()
        x = rt.input(1, 3)
        async with timer:
            y = fourth_power(x)
        assert await rt.open(y) == 81
"""
BY_SQUARING = "def fourth_power(x):\n    square = x * x\n    return square * square\n"
ONE_BY_ONE = "def fourth_power(x):\n    return x * x * x * x\n"


def test_a_killed_campaign_resumes_and_its_results_are_read(
    bench,  # noqa: F811
    sshd,  # noqa: F811
    postgres_url,  # noqa: F811
    browser,  # noqa: F811
    tmp_path_factory,
    monkeypatch,
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(rig, "PATIENCE", 600)
    folder, gate = bench.folder, tmp_path_factory.mktemp("gate")
    commits = {
        "v1": commit(folder, "v1", {"bench.py": BENCHMARK, "method.py": BY_SQUARING}),
        "v2": commit(folder, "v2", {"method.py": ONE_BY_ONE}),
    }
    bench.write("raise SystemExit('the work tree was used')", "method.py")
    bench.write(CAMPAIGN.format(config=sshd.config, gate=gate), "c.toml")
    untouched = git(folder, "status", "--porcelain")

    def selftrust(*arguments, status=0):
        command = bench.start("bench", *arguments, "--db", postgres_url)
        assert command.finish() == status, command.err
        assert PASSWORD not in command.out + command.err
        return command

    def started(party):
        log = gate / str(party)
        return [*map(int, log.read_text().split())] if log.exists() else []

    killed = bench.start("bench", "run", "c.toml", "--db", postgres_url)
    eventually(lambda: len(started(1)) == 4 or killed.process.poll() is not None)
    killed.process.send_signal(signal.SIGKILL)
    assert killed.finish() == -signal.SIGKILL, killed.err
    eventually(lambda: not any(is_running(pid) for party in (1, 2, 3) for pid in started(party)))

    resumed = selftrust("run", "c.toml")
    assert "5 of 8 runs" in resumed.err
    assert "closed" in resumed.err
    assert len(started(1)) == 9
    assert git(folder, "status", "--porcelain") == untouched
    eventually(lambda: not any(any(sshd.temporary(name).iterdir()) for name in sshd.names))

    selftrust("export", "--out", "results.csv")
    with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    places = Counter((row["revision"], row["parties"], row["repeat"], row["party"]) for row in rows)
    assert len(places) == len(rows) == 2 * (2 + 3) * 2
    assert {(row["revision"], row["commit"], row["timed_triples"]) for row in rows} == {
        ("v1", commits["v1"], "2"),
        ("v2", commits["v2"], "3"),
    }
    # Each party had a host of its own, and the same one at both revisions.
    seats = {(row["parties"], row["repeat"], row["party"], row["host"]) for row in rows}
    assert len(seats) == len({(n, repeat, host) for n, repeat, _, host in seats}) == len(rows) / 2
    assert {row["host"] for row in rows} == {"n1", "n2", "n3"}

    comparison = selftrust("compare", "v1", "v2", "--metric", "triples", "--json", status=5)
    ratios = [pair["ratio"] for pair in json.loads(comparison.out)["pairs"]]
    assert ratios == pytest.approx([1.5, 1.5])
    selftrust("compare", "v2", "v1", "--metric", "triples")

    selftrust("report", "--out", "report.html")
    assert PASSWORD not in (folder / "report.html").read_text()
    assert visit(browser, folder / "report.html") == ([], [])
    text = browser.find_element("tag name", "body").text
    assert all(words in text for words in ("powers <b>&</b>", "v1", "v2", "n3"))
    assert any(plot.size["width"] > 200 for plot in browser.find_elements("tag name", "svg"))
