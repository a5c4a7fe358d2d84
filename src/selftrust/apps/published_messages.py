"""The plaintexts.txt beside a record. People read it in place of the proved plaintexts."""

import codecs
import re
from itertools import zip_longest

from selftrust.apps.message_file import messages_text
from selftrust.errors import VerificationError
from selftrust.protocols.mixnet.folder import Folder
from selftrust.protocols.mixnet.messages import decode_messages
from selftrust.protocols.mixnet.record import Record
from selftrust.protocols.mixnet.verifier_steps import step

NAME = "plaintexts.txt"


def check_messages(folder: Folder, record: Record) -> bool:
    """Whether the folder has the file. Only its line ends and encoding may have been changed."""
    if not folder.has(NAME):
        return False
    with step("checking the messages"):
        if record.plaintexts is None:
            raise VerificationError(f"{NAME}: nothing proves it, as the record has no decryption")
        proved = messages_text(decode_messages(record.plaintexts))
        # UTF-16 with CRLF takes four bytes for an empty line.
        data = folder.read(NAME, 4 * len(proved) + 1024)
        expected, found = _lines(proved.decode()), _lines(_decode(data))
        # The first message may itself start with the mark's character.
        if found[:1] == ["\ufeff" + expected[0]]:
            found[0] = expected[0]
        for number, (line, message) in enumerate(zip_longest(found, expected), 1):
            if line is None or message is None:
                raise VerificationError(
                    f"{NAME}: it has {len(found):,} lines, but there are {len(expected):,} rows"
                )
            if line != message:
                raise VerificationError(f"{NAME}: line {number:,} is not the proved message")
    return True


def _decode(data: bytes) -> str:
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    try:
        return data.decode(marks.get(data[:2], "utf-8"))
    except UnicodeDecodeError:
        raise VerificationError(f"{NAME}: it is not text in UTF-8") from None


def _lines(text: str) -> list[str]:
    lines = re.split("\r\n|\r|\n", text)
    return lines if lines[-1] else lines[:-1]
