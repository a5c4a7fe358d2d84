"""Writes a result file whole or not at all."""

import contextlib
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TextIO

from selftrust.errors import UsageError

_SQLITE_HEADER = b"SQLite format 3\0"
_SUFFIXES = {"html": (".html", ".htm"), "csv": (".csv",), "json": (".json",)}
_OWN_STARTS = (b"<!DOCTYPE html>", b'"campaign",', b'{"format": "selftrust-samples"')


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str], kind: str | None = None) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` when the block ends without an error.

    "-" stands for standard output. With `kind`, a file that is plainly something else is refused.
    """
    try:
        if path in ("-", "/dev/stdout"):
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
            yield sys.stdout
            sys.stdout.flush()
            return
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device must stay what it is.
            with _open(Path(path), "w") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        if target.exists():
            with target.open("r+b") as old:
                start = old.read(64)
            if start.startswith(_SQLITE_HEADER):
                raise UsageError(f"{path} is a database; give another file to --out")
            if kind and not _may_replace(target, start, kind):
                raise UsageError(
                    f"{path} exists and is no {kind.upper()} file; "
                    "remove it, or give another file to --out"
                )
        draft = target.with_name(f".selftrust-{secrets.token_hex(8)}.part")
        try:
            with _open(draft, "x") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _may_replace(file: Path, start: bytes, kind: str) -> bool:
    return not start or start.startswith(_OWN_STARTS) or file.suffix.lower() in _SUFFIXES[kind]


def _open(path: Path, mode: Literal["w", "x"]) -> TextIO:
    return open(path, mode, encoding="utf-8", errors="backslashreplace", newline="")
