"""The plaintexts.* files beside a record. People read them in place of the proved plaintexts."""

import codecs
import re
from itertools import zip_longest

from selftrust.errors import UsageError, VerificationError
from selftrust.protocols.mixnet.elgamal import Plaintexts
from selftrust.protocols.mixnet.folder import Folder
from selftrust.protocols.mixnet.formats import FORMATS, dump_plaintexts
from selftrust.protocols.mixnet.record import Record
from selftrust.protocols.mixnet.verifier_steps import step
from selftrust.wording import counted

NAME = "plaintexts.txt"
OTHERS = {f"plaintexts.{format}": format for format in FORMATS if format != "native"}
"""What `mix decrypt --format` may write beside it."""


def check_messages(folder: Folder, record: Record) -> bool:
    """Whether the folder has plaintexts.txt. Only a text's line ends and encoding may differ."""
    plaintexts, published = record.plaintexts, folder.has(NAME)
    with step("checking the messages"):
        if plaintexts is None:
            if published:
                raise VerificationError(
                    f"{NAME}: nothing proves it, as the record has no decryption"
                )
            return False
        for name, format in {NAME: "native", **OTHERS}.items():
            if folder.has(name):
                _compare(folder, name, format, plaintexts)
    return published


def _compare(folder: Folder, name: str, format: str, plaintexts: Plaintexts) -> None:
    try:
        proved = dump_plaintexts(plaintexts, format)
    except UsageError as error:
        raise VerificationError(f"{name}: nothing proves it, as {error}") from None
    if format == "raw":
        if folder.read(name, len(proved)) != proved:
            raise VerificationError(f"{name}: it is not the proved list of plaintexts")
        return
    # UTF-16 with CRLF takes four bytes for an empty line.
    data = folder.read(name, 4 * len(proved) + 1024)
    expected, found = _lines(proved.decode()), _lines(_decode(name, data))
    # The first message may itself start with the mark's character.
    if found[:1] == ["\ufeff" + expected[0]]:
        found[0] = expected[0]
    for number, (line, message) in enumerate(zip_longest(found, expected), 1):
        if line is None or message is None:
            raise VerificationError(
                f"{name}: it has {counted(len(found), 'line')}, "
                f"but the record has {counted(len(plaintexts), 'row')}"
            )
        if line != message:
            raise VerificationError(f"{name}: line {number:,} is not the proved message")


def _decode(name: str, data: bytes) -> str:
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    try:
        return data.decode(marks.get(data[:2], "utf-8"))
    except UnicodeDecodeError:
        raise VerificationError(f"{name}: it is not text in UTF-8") from None


def _lines(text: str) -> list[str]:
    lines = re.split("\r\n|\r|\n", text)
    return lines if lines[-1] else lines[:-1]
