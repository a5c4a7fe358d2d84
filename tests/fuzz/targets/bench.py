"""The benchmarker: campaigns, the lines of agents, and what a revision says that it needs.

Such files name other files and repositories. Doubles keep a mutant from reading any.
"""

from pathlib import Path
from unittest.mock import patch

from selftrust.bench import environments
from selftrust.bench.campaign.reader import read_campaign, read_pool
from selftrust.bench.environments.requirements import Needs, parse_pyproject, read_requirements
from selftrust.bench.hosts.agent import wire
from selftrust.bench.model import Revision
from selftrust.errors import InputError
from tests.fuzz.oracle import target
from tests.fuzz.rig import EXAMPLES, TESTS, in_file

SHIPPED = TESTS.parent / "src/selftrust/bench/shipped"
POOL = b"""seed = 7
hosts = ["a.test", { ssh = "b.test", address = "127.0.0.1", slots = 2, ports = "9000-9009" }]
[[benchmark]]
name = "mul"
revision = ["HEAD", "v1"]
parties = 3
without = [3]
warmup = 1
time_limit = 1.5
"""
FITS = b"""[[benchmark]]
name = "mul"
count = [10, 20]
ratio = { axis = "count", of = 20, to = 10, metric = "rounds" }
[benchmark.fit]
against = "count"
per = "parties"
metric = "cpu_seconds"
published = [{ source = "A", a = 1.5, b = 2, unit = "ms" }]
"""


@target(runs=80)
def campaigns(folder):
    function = (EXAMPLES / "benchmarks/scores.py").read_bytes()

    def source(self, revision, file):
        if file != "benchmarks/scores.py":
            raise InputError("there is no such file")
        return function

    def load(path):
        revisions = {"resolve": lambda _, label: Revision(label), "on_disk": lambda _: Revision("")}
        with (
            patch.multiple(environments, **revisions),
            patch.object(environments.Builder, "source", source),
        ):
            return read_campaign(str(path))

    shipped = [SHIPPED / f"{name}.toml" for name in ("orlandi-figure-4", "orlandi-table-1")]
    seeds = [path.read_bytes() for path in (EXAMPLES / "campaign.toml", *shipped)]
    return [(seed, in_file(folder / "campaign.toml", load)) for seed in (*seeds, POOL, FITS)] + [
        (POOL, in_file(folder / "pool.toml", lambda path: read_pool(str(path))))
    ]


@target(ValueError, runs=200)
def agent_lines(folder):
    """On a `ValueError`, a link gives its host up and says why."""

    def load(path):
        with path.open("rb") as file:
            for message in wire.receive(file.fileno(), 60):
                assert isinstance(message["kind"], str)

    messages = [{"kind": "lacking", "names": ["a"]}, {"kind": "gone", "reason": "told to"}]
    yield b"Welcome!" + b"".join(map(wire.encode, messages)), in_file(folder / "pipe", load)


@target(environments.BuildFailed, runs=200)
def requirements(folder):
    read_bytes = Path.read_bytes

    def confined(path):
        if path.parent != folder.resolve():
            raise FileNotFoundError(2, "No such file or directory")
        return read_bytes(path)

    def load(path):
        with patch.object(Path, "read_bytes", confined):
            Needs().add(read_requirements(path))

    (folder / "more.txt").write_text("six\n")
    lines = b"b[x]>=1 ; os_name=='a' # why\n-r more.txt\n-e ./own\n-c 'c.txt'\na==1 \\\n --hash=0\n"
    yield lines, in_file(folder / "requirements.txt", load)

    def declared(data):
        table = parse_pyproject(data)
        table.get("tool", {}).get("setuptools-rust")
        Needs().add(table.get("project", {}).get("dependencies", []))

    yield b'[project]\nname = "a"\ndependencies = ["numpy"]\n[tool.b]\n', declared
