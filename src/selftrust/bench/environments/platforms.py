"""What a host can load, compared with this interpreter."""

import platform as this
import re
import sys
from pathlib import Path

from selftrust.bench.environments.failures import Unsuitable
from selftrust.bench.host import Platform

_OLDEST_PYTHON = (3, 11)


def here() -> Platform:
    version = sys.version_info[:2]
    return Platform(
        sys.implementation.name, version, this.system(), this.machine(), this.libc_ver()
    )


def is_like_here(host: Platform) -> bool:
    """Whether it can load whatever this interpreter can."""
    return (
        _kind(host) == _kind(here())
        and tuple(host.version) == here().version
        and _numbers(host.libc[1]) >= _numbers(here().libc[1])
    )


def require_kernel(host: Platform, library: Path) -> None:
    """Raise unless the host can load the selftrust in `library`, whose kernel was built here."""
    if host.implementation.lower() != "cpython" or tuple(host.version) < _OLDEST_PYTHON:
        raise Unsuitable(
            f"its Python is {host.implementation} {_dotted(host.version)}; "
            f"set `python` to CPython {_dotted(_OLDEST_PYTHON)} or later"
        )
    if _kind(host) != _kind(here()):
        raise Unsuitable(
            f"it is {describe(host)}, but the kernel is built for {describe(here())}; "
            "run the campaign from a machine like the hosts"
        )
    needed = max(
        (
            _numbers(version.decode())
            for kernel in library.glob("selftrust/_kernel*.so")
            for version in re.findall(rb"\0GLIBC_([\d.]+)(?=\0)", kernel.read_bytes())
        ),
        default=(),
    )
    if host.libc[0] == "glibc" and _numbers(host.libc[1]) < needed:
        raise Unsuitable(
            f"it has glibc {host.libc[1]}, but the kernel built here needs {_dotted(needed)}; "
            "run the campaign from the machine with the oldest system"
        )


def describe(host: Platform) -> str:
    libc = f" with {' '.join(host.libc).strip()}" if host.libc[0] else ""
    return f"{host.system} on {host.machine}{libc}"


def markers(host: Platform | None) -> dict[str, str]:
    """The environment markers in which a suitable host can differ from this interpreter."""
    if host is None or tuple(host.version) == here().version:
        return {}
    version = _dotted(host.version)
    full = dict.fromkeys(["python_full_version", "implementation_version"], f"{version}.0")
    return {"python_version": version, **full}


def pip_options(host: Platform) -> list[str]:
    """What makes pip choose wheels for a suitable host."""
    options = ["--only-binary=:all:", f"--python-version={_dotted(host.version)}"]
    if host.libc[0] != "glibc":
        return options
    newest = _numbers(host.libc[1])[1]
    tags = [f"manylinux_2_{minor}" for minor in range(newest, 4, -1)] + ["manylinux2014"]
    return options + [f"--platform={tag}_{host.machine}" for tag in tags]


def _kind(host: Platform) -> tuple[str, str, str, bool]:
    # Only some versions of Python can name musl.
    glibc = host.libc[0] == "glibc"
    return host.implementation.lower(), host.system.lower(), host.machine.lower(), glibc


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version))


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
