"""A worker that runs the Python text in its parameters, and helpers for tests that use it."""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from selftrust.bench.environments.environment import Environment
from selftrust.bench.model import PHASES, Case

WORKER = f"""
import faulthandler, json, os, signal, subprocess, sys, time
faulthandler.register(signal.SIGUSR1)
order = json.loads(input())
party, params, figures = order["party"], order["params"], {{}}

def send(**report):
    os.write(int(sys.argv[1]), json.dumps(report).encode() + b"\\n")

def fail(summary, secondhand=False):
    send(error=dict(summary=summary, text=summary + " in full", secondhand=secondhand))
    os._exit(1)

exec(params.get("before", ""))
if order["parties"] > 1:
    send(cards=[f"card {{party}}", *(f"spare {{n}}" for n in range(order["spares"]))])
    figures["cards"] = json.loads(input())["cards"]
exec(params.get("script", ""))
cost = dict(wall_seconds=1, cpu_seconds=1, rounds=0, bytes_sent=0, triples=0, peak_memory=1)
send(sample=dict(
    processor="", kernel_path="", python="", version="", operations=1,
    costs=dict.fromkeys({PHASES!r}, cost),
    figures=dict.fromkeys(map(json.dumps, dict(figures, order=order).items()), 0),
))
"""

# Each party starts a child in its process group and one outside it, and names all three processes.
FAMILY = """
children = [subprocess.Popen(["sleep", "100"], start_new_session=apart).pid
            for apart in (False, sys.platform == "linux")]
with open(params["pipe"], "w") as pipe:
    print(json.dumps([order["scratch"], [os.getpid(), *children]]), file=pipe)
"""

_COORDINATOR = """
import json, sys
from pathlib import Path
from selftrust.bench.host import Host
from selftrust.bench.hosts import Pool, link
from tests.bench.hosts.scripted import FAMILY, environment_in, run

folder, pipe, names, config, link.PATIENCE = json.loads(sys.argv[1])
with Pool([Host(name) for name in names], ssh_config=config, say=print) as pool:
    script = FAMILY + "while not os.path.exists(params['pipe'] + '.go'): time.sleep(0.05)"
    print(run(pool, environment_in(Path(folder)), script, 2, pipe=pipe).error)
"""


def environment_in(folder):
    library, files = folder / "library-1", folder / "files-1"
    (library / "selftrust_worker").mkdir(parents=True, exist_ok=True)
    (library / "selftrust_worker" / "__main__.py").write_text(WORKER)
    (files / "campaign").mkdir(parents=True, exist_ok=True)
    (files / "campaign" / "data.txt").write_text("fresh")
    return Environment((library,), files, "campaign")


def run(pool, environment, script="", parties=3, *, seed="s", time_limit=60, case=None, **params):
    case = Case("scripted", parties, params={"script": script, **params}, **(case or {}))
    return pool.run(case, lambda _: environment, seed=seed, time_limit=time_limit)


def seen(outcome, name):
    """What each party has put into `figures` under a name. A true figure is a number, so the
    value travels in the figure's name."""
    assert outcome.error is None, outcome.output
    return [dict(map(json.loads, sample.figures))[name] for sample in outcome.samples]


class Families:
    """The processes and scratch folders of the parties that run `FAMILY`."""

    def __init__(self, folder):
        self.pipe = str(folder / "families")
        os.mkfifo(self.pipe)
        self._file = open(self.pipe, "r+b", buffering=0)  # noqa: SIM115
        self._processes, self._folders = [], []

    def meet(self, count):
        for _ in range(count):
            assert select.select([self._file], [], [], 60)[0], "a party has not started"
            scratch, processes = json.loads(self._file.readline())
            self._folders.append(Path(scratch).parent)
            self._processes += processes

    def remains(self):
        folders = [folder for folder in self._folders if folder.exists()]
        return folders + [process for process in self._processes if _exists(process)]

    def wait_until_gone(self):
        deadline = time.monotonic() + 60
        while self.remains() and time.monotonic() < deadline:
            time.sleep(0.02)
        assert self.remains() == []

    def close(self):
        self._file.close()


def _exists(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


@contextmanager
def coordinator(folder, families, names=(), config=None, patience=30):
    """A process whose two parties are running, and will be until the file PIPE.go appears."""
    settings = json.dumps([str(folder), families.pipe, names, config and str(config), patience])
    with subprocess.Popen(
        [sys.executable, "-c", _COORDINATOR, settings],
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            families.meet(2)
            assert len(families.remains()) == 8
            yield process
        finally:
            process.kill()
