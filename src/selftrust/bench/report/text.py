"""Words and labels for a page."""

import re

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Neither HTML, XML nor UTF-8 can hold all of these.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_METRICS = {
    "wall_seconds": "time",
    "cpu_seconds": "CPU time",
    "bytes_sent": "bytes sent",
    "peak_memory": "peak memory",
}

ABSENT = "–"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", _TERMINAL_CODE.sub("", text))


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters. Both ends stay, as either may tell names apart."""
    text = " ".join(printable(text).split())
    if len(text) <= width:
        return text
    tail = (width - 1) // 2
    return f"{text[: width - 1 - tail]}…{text[-tail:]}"


def metric_name(metric: str) -> str:
    return _METRICS.get(metric, metric)
