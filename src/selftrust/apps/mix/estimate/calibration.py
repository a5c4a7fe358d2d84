"""Runs `mix run` and `verify` on a few short lists, and measures them from outside."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from selftrust.apps.mix.estimate import meter
from selftrust.apps.mix.estimate.plan import Plan
from selftrust.errors import UsageError
from selftrust.protocols.mixnet import formats, layout
from selftrust.protocols.mixnet.descriptions import describe

ROUNDS = 3
"""Starting the parties is half of a short run, so one disturbed run would tilt the whole line."""

_MESSAGES, _GROUP = "messages.txt", "group.txt"


class Spent(NamedTuple):
    cpu_seconds: float
    """Of all processes."""
    memory: int
    """The peak of the largest one."""


@dataclass(frozen=True)
class Sample:
    rows: int
    mix: Spent
    verify: Spent
    record: int
    """The bytes of the whole folder."""
    input: int
    """Those of the encrypted list."""
    published: int
    """Those of the files that one party has made and sent."""


def calibrate(plan: Plan, rows: int, progress: Callable[[float], object]) -> list[Sample]:
    """At three sizes, of which `rows` is the largest."""
    sizes, samples = [rows // 10, rows // 2, rows] * ROUNDS, []
    progress(0.0)
    for size in sizes:
        try:
            with tempfile.TemporaryDirectory(prefix="selftrust-") as folder:
                samples.append(_sample(plan, size, Path(folder)))
        except OSError as error:
            raise UsageError(
                f"cannot calibrate: {error.strerror}; TMPDIR must name a folder with room"
            ) from None
        progress(sum(sample.rows for sample in samples) / sum(sizes))
    return [_typical([s for s in samples if s.rows == size]) for size in sorted(set(sizes))]


def _typical(runs: list[Sample]) -> Sample:
    def middle(spent: Iterable[Spent]) -> Spent:
        seconds, memory = zip(*spent, strict=True)
        return Spent(median_low(seconds), median_low(memory))

    mix, verify = middle(run.mix for run in runs), middle(run.verify for run in runs)
    return replace(runs[0], mix=mix, verify=verify)


def sample_messages(plan: Plan, rows: int) -> list[bytes]:
    """They fill their rows and differ, which is the dearest case."""
    size = plan.group.message_capacity * plan.columns
    return [os.urandom(size).hex()[:size].encode() for _ in range(rows)]


def _sample(plan: Plan, rows: int, folder: Path) -> Sample:
    formats.write_file(folder / _MESSAGES, (line + b"\n" for line in sample_messages(plan, rows)))
    formats.write_file(folder / _GROUP, describe(plan.group).encode())
    common = ["--allow-weak", *([f"--threads={plan.threads}"] if plan.threads else [])]
    shape = [f"--width={plan.width}", f"--key-width={plan.key_width}", f"--group={_GROUP}"]
    parties = [f"--local={plan.parties}", f"--threshold={plan.threshold}"]
    mix = _run(folder, "mix", "run", _MESSAGES, "--out=record", *parties, *shape, *common)
    verify = _run(folder, "verify", "record", *common)
    record = folder / "record"

    def size(pattern: str) -> int:
        return sum(path.stat().st_size for path in record.glob(pattern) if path.is_file())

    return Sample(
        rows, mix, verify, size("**/*"), size(layout.INPUT), size(layout.of_party("*", 1))
    )


def _run(folder: Path, *words: str) -> Spent:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", meter.__name__, *words],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as child:
        try:
            output, errors = child.communicate()
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGTERM)
            child.communicate()  # The pipes close when the command has ended its parties.
            raise
    if child.returncode:
        lines = errors.decode(errors="replace").strip().splitlines() or ["it was killed"]
        raise UsageError(f"a run of the calibration failed: {lines[-1].removeprefix('Error: ')}")
    # Something in Python's start-up may have printed before the meter.
    if not (found := re.search(rb"\n(\d{1,9}\.\d{6}) (\d{1,18})\n", output)):
        raise UsageError("a run of the calibration has given no figures that can be read")
    return Spent(float(found[1]), int(found[2]))
