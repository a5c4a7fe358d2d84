"""What a Python needs to run one revision's benchmarks."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Environment:
    """Folders on the coordinator.

    In an environment for another host, every folder is named by a hash of what went into it and
    never changes, so a host that has a folder of that name has its contents.
    """

    libraries: tuple[Path, ...]
    """For the front of `sys.path`, in order. One of them holds `selftrust_worker`."""
    files: Path | None = None
    """The tree with the user's benchmark files, if the campaign has any."""
    workdir: str = "."
    """The campaign's folder within `files`. Parties start there, and FILE is relative to it."""
