"""Puts a record's files on the disk, so that no failure or race leaves half a record."""

import fcntl
import operator
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from selftrust.blobs import Blob, Stored, pieces
from selftrust.disk import sync_to_disk
from selftrust.errors import InputError, UsageError
from selftrust.protocols.mixnet import layout
from selftrust.protocols.mixnet.shuffle_statement import OUTPUT
from selftrust.threads import overlapped

Contents = Mapping[str, Blob]

STAGE = ".selftrust-partial-"
"""Folders whose names begin so are removed, so it must be a name that no user would choose."""
_APART = ".part"
_STAGED_INFO = "info"
"""Under this name, what a killed process leaves behind is no record."""


def check_free(folder: str | os.PathLike[str]) -> None:
    """Raise `UsageError` unless a record can be saved there. Hidden files do not count."""
    folder = Path(folder)
    with writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise UsageError(f"cannot write a record to {folder}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise UsageError(f"cannot write a record to {folder}: {nearest} is not writable")
        names = set(os.listdir(folder)) - {"lost+found"} if nearest == folder else set()
    if names & {layout.INFO, layout.PROOFS}:
        raise UsageError(f"{folder} holds a record, which is never overwritten; name a new folder")
    if any(not name.startswith(".") for name in names):
        raise UsageError(f"{folder} is not empty; name a new or empty folder for the record")


def create(folder: Path, files: Contents, extra: Contents) -> None:
    """The info file comes last, and without it a folder is no record."""
    _check_names(extra)
    with writing(folder):
        _recover(folder)
    check_free(folder)
    staged = {_STAGED_INFO if path == layout.INFO else path: data for path, data in files.items()}
    with writing(folder), ExitStack() as undo:
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            undo.callback(_remove_if_empty, folder)
        with staging(folder, staged | _set_apart(extra)) as stage:
            try:
                # Of two writers only one gets past this, as the target must be absent or empty.
                (stage / layout.PROOFS).rename(folder / layout.PROOFS)
            except OSError:
                check_free(folder)
                raise
            undo.callback(shutil.rmtree, folder / layout.PROOFS, ignore_errors=True)
            sources = dict(zip(extra, _set_apart(extra), strict=True))
            for name, source in (sources | {layout.INFO: _STAGED_INFO}).items():
                # Not a hard link, which memory sticks lack.
                (folder / name).touch(exist_ok=False)
                undo.callback((folder / name).unlink)
                (stage / source).replace(folder / name)
        sync_to_disk(folder, folder.parent)
        undo.pop_all()


def extend(folder: Path, before: Contents, after: Contents, extra: Contents) -> None:
    """Until `type` changes, no verifier reads the new files. Doing it twice does no harm."""
    _check_names(extra)
    with writing(folder), _locked(folder):
        _recover(folder)
        done = holds(folder / layout.TYPE, after[layout.TYPE])
        # Another program may have written these two in other words.
        expected = dict(after if done else before)
        del expected[layout.INFO], expected[layout.LAST_SHUFFLER]
        # Verificatum may keep the last list only as the shuffling's output.
        last = layout.of_party(OUTPUT, int(bytes(after[layout.LAST_SHUFFLER])))
        if not done and not os.path.lexists(folder / last):
            del expected[last]
        for path, data in expected.items():
            if not holds(folder / path, data):
                raise UsageError(f"{folder} holds another record than this one: {path} differs")
        for name, data in extra.items():
            if os.path.lexists(folder / name) and not holds(folder / name, data):
                raise UsageError(f"{folder / name} exists, and is never overwritten; move it away")

        kept = {layout.INFO, layout.LAST_SHUFFLER, *expected} - {layout.TYPE}
        new = {path: data for path, data in after.items() if path not in kept}
        with staging(folder, new | _set_apart(extra)) as stage:
            for path in new.keys() - {layout.TYPE}:
                (stage / path).replace(folder / path)
            sync_to_disk((folder / last).parent, folder / layout.PROOFS)
            (stage / layout.TYPE).replace(folder / layout.TYPE)
            sync_to_disk(folder / layout.PROOFS)
            for name, source in zip(extra, _set_apart(extra), strict=True):
                (stage / source).replace(folder / name)
        (folder / layout.SHUFFLED).unlink(missing_ok=True)
        sync_to_disk(folder)


def _check_names(extra: Contents) -> None:
    for name in extra:
        if name in ("", "..", layout.INFO, layout.PROOFS) or Path(name).name != name:
            raise UsageError(f"{name!r} cannot be the name of a file beside a record")


def _set_apart(extra: Contents) -> dict[str, Blob]:
    return {name + _APART: data for name, data in extra.items()}


def holds(path: Path, data: Blob) -> bool:
    """Whether there is a regular file with just these bytes."""
    with suppress(OSError, InputError):
        if path.is_file() and len(found := Stored.open(path)) == len(data):
            return all(map(operator.eq, pieces(found), pieces(data)))
    return False


def clear_stages(folder: Path, finish: Callable[[Path], bool]) -> None:
    """Remove the stages of writers that were killed, if `finish` says that it is done with them."""
    for stage in folder.glob(f"{STAGE}*"):
        with suppress(OSError), _opened(stage, os.O_DIRECTORY | os.O_NOFOLLOW) as descriptor:
            # A living writer locks its stage before it puts anything there.
            if not os.listdir(stage):
                continue
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if finish(stage):
                shutil.rmtree(stage)


def _recover(folder: Path) -> None:
    """Clear up after writers that were killed. One that had begun to move in is seen to its end."""

    def finish(stage: Path) -> bool:
        info = stage / _STAGED_INFO
        moved = (folder / layout.PROOFS).is_dir() and not (stage / layout.PROOFS).exists()
        if moved and info.exists() and is_vacant(folder / layout.INFO):
            for part in stage.glob(f"*{_APART}"):
                if is_vacant(folder / part.stem):
                    part.replace(folder / part.stem)
            info.replace(folder / layout.INFO)
            sync_to_disk(folder, folder.parent)
        return True

    clear_stages(folder, finish)


def is_vacant(path: Path) -> bool:
    """A name is claimed by an empty file before the real one takes its place."""
    return not os.path.lexists(path) or not path.lstat().st_size


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write a record to {folder}: {error.strerror}") from None


@contextmanager
def staging(folder: Path, files: Contents) -> Iterator[Path]:
    """A hidden folder that has the files on the disk, on the file system where they will stay."""
    with tempfile.TemporaryDirectory(prefix=STAGE, dir=folder) as name, _locked(Path(name)):
        paths = {Path(name, path): data for path, data in files.items()}
        longest_first = sorted(paths, key=lambda path: -len(paths[path]))
        sync_to_disk(*set(overlapped(partial(_write, path, paths[path]) for path in longest_first)))
        yield Path(name)


@contextmanager
def taking_turn(folder: Path) -> Iterator[None]:
    """One party at a time. What is wrong with the folder itself is for its writer to say."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(_locked(folder))
        yield


def _write(path: Path, data: Blob) -> Path:
    """It gives the folder, whose new entry is not yet on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(pieces(data))
    sync_to_disk(path)
    return path.parent


@contextmanager
def _opened(path: Path, flags: int = 0) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with _opened(folder, os.O_DIRECTORY) as descriptor:
        # Some network file systems cannot lock a folder.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
