"""Version 1 of the routes, as both ends spell them."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote

from selftrust.errors import UsageError
from selftrust.protocols.clients.roll import client_name

STATUS = "status"
SUBMISSIONS = "submissions"

_DOCUMENT = "[a-z][a-z0-9-]{0,39}"
_PATH = re.compile(rf"/v1/events/([0-9a-f]{{2,128}})/({_DOCUMENT})(?:/([^/?]+))?(?:\?.*)?")


@dataclass(frozen=True)
class Route:
    """A document of an event. Submissions and replies belong to the client `name`."""

    event: str
    """The event's digest, in hexadecimal."""
    document: str
    name: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(_DOCUMENT, self.document):
            raise UsageError(
                f"{self.document!r} cannot name a document; use up to 40 small letters, digits "
                "and hyphens"
            )

    @classmethod
    def of(cls, digest: bytes, document: str, name: str | None = None) -> Self:
        return cls(digest.hex(), document, None if name is None else client_name(name))

    @classmethod
    def parse(cls, target: bytes) -> Self | None:
        try:
            match = _PATH.fullmatch(target.decode("ascii"))
            if match is None:
                return None
            return cls(match[1], match[2], match[3] and unquote(match[3], errors="strict"))
        except UnicodeDecodeError:
            return None

    def __str__(self) -> str:
        path = f"/v1/events/{self.event}/{self.document}"
        if self.name is None:
            return path
        # Other programs would take the names . and .. for steps in a path.
        return f"{path}/{quote(self.name, safe='').replace('.', '%2E')}"
