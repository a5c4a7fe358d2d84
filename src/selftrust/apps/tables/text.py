"""A table's bytes as text, and its cells in messages."""

import codecs
import re

from selftrust.errors import InputError, UsageError
from selftrust.protocols.mixnet.formats.text import LONGEST_LINE, decode_text, too_long

_SIGNATURES = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods or .numbers) or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a compressed file",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich-text document",
    b"<?xml": "an XML document",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
}
# What other code pages look like when they are taken for Windows-1252: whole words of accented
# letters, or a sign in the middle of a word.
_GARBLED = re.compile(r"[^\0-\x7f\xa0]{4}|[A-Za-z][£¥§±³¹¼-¾×÷†‡‰„][a-z]|[£¥][a-z]{3}|[¨¯¸ˆ˜ƒ]")
_LONGEST_QUOTATION = 40


def decode(name: str, data: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text, with LF for every line end. What is not Unicode is taken as Windows-1252."""
    text = _decode(name, data, encoding, notes)
    start = 0
    while len(text) - start > LONGEST_LINE:
        if not (start := text.rfind("\n", start, start + LONGEST_LINE + 1) + 1):
            raise InputError(f"{name}: {too_long(LONGEST_LINE)}")
    return text


def _decode(name: str, data: bytes, encoding: str | None, notes: list[str]) -> str:
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"{name}: this is {kind}; save the table as CSV")
    # Old DOS programs end a file with Ctrl-Z.
    data = data.replace(b"\n\x1a", b"\n") if data.endswith(b"\n\x1a") else data
    if encoding is not None and not data.startswith(codecs.BOM_UTF8):
        return decode_text(name, _recode(name, data, encoding))
    try:
        return decode_text(name, data)
    except InputError:
        if b"\0" in data or data.startswith(codecs.BOM_UTF8):
            raise
    text = decode_text(name, data.decode("cp1252", "replace").encode())
    partly_unicode = not data.decode(errors="ignore").isascii()
    if odd := re.search("[^\0-\x7f]" if partly_unicode else f"\ufffd|{_GARBLED.pattern}", text):
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(
            f"{name}: line {line}: the file is neither UTF-8 nor Western Windows text; "
            "save it as CSV UTF-8, or name its encoding, as in --encoding cp1251"
        )
    notes.append(f"{name}: read as Windows-1252; if names look wrong, give --encoding")
    return text


def _recode(name: str, data: bytes, encoding: str) -> bytes:
    try:
        if not encoding.isprintable():  # Python would pass over such characters in a name.
            raise LookupError
        return data.decode(encoding).encode()
    except LookupError:
        raise UsageError(f"there is no encoding {quoted(encoding)}; try cp1250 or cp932") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{name}: line {line} is not {encoding} text; check --encoding") from None


def quoted(cell: str) -> str:
    """Short, on one line, and with nothing that a terminal would obey."""
    return repr(cell if len(cell) <= _LONGEST_QUOTATION else cell[:_LONGEST_QUOTATION] + "...")
