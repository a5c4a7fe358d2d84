"""Folders that are filled once, appear whole, and never change."""

import atexit
import contextlib
import fcntl
import functools
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from selftrust.bench.environments.failures import BuildFailed
from selftrust.bench.model import Value, digest
from selftrust.errors import UsageError

Say = Callable[[str], None]

_LAYOUT = "v1"
_IN_USE = "in-use"


class Cache:
    def __init__(self, say: Say) -> None:
        self.say = say

    @functools.cached_property
    def root(self) -> Path:
        try:
            root = _home() / _LAYOUT
            _use(root)
        except (OSError, RuntimeError) as error:
            self.say(f"The cache cannot be written ({error}), so nothing is kept for next time.")
            root = Path(tempfile.mkdtemp(prefix="selftrust-environments-"))
            atexit.register(shutil.rmtree, root, ignore_errors=True)
        return root

    def folder(self, kind: str, key: Value, fill: Callable[[Path], object]) -> Path:
        """The folder for `key`. If there is none yet, `fill` is given an empty one.

        What `fill` puts beside that folder is deleted afterwards.
        """
        # The tag stands for the byte code in the folder.
        name = f"{kind}-{digest([key, sys.implementation.cache_tag])[:24]}"
        folder = self.root / name
        if not folder.is_dir():
            try:
                with self._locked(name):
                    if not folder.is_dir():
                        self._build(folder, fill)
            except OSError as error:
                raise BuildFailed(f"cannot build {folder}: {error}") from None
        return folder

    @contextlib.contextmanager
    def workshop(self, name: str) -> Iterator[Path]:
        """A folder that does change, for one builder at a time."""
        with self._locked(name):
            (self.root / name).mkdir(exist_ok=True)
            yield self.root / name

    def _build(self, folder: Path, fill: Callable[[Path], object]) -> None:
        prefix = f".{folder.name}.unfinished-"
        for abandoned in self.root.glob(f"{prefix}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory("", prefix, self.root, True) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            fill(draft)
            draft.rename(folder)

    @contextlib.contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self.root / f".{name}.lock", "ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.say(f"Waiting for another campaign, which is building {name}")
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def byte_compile(folder: Path) -> None:
    """By hash, since the times of files may not survive the way to a host."""
    import compileall
    import py_compile
    import re

    tests = re.compile(re.escape(str(folder)) + r".*/(tests?|SelfTest)/")
    mode = py_compile.PycInvalidationMode.CHECKED_HASH
    with warnings.catch_warnings(action="ignore"):
        compileall.compile_dir(folder, force=True, rx=tests, quiet=2, invalidation_mode=mode)


def clean() -> int:
    """Empty the cache, and return the number of bytes freed."""
    home = _home()
    if not home.is_dir():
        return 0
    try:
        with open(home / _IN_USE, "ab") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise UsageError(f"a campaign is using {home}; wait until it ends") from None
            return sum(_remove(path) for path in list(home.iterdir()) if path.name != _IN_USE)
    except OSError as error:
        raise UsageError(f"cannot empty {home}: {error.strerror}") from None
    finally:
        _use.cache_clear()


def _remove(path: Path) -> int:
    # It is moved first, so that an interruption leaves no half of a folder under its name.
    with tempfile.TemporaryDirectory(prefix="removed-", dir=path.parent) as bin_:
        path.rename(Path(bin_, path.name))
        return sum(
            Path(parent, name).lstat().st_size
            for parent, _, names in os.walk(bin_)
            for name in names
        )


def _home() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "selftrust" / "environments"


@functools.cache
def _use(root: Path) -> None:
    """Keep other processes from emptying the cache for as long as this one lives."""
    root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    fcntl.lockf(os.open(root.parent / _IN_USE, os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_SH)
    root.mkdir(mode=0o700, exist_ok=True)
    tempfile.TemporaryFile(dir=root).close()
