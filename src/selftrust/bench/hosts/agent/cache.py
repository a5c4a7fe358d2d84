"""The folders that a host keeps from one campaign to the next. Each is whole or absent."""

import compileall
import contextlib
import os
import shutil
import tarfile
import tempfile
import threading
import warnings
from importlib.util import cache_from_source
from pathlib import Path
from typing import IO

# No party imports a library's own tests, which would take as long to compile as all the rest.
_TEST_FOLDERS = frozenset({"test", "tests"})


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "selftrust" / "hosts"


def _made() -> Path:
    cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    return cache_folder()


def _staging() -> tempfile.TemporaryDirectory[str]:
    """A private folder from which a rename reaches the cache."""
    return tempfile.TemporaryDirectory(prefix=".", dir=_made(), ignore_cleanup_errors=True)


def spool() -> IO[bytes]:
    """A file without a name for an archive on its way in."""
    return tempfile.TemporaryFile(prefix=".", dir=_made())


def unpack(archive: IO[bytes], name: str, *, is_library: bool, stop: threading.Event) -> None:
    """Add a folder. Others may add the same one meanwhile, and the first to finish wins."""
    target = cache_folder() / name
    with _staging() as staging:
        tree = Path(staging).resolve() / "tree"
        tree.mkdir()
        with tarfile.open(fileobj=archive, mode="r:gz") as tar:
            for member in tar:
                if stop.is_set():
                    return
                _extract(tar, member, tree)
        for source in list(tree.rglob("*.py")) if is_library else ():
            if stop.is_set() or target.is_dir():
                return
            if _TEST_FOLDERS.isdisjoint(source.relative_to(tree).parts):
                _compile(source)
        try:
            tree.rename(target)
        except OSError:
            if not target.is_dir():
                raise


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, tree: Path) -> None:
    # The filters of `tarfile` are missing before Python 3.11.4.
    path = tree / member.name
    if not path.resolve().is_relative_to(tree):
        raise ValueError(f"{member.name!r} lies outside its folder")
    if member.isdir():
        path.mkdir(exist_ok=True)
    elif member.issym():
        path.symlink_to(member.linkname)
    elif (source := _content(tar, member)) is not None:
        with source, path.open("xb") as file:
            shutil.copyfileobj(source, file)
        path.chmod(0o755 if member.mode & 0o100 else 0o644)


def _content(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes] | None:
    try:
        return tar.extractfile(member)
    except (KeyError, RecursionError):
        raise ValueError(f"{member.name!r} is a link to no file of the archive") from None


def _compile(source: Path) -> None:
    """Unless the coordinator has the same version of Python, and has sent its byte code along."""
    if not os.path.exists(cache_from_source(str(source))):
        with warnings.catch_warnings(action="ignore"):
            compileall.compile_file(source, quiet=2)


def clean() -> None:
    if not cache_folder().is_dir():
        return
    folders = list(cache_folder().iterdir())
    with _staging() as staging:
        for folder in folders:
            # Hosts that share a home folder clean it at the same time.
            with contextlib.suppress(FileNotFoundError):
                folder.rename(Path(staging, folder.name))
