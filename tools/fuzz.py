"""Runs the targets of tests/fuzz under atheris, which steers by the coverage of Python code.

    python tools/fuzz.py CORPUS --seconds 600 [TARGET ...]

CORPUS is a folder outside the repository, and a later run goes on from it. A third of the CPU time
is shared equally. The rest goes, in turns, to the targets that have just found new coverage.
Ctrl-C ends the run early, with its report. There, `late` counts the inputs that a target kept in
the second half of its last turn: at 0 it has levelled off.
"""

import argparse
import contextlib
import mmap
import os
import random
import struct
import sys
import tempfile
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

TURNS = 3
SHORTEST_TURN = 1.0
_COUNTS = struct.Struct("QQ")


@dataclass
class Tally:
    executions: int = 0
    seconds: float = 0.0
    late: int = 0
    """The inputs that were kept in the second half of the last turn."""
    is_broken: bool = False

    @property
    def promise(self) -> float:
        return (1 + self.late) ** 0.5


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.is_file())


def fuzz(target, corpus: Path, scratch: Path, seconds: float, counts: mmap.mmap) -> None:
    """One turn. It takes a process, as libFuzzer can start only once and never returns."""
    import atheris

    from selftrust.threads import set_threads
    from tests.fuzz.mutations import LONGEST, mutate
    from tests.fuzz.oracle import Finding, capped_memory

    set_threads(1)
    prepared = target.prepare(scratch)
    kept, findings = corpus / target.name, corpus / "findings" / target.name
    for folder in (kept, findings):
        folder.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(prepared.inputs):
        (kept / f"seed-{number}").write_bytes(data)
    executions, end, halfway = 0, None, None

    def change(data: bytes, most: int, seed: int) -> bytes:
        nonlocal end
        # The turn starts when the corpus has been read, however long that has become.
        end = end or time.process_time() + seconds
        draw = random.Random(seed)
        if not data or draw.random() < 0.1:
            data = draw.choice(prepared.inputs)
        if draw.random() < 0.5:
            return data[:1] + mutate(data[1:], draw)[: most - 1]
        return data[:1] + atheris.Mutate(data[1:] or b"\0", min(most - 1, 2 * len(data) + 64))

    def run(data: bytes) -> None:
        nonlocal executions, halfway
        try:
            prepared.judge(data or b"\0")
        except Finding as finding:
            path = findings / finding.place
            if not path.exists() or len(data) < path.stat().st_size:
                path.write_bytes(data)
        executions += 1
        counts[:8] = struct.pack("Q", executions)
        left = seconds if end is None else end - time.process_time()
        if halfway is None and left < seconds / 2:
            halfway = len(os.listdir(kept))
        if left < 0:
            counts[:] = _COUNTS.pack(executions, max(0, len(os.listdir(kept)) - halfway))
            os._exit(0)

    # libFuzzer keeps the input with which the kernel ends the process, or never comes back.
    flags = [f"-artifact_prefix={findings}/", f"-max_len={LONGEST}", "-reload=0"]
    flags += ["-timeout=600", "-report_slow_units=600"]  # By the wall clock, so both are generous.
    atheris.Setup([sys.argv[0], str(kept), *flags], run, custom_mutator=change)
    with capped_memory():
        atheris.Fuzz()


def take_turn(target, corpus: Path, seconds: float, tally: Tally) -> None:
    counts = mmap.mmap(-1, _COUNTS.size)
    with tempfile.TemporaryDirectory() as scratch, open(corpus / f"{target.name}.log", "w") as log:
        sys.stdout.flush()
        if not (child := os.fork()):
            try:
                os.dup2(log.fileno(), 2)
                fuzz(target, corpus, Path(scratch), seconds, counts)
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        _, status, usage = os.wait4(child, 0)
    executions, tally.late = _COUNTS.unpack(counts)
    tally.executions += executions
    tally.seconds += usage.ru_utime + usage.ru_stime
    tally.is_broken |= status != 0


def still_found(target, corpus: Path) -> list[str]:
    """Try the kept findings again. Those that have been mended join the corpus."""
    from tests.fuzz.oracle import Finding, capped_memory

    lines, paths = [], files_in(corpus / "findings" / target.name)
    if not paths:
        return lines
    with tempfile.TemporaryDirectory() as scratch, capped_memory():
        prepared = target.prepare(Path(scratch))
        for path in paths:
            if path.name.startswith(("crash-", "timeout-", "oom-")):
                lines.append(f"{path}: it ended the process; remove the file once that is mended")
                continue
            try:
                prepared.judge(path.read_bytes() or b"\0")
            except Finding as finding:
                lines.append(f"{path}: {finding}")
            else:
                path.replace(corpus / target.name / f"mended-{path.name}")
    return lines


def load_lazy_parts() -> None:
    """Otherwise each turn would instrument them anew."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("selftrust.apps.", "selftrust.protocols.")):
            for export in getattr(module, "__all__", ()):
                getattr(module, export)


def share_out(targets, corpus: Path, seconds: float) -> dict[str, Tally]:
    tallies = {target.name: Tally() for target in targets}
    with contextlib.suppress(KeyboardInterrupt):
        for turns in range(TURNS, 0, -1):
            left = seconds - sum(tally.seconds for tally in tallies.values())
            unit = left / turns / sum(tally.promise for tally in tallies.values())
            for target, tally in zip(targets, tallies.values(), strict=True):
                if turns == TURNS or unit * tally.promise >= SHORTEST_TURN:
                    take_turn(target, corpus, unit * tally.promise, tally)
                    print(f"{target.name}: {tally}", file=sys.stderr)
    return tallies


def report(tallies: dict[str, Tally], findings: dict[str, list[str]], corpus: Path) -> bool:
    """Whether anything is wrong."""
    rows = [
        (n, each.executions, each.seconds, len(files_in(corpus / n)), each.late, len(findings[n]))
        for n, each in tallies.items()
    ]
    print(f"{'target':24}{'executions':>12}{'CPU s':>8}{'corpus':>8}{'late':>6}{'findings':>10}")
    for row in (*rows, ("all", *map(sum, list(zip(*rows, strict=True))[1:]))):
        print("{:24}{:12,}{:8.0f}{:8,}{:6,}{:10}".format(*row))
    lines = [line for found in findings.values() for line in found]
    lines += [f"{n} stopped early; see {corpus / n}.log" for n in tallies if tallies[n].is_broken]
    print(*lines, sep="\n")
    return bool(lines)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("targets", nargs="*", help="all, if none is named")
    parser.add_argument("--seconds", type=float, default=600, help="of CPU time, for all together")
    arguments = parser.parse_intermixed_args()
    try:
        import atheris
    except ImportError:
        parser.error("atheris is missing; install it with .venv/bin/pip install atheris")
    with atheris.instrument_imports(include=["selftrust"]):
        from tests.fuzz.catalogue import TARGETS

        if unknown := set(arguments.targets) - set(TARGETS):
            parser.error(f"there is no target {unknown.pop()}; choose from {', '.join(TARGETS)}")
        load_lazy_parts()
        corpus = arguments.corpus.absolute()
        corpus.mkdir(parents=True, exist_ok=True)
        targets = [TARGETS[name] for name in dict.fromkeys(arguments.targets or TARGETS)]
        tallies = share_out(targets, corpus, arguments.seconds)
        findings = {target.name: still_found(target, corpus) for target in targets}
    return report(tallies, findings, corpus)


if __name__ == "__main__":
    sys.exit(main())
