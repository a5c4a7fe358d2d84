"""The record's two lists of ballots, with a line of JSON for each ballot."""

import base64
import json
from collections.abc import Iterable
from typing import NamedTuple

from selftrust.apps.election.ballots import tracking_code
from selftrust.apps.election.record_layout import CAST, REJECTED, parse_json
from selftrust.apps.election.weeding import Box
from selftrust.errors import InputError

_KEYS = {CAST: ("voter", "code", "ballot"), REJECTED: ("voter", "code", "reason", "ballot")}
_ENCODER = json.JSONEncoder(ensure_ascii=False)


class Line(NamedTuple):
    voter: str | None
    code: str
    reason: str | None
    """`None` for a ballot that was cast."""
    ballot: bytes


def lines_of(box: Box) -> dict[str, list[Line]]:
    """By the name of their file."""
    return {
        CAST: [Line(each.name, tracking_code(each.data), None, each.data) for each in box.cast],
        REJECTED: [
            Line(each.voter, tracking_code(each.data), each.reason, each.data)
            for each in box.rejected
        ],
    }


def dump_lines(name: str, lines: Iterable[Line]) -> bytes:
    def dump(line: Line) -> str:
        table = line._asdict() | {"ballot": base64.b64encode(line.ballot).decode()}
        return _ENCODER.encode({key: table[key] for key in _KEYS[name]}) + "\n"

    return "".join(map(dump, lines)).encode()


def parse_lines(name: str, text: str) -> list[Line]:
    """The lines of a `plain_text`. What they say of their ballots is yet to be checked."""
    keys, lines = set(_KEYS[name]), []
    for number, line in enumerate(text.split("\n")[:-1], 1):
        try:
            table = parse_json(line)
            if table.keys() != keys:
                raise InputError(f"it must have exactly the keys {', '.join(_KEYS[name])}")
            ballot = _from_base64(table["ballot"])
        except InputError as error:
            raise InputError(f"{name}: line {number:,}: {error}") from None
        lines.append(Line(table["voter"], table["code"], table.get("reason"), ballot))
    return lines


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except (ValueError, TypeError):
        raise InputError("its ballot is not base64") from None
