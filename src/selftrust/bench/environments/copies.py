"""Copies of files on disk, named by their contents."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import selftrust
from selftrust.bench.environments.cache import Cache, byte_compile
from selftrust.bench.environments.snapshot import walk
from selftrust.errors import InputError

_PACKAGE = Path(selftrust.__file__).resolve().parent


def worker(cache: Cache) -> Path:
    """This installation's benchmarks, under a name that no revision has."""
    files = files_under(_PACKAGE / "bench" / "worker", "selftrust_worker")
    return copy_files(cache, "worker", files)


def linked_selftrust(cache: Cache) -> Path:
    """Leads local parties to the package that this process has imported, however it found it."""
    return cache.folder(
        "link", str(_PACKAGE), lambda draft: (draft / "selftrust").symlink_to(_PACKAGE)
    )


def copied_selftrust(cache: Cache) -> Path:
    files = files_under(_PACKAGE, "selftrust")
    for name in [name for name in files if Path(name).match("selftrust/_kernel.*.so")]:
        del files[name]
    # The kernel keeps to the stable ABI, though an editable install names it for one Python.
    from selftrust import _kernel

    files["selftrust/_kernel.abi3.so"] = Path(_kernel.__file__)
    return copy_files(cache, "selftrust", files, dict([metadata_file()]))


def metadata_file() -> tuple[str, str]:
    """The name and text of the least metadata that stands for this selftrust."""
    import importlib.metadata

    version = importlib.metadata.version("selftrust")
    text = f"Metadata-Version: 2.1\nName: selftrust\nVersion: {version}\n"
    return f"selftrust-{version}.dist-info/METADATA", text


def files_under(folder: Path, prefix: str = "") -> dict[str, Path]:
    paths = filter(os.path.isfile, walk(folder))
    return {str(Path(prefix, path.relative_to(folder))): path for path in paths}


def copy_files(
    cache: Cache, kind: str, files: Mapping[str, Path], texts: Mapping[str, str] | None = None
) -> Path:
    """A folder with `files` and `texts` under their names. A folder among `files` stays empty."""

    def fill(draft: Path) -> None:
        place_files(files, draft)
        for name, text in (texts or {}).items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")
        byte_compile(draft)

    return cache.folder(kind, [{name: _identify(files[name]) for name in files}, texts], fill)


def place_files(files: Mapping[str, Path], target: Path) -> None:
    for name, source in files.items():
        if source.is_dir():
            (target / name).mkdir(parents=True, exist_ok=True)
        else:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target / name)


def _identify(path: Path) -> tuple[str, bool] | None:
    if path.is_dir():
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest(), os.access(path, os.X_OK)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
