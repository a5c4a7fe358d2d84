"""What hosts and parties say, made fit for a terminal and a database."""

import re

# Control characters, the marks that reorder text, and halves of surrogate pairs.
_UNFIT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain_text(text: str) -> str:
    return _UNFIT.sub("\ufffd", "\n".join(text.splitlines()))


def plain_line(text: str) -> str:
    return plain_text(text).replace("\n", " ")
