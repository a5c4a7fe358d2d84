"""Whole files: read within a bound, decoded as editors save them, and written all or nothing."""

import codecs
import os
import re
import secrets
from pathlib import Path

from selftrust.errors import InputError, UsageError

StrPath = str | os.PathLike[str]

_CHUNK = 1 << 24
# Two CRs before an LF are one line end that was converted twice. Each file that `cat` has joined
# may bring its own byte-order mark.
_LINE_END = re.compile("(?:\r\r?\n|\r|\n)\ufeff?")


def read_file(path: StrPath, most: int | None = None) -> bytes:
    """Without `most`, the bound is a quarter of the memory: using a list takes a few copies."""
    most = most or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4
    chunks: list[bytes] = []
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe does not tell its size.
            while max(size, len(chunks) * _CHUNK - _CHUNK) <= most and (chunk := file.read(_CHUNK)):
                chunks.append(chunk)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if max(size, sum(map(len, chunks))) > most:
        raise InputError(f"{path}: it has more than {most:,} bytes; is it the right file?")
    return b"".join(chunks)


def decode_text(name: str, data: bytes) -> str:
    """The text, with no byte-order mark and with LF for every line end."""
    encoding = _encoding(data)
    try:
        text = _plain(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = _plain(data[: error.start].decode(encoding)).count("\n") + 1
        problem = f"line {line} is not {encoding.upper()} text; save the file as UTF-8"
        raise InputError(f"{name}: {problem}") from None
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise InputError(f"{name}: line {line} has a NUL character; save the file as UTF-8 text")
    return text


def _plain(text: str) -> str:
    if "\r" not in text and "\ufeff" not in text:
        return text
    return _LINE_END.sub("\n", text.lstrip("\ufeff"))


def _encoding(data: bytes) -> str:
    # The mark of UTF-32 begins with that of UTF-16, so it comes first.
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if data.startswith("\ufeff".encode(encoding)):
            return encoding
    # Without a mark, a stray NUL must not turn UTF-8 into UTF-16 that means something else.
    if b"\0" in data and not data.startswith(codecs.BOM_UTF8):
        for encoding in ("utf-16-le", "utf-16-be"):
            if re.match(
                "[\x01-\xff]{2,}\\Z|[\x01-\xff]{4}|[\x01-\xff]*[\r\n]", _head(data, encoding)
            ):
                return encoding
    return "utf-8"


def _head(data: bytes, encoding: str) -> str:
    return data[:8].decode(encoding, errors="replace")


def check_new(path: StrPath) -> None:
    """Raise what `write_file` would, so that no work is done in vain."""
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already; remove it, or choose another name")
    if not os.path.isdir(folder := Path(path).parent):
        raise UsageError(f"cannot write {path}: there is no folder {folder}")


def write_file(path: StrPath, data: bytes) -> None:
    """Create a file that is whole from its first moment. Nothing is ever overwritten."""
    check_new(path)
    draft = Path(path).with_name(f".selftrust-{secrets.token_hex(8)}.part")
    try:
        with open(draft, "xb") as file:
            try:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                _publish(draft, path)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _publish(draft: Path, path: StrPath) -> None:
    try:
        os.link(draft, path)
    except OSError:
        # Either the name was taken meanwhile, or the file system has no links, as on a USB stick.
        check_new(path)
        os.rename(draft, path)
