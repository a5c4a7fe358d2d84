"""Chooses the files on disk that travel with a campaign."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from selftrust.bench.environments.git import Repository
from selftrust.errors import InputError

MOST_BYTES = 200_000_000
MOST_FILES = 20_000

_LEFT_OUT = frozenset(
    {".git", ".hg", ".svn", ".cache", ".tox", ".nox", ".hypothesis", ".ipynb_checkpoints"}
    | {"__pycache__", "node_modules", ".ssh", ".gnupg"}
)
_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
"""What a virtual environment or a cache has at its top."""


def choose(folder: Path) -> tuple[Path, list[Path]]:
    """The top of the campaign's repository, or else its folder, and the files worth sending."""
    try:
        repository = Repository.at(folder)
    except InputError:
        return folder, _limited(folder, walk(folder))
    if repository.root is None or _is_ignored(repository, folder):
        return folder, _limited(folder, walk(folder))
    return repository.root, _limited(repository.root, _listed(repository, repository.root))


def lay_out(
    folder: Path, top: Path, paths: Iterable[Path], named: Sequence[str]
) -> tuple[Path, dict[str, Path]]:
    """A base under which each of `named` can be reached from `folder`, and the files by name."""
    wanted = {Path(os.path.normpath(folder / file)): folder / file for file in named}
    base = Path(os.path.commonpath([folder, top, *(path.parent for path in wanted)]))
    files = {**{path: path for path in [folder, *paths]}, **wanted}
    return base, {str(place.relative_to(base)): source for place, source in files.items()}


def _is_ignored(repository: Repository, folder: Path) -> bool:
    try:
        return folder != repository.root and bool(repository.ask("check-ignore", str(folder)))
    except InputError:
        return False


def _listed(repository: Repository, root: Path) -> Iterator[Path]:
    skipped = {root: False}

    def is_skipped(folder: Path) -> bool:
        if folder not in skipped:
            skipped[folder] = is_skipped(folder.parent) or _is_left_out(folder)
        return skipped[folder]

    for name in repository.names("ls-files", "-z", "--cached", "--others", "--exclude-standard"):
        path = root / name
        if not path.is_dir():
            if not is_skipped(path.parent):
                yield path
        elif is_skipped(path):
            continue
        elif (path / ".git").exists() and not path.is_symlink():
            yield from _listed(Repository.at(path), path)
        else:
            yield from walk(path)


def walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links are followed, since what they lead to is not on the host, unless they lead back."""
    real = folder.resolve()
    passed = (*above, folder.parent.resolve())
    if folder.is_symlink() and any(earlier.is_relative_to(real) for earlier in passed):
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        return
    for path in paths:
        if not os.path.isdir(path):
            yield path
        elif not _is_left_out(path):
            yield from walk(path, (*above, real))


def _is_left_out(folder: Path) -> bool:
    return folder.name in _LEFT_OUT or any(os.path.exists(folder / mark) for mark in _MARKS)


def _is_database(path: Path) -> bool:
    for ending in ("-wal", "-shm", "-journal"):
        if path.name.endswith(ending) and path.name != ending:
            return _is_database(path.with_name(path.name.removesuffix(ending)))
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def _limited(top: Path, paths: Iterable[Path]) -> list[Path]:
    chosen, size = [], 0
    for path in paths:
        if path.name == ".git" or not os.path.isfile(path) or _is_database(path):
            continue
        chosen.append(path)
        size += path.stat().st_size
        if size > MOST_BYTES or len(chosen) > MOST_FILES:
            excess = f"{MOST_BYTES // 10**6} MB" if size > MOST_BYTES else f"{MOST_FILES:,} files"
            raise InputError(
                f"{top} holds more than {excess}, too much to send to hosts; move the campaign "
                "to a folder of its own, or have git ignore what the benchmarks do not need"
            )
    return chosen
