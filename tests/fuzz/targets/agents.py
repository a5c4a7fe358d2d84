"""The fields of an agent's messages, its workers' reports, and the archives that it is sent."""

import base64
import gzip
import io
import json
import os
import tarfile
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from selftrust.bench import listing
from selftrust.bench.environments import Unsuitable, platforms
from selftrust.bench.environments.environment import Environment
from selftrust.bench.host import Host
from selftrust.bench.hosts import Pool, delivery, link
from selftrust.bench.hosts.agent import cache, wire
from selftrust.bench.hosts.agent.serve import Agent
from selftrust.bench.hosts.run import Run
from selftrust.bench.hosts.station import Station
from selftrust.bench.model import Case
from selftrust.bench.records import CaseRecord, RunRecord
from selftrust.bench.store.execution import sample_row
from selftrust.errors import PeerLost
from tests.bench.samples import sample
from tests.fuzz.oracle import target
from tests.fuzz.rig import ignore

PLATFORM = {"implementation": "cpython", "version": [3, 12], "system": "Linux"}
PLATFORM |= {"machine": "x86_64", "libc": ["glibc", "2.36"]}
SAMPLE = asdict(sample(figures={"size": 1.5}))
SAMPLE = {key: value for key, value in SAMPLE.items() if key not in ("party", "host")}
ERROR = {"summary": "ValueError", "text": "Traceback", "secondhand": False}


def station_that_says(data, folder):
    """Its link has no process and no thread. It reads all when it first sends, or at `speak`."""
    (folder / "pipe").write_bytes(data)
    process = SimpleNamespace(stdin=True, returncode=0, terminate=ignore, kill=ignore, wait=ignore)

    def speak(*_):
        if not hasattr(process, "stdout"):
            process.stdout = (folder / "pipe").open("rb")
            station.link._read()

    outbox = SimpleNamespace(put=ignore, abandon=ignore)
    with (
        patch("subprocess.Popen", lambda *_, **__: process),
        patch("threading.Thread.start", ignore),
        patch.object(link, "Outbox", lambda *_: outbox),
    ):
        ssh = SimpleNamespace(connect=lambda _: link.Link([]))
        station = Station(Host("a.test", "127.0.0.1", slots=3), ssh)
        station.dial()
    outbox.put = station.speak = speak
    return station


def said(*messages):
    return b"".join(map(wire.encode, messages))


def reported(party, **report):
    return {"kind": "report", "party": party, "report": json.dumps(report)}


def ended(party):
    return {"kind": "ended", "party": party, "how": "exited with status 0", "output": "bye"}


def make_run(data, folder):
    """Of three parties, the third is absent."""
    station, case = station_that_says(data, folder), Case("mul", 3, options={"without": [3]})
    outcome = Run(case, {1: station, 2: station}).make({station: Environment((), None, "")}, 60)
    if outcome is None:
        raise PeerLost(ascii(station.link.lost + ""))
    for each in outcome.samples:
        row = sample_row(1, each)
        json.dumps(row, allow_nan=False)
        assert all(abs(n) < 2**63 for n in row.values() if type(n) is int), "no database holds it"
    records = [CaseRecord(SimpleNamespace(id=1), case, [RunRecord(1, 1, outcome)])]
    listing.case_table(records), listing.failures(records, in_full=True)
    return outcome


@target(PeerLost, runs=150)
def agent_messages(folder):
    (library := folder / "library").mkdir()
    environment = Environment((library,), None, "")

    def greet(data):
        (station := station_that_says(data, folder)).speak()
        try:
            station.greet()
            platforms.is_like_here(station.platform), platforms.markers(station.platform)
            with patch.object(platforms, "here", lambda: station.platform):
                platforms.require_kernel(station.platform, library)
            platforms.pip_options(station.platform), platforms.describe(station.platform)
        except (link.HostFault, Unsuitable) as fault:
            raise PeerLost(ascii(fault)) from None

    def deliver(data):
        delivery.deliver({station_that_says(data, folder): environment}, ignore)

    def clean(data):
        pool = Pool([], ssh_config=None, say=ignore)
        pool._stations = [station_that_says(data, folder)]
        pool.clean()

    yield said({"kind": "hello", "platform": PLATFORM}), greet
    yield said({"kind": "lacking", "names": ["library"]}, {"kind": "done", "problem": "a"}), deliver
    yield said({"kind": "done", "problem": None}, {"kind": "gone", "reason": "told to"}), clean
    run = [reported(1, cards=["a", "c"]), reported(2, cards=["b"]), reported(1, error=ERROR)]
    gone = {"kind": "gone", "reason": "told to"}
    yield said(*run, ended(1), ended(2), gone), lambda data: make_run(data, folder)


@target(PeerLost, runs=150)
def worker_reports(folder):
    """A benchmark's own code shares the process that writes them."""

    def parse(data):
        own = (line.decode(errors="replace") for line in data.split(b"\n"))
        first = [{"kind": "report", "party": 1, "report": line} for line in own]
        second = [reported(2, cards=["b"]), reported(2, sample=SAMPLE), ended(2)]
        outcome = make_run(said(*second, *first, ended(1)), folder)
        if outcome.error not in (None, "party 1 on a.test: ValueError"):
            raise PeerLost(ascii(outcome.error))

    for last in ({"sample": SAMPLE}, {"error": ERROR}):
        yield f"{json.dumps({'cards': ['a', 'c']})}\n{json.dumps(last)}".encode(), parse


def with_tar_checksums(data):
    blocks = [bytearray(data[at : at + 512]) for at in range(0, len(data), 512)]
    for block in (block for block in blocks if block[257:262] == b"ustar"):
        block[148:156] = b" " * 8
        block[148:155] = b"%06o\0" % sum(block)
    return b"".join(blocks)


@target(PeerLost, runs=60)
def agent_archives(folder):
    """Should the agent's guard fail, a double still keeps every write inside the folder."""

    def confined(name):
        write = getattr(Path, name)

        def checked(path, *arguments, **keywords):
            assert Path(os.path.realpath(path)).is_relative_to(folder.resolve()), "it escapes"
            return write(path, *arguments, **keywords)

        return patch.object(Path, name, checked)

    def unpack(data):
        answers = []
        agent = Agent(SimpleNamespace(put=answers.extend))
        with ExitStack() as stack:
            stack.enter_context(patch.dict(os.environ, XDG_CACHE_HOME=str(folder)))
            for name in ("mkdir", "open", "symlink_to", "chmod"):
                stack.enter_context(confined(name))
            agent._on_piece({"data": base64.b64encode(data)})
            agent._on_unpack({"name": "files", "is_library": False})
            with suppress(FileNotFoundError):
                cache.clean()
        if problem := json.loads(answers[0].partition(b" ")[2])["problem"]:
            raise PeerLost(ascii(problem))

    with tarfile.open(fileobj=(plain := io.BytesIO()), mode="w") as tar:
        kinds = {"a": tarfile.DIRTYPE, "a/b": tarfile.REGTYPE, "c": tarfile.SYMTYPE}
        for name, kind in (kinds | {"é": tarfile.LNKTYPE}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.size = kind, "a/b", 4 * (name == "a/b")
            tar.addfile(member, io.BytesIO(b"data"))
        seed = plain.getvalue()
    yield gzip.compress(seed, mtime=0), unpack
    yield seed, lambda data: unpack(gzip.compress(with_tar_checksums(data), 1))
