"""Reads `--db`, and takes the password out of it before anything can quote it.

A password with odd characters may have spilled into any part of a URL that is not understood in
full, so no message here quotes what it was given.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from selftrust.errors import UsageError

_HOST = r"(?:\[[0-9A-Fa-f:.%\w]+\]|[\w.%-]*)(?::[0-9]{1,5})?"
_SERVER = re.compile(rf"{_HOST}(?:,{_HOST})*(?:/[^/?=:]*)?")
_PASSWORD_KEY = re.compile(r"(password|passwd|pwd)\s*=", re.I)


@dataclass(frozen=True)
class Server:
    url: str
    """It has no password and no query."""
    keywords: Mapping[str, str] = field(repr=False)
    """The password and the query, for libpq."""


def locate(text: str) -> Path | Server:
    if match := re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?://(.*)", text.strip(), re.I | re.S):
        try:
            return _server(match[1])
        except ValueError:
            raise unreadable_url() from None
    path = re.sub(r"(?i)^sqlite(?:\+pysqlite)?:///(?!.*\?)", "", text)
    if path in ("", ":memory:") or "\0" in path or may_hold_password(path):
        raise UsageError(
            "--db must be a file's path, sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME"
        )
    return Path(os.path.expanduser(path))


def may_hold_password(text: str) -> bool:
    """Whether it looks like a database's URL or connection string, however mistyped."""
    return bool(re.search(r"(?is):/+.*[:@]|://|:.*@|^\s*postgres(ql)?[:+]", text)) or bool(
        _PASSWORD_KEY.search(text)
    )


def unreadable_url() -> UsageError:
    return UsageError(
        "the database URL is not postgresql://USER:PASSWORD@HOST:PORT/NAME?KEY=VALUE with libpq's "
        "keys; in a password, write % as %25, ? as %3F and & as %26"
    )


def _server(rest: str) -> Server:
    head, *query = re.split(r"\?(?=\w+=)", rest, maxsplit=1)
    credentials, _, place = head.rpartition("@")
    user, _, password = credentials.partition(":")
    keywords = {"password": unquote(password, errors="strict")} if password else {}
    for pair in query[0].split("&") if query else ():
        key, value = pair.split("=", 1)
        keywords[key] = value = unquote(value, errors="strict")
        if not key.endswith("password") and _PASSWORD_KEY.search(value):
            raise ValueError
    if not _SERVER.fullmatch(place) or re.search("[:/=]", unquote(user)):
        raise ValueError
    if not all(map(str.isprintable, [user, place, *keywords.values()])):
        raise ValueError
    return Server(f"postgresql://{user.replace('@', '%40')}{'@' if user else ''}{place}", keywords)
