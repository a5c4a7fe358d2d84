"""A machine on which parties can run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Host:
    ssh: str
    """The destination that `ssh` is given. It is also the host's name in the results."""
    address: str | None = None
    """Where its peers reach it. By default, the host name that ssh's configuration gives."""
    slots: int = 1
    """How many parties it may run at a time."""
    python: str = "python3"
    ports: range | None = None
    """Where its parties may listen. By default, on any free port."""


@dataclass(frozen=True)
class Platform:
    """What a host's Python can load, in the words of `platform` and `sys`."""

    implementation: str
    version: tuple[int, int]
    system: str
    machine: str
    libc: tuple[str, str]
