"""A server's answers. Every refusal is JSON with a `reason` for programs and a `message`."""

import json
from dataclasses import dataclass
from typing import Self

_STATUSES = {
    "malformed": 400,
    "signature": 403,
    "stranger": 403,
    "not-found": 404,
    "not-ready": 404,
    "unknown-event": 404,
    "method": 405,
    "too-slow": 408,
    "duplicate": 409,
    "full": 409,
    "late": 410,
    "no-length": 411,
    "too-large": 413,
    "early": 425,
    "too-frequent": 429,
    "storage": 503,
}
_OTHER_REFUSAL = 422

PASSING = frozenset({"not-ready", "too-slow", "too-frequent", "storage"})
"""The reasons after which the same request may succeed later."""


@dataclass(frozen=True)
class Answer:
    body: bytes
    status: int = 200
    kind: str = "application/octet-stream"
    headers: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of_table(cls, table: object, status: int = 200, *headers: tuple[str, str]) -> Self:
        return cls(json.dumps(table).encode() + b"\n", status, "application/json", headers)

    @classmethod
    def refusal(cls, reason: str, message: str, *headers: tuple[str, str]) -> Self:
        status = _STATUSES.get(reason, _OTHER_REFUSAL)
        return cls.of_table({"reason": reason, "message": message}, status, *headers)
