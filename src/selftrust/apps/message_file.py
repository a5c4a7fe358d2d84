"""Files of messages, one a line: what a mix takes, and what it gives."""

from collections.abc import Sequence

from selftrust.errors import InputError
from selftrust.protocols.mixnet.formats.files import StrPath, decode_text, read_file
from selftrust.protocols.mixnet.messages import message_lines


def read_messages(path: StrPath) -> list[bytes]:
    """Each line as UTF-8, without its end. An empty line is an empty message."""
    text = decode_text(str(path), read_file(path))
    if not text:
        raise InputError(f"{path}: there are no messages; write one on each line")
    return text.removesuffix("\n").encode().split(b"\n")


def blank_ending(path: StrPath, messages: Sequence[bytes]) -> str | None:
    """A warning for blank last lines, which an editor hides and which are rarely meant as rows."""
    count = next((n for n, line in enumerate(reversed(messages)) if line.strip()), len(messages))
    if not count:
        return None
    lines = "line is blank, and counts" if count == 1 else f"{count:,} lines are blank, and count"
    return f"Warning: {path}: the last {lines} as {'a message' if count == 1 else 'messages'}"


def messages_text(messages: Sequence[bytes | None]) -> bytes:
    """The content of plaintexts.txt, which has exactly one line for each row."""
    return message_lines(messages)
