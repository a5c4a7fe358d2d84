"""Runs pip, so that it never outlives the coordinator."""

import contextlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from selftrust.bench.environments.copies import metadata_file
from selftrust.bench.environments.failures import BuildFailed

# The pipe on standard input ends when the coordinator does, however it dies. The shell in the
# background then kills the process group, with every compiler in it.
_TETHER = 'exec 3<&0 </dev/null; (read line <&3; kill -s KILL 0) & exec "$@" 3<&-'


def run_tool(command: Sequence[str], folder: Path, purpose: str, **variables: str) -> None:
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", *command],
            cwd=folder,
            env={**os.environ, **variables},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process:
            status = process.wait()
        if status != 0:
            log.seek(0)
            output = log.read().decode(errors="replace")
            raise BuildFailed(f"cannot {purpose}: {_cause(output, status)}", output)


def pip(arguments: Sequence[str], folder: Path, purpose: str, **variables: str) -> None:
    quiet = {"PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_USER": "0"}
    anywhere = {"PIP_REQUIRE_VIRTUALENV": "0"}
    run_tool([*pip_command(), *arguments], folder, purpose, **quiet, **anywhere, **variables)


@contextlib.contextmanager
def selftrust_withheld() -> Iterator[dict[str, str]]:
    """Variables under which pip takes an empty wheel for selftrust, even for a build's needs."""
    with tempfile.TemporaryDirectory() as scratch:
        constraints = Path(scratch, "constraints.txt")
        constraints.write_text(f"selftrust @ {_stand_in(Path(scratch)).as_uri()}\n")
        yield {
            name: f"{os.environ.get(name, '')} {constraints.as_uri()}".strip()
            for name in ("PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT")
        }


def unpack_project(source: Path, target: Path, purpose: str, **variables: str) -> None:
    """Build the wheel of the project in `source`, and put its contents in `target`."""
    with tempfile.TemporaryDirectory(dir=target.parent) as wheels:
        pip(["wheel", "--no-deps", "--wheel-dir", wheels, "."], source, purpose, **variables)
        built = [str(wheel) for wheel in Path(wheels).glob("*.whl")]
        install = ["install", "--no-deps", "--no-index", "--no-compile", "--target", str(target)]
        pip([*install, *built], Path(wheels), purpose)


def pip_command() -> list[str]:
    """An environment that uv has made has no pip, but its Python or uv can supply one."""
    python = [sys.executable, "-P"]
    if importlib.util.find_spec("pip"):
        return [*python, "-m", "pip"]
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    for folder in filter(None, [sysconfig.get_config_var("WHEEL_PKG_DIR"), bundled]):
        for wheel in Path(folder).glob("pip-*.whl"):
            return [*python, str(wheel / "pip")]
    if uv := shutil.which("uv"):
        return [uv, "tool", "run", "--python", sys.executable, "pip"]
    raise BuildFailed(f"{sys.executable} has neither pip nor ensurepip; install pip or uv")


def _stand_in(folder: Path) -> Path:
    """An empty wheel that satisfies whatever asks for selftrust."""
    name, text = metadata_file()
    info = name.partition("/")[0]
    wheel = folder / f"{info.removesuffix('.dist-info')}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(name, text)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return wheel


def _cause(output: str, status: int) -> str:
    """The line that says most: a compiler's or Python's error, or else the first of pip's."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    for pattern in (
        r"error\[E\d+\]|[\w.]+(Error|Exception): ",
        r"ERROR: No matching",
        r"(?i:error): (?!subprocess-exited|metadata-generation)",
    ):
        for line in lines:
            if re.match(pattern, line):
                return re.sub(r"^(?i:error): ", "", line)
    return lines[-1] if lines else f"the tool ended with status {status}"
