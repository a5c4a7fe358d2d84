import sys
import traceback
from pathlib import Path

import pytest

from selftrust.bench.store import open_database
from selftrust.bench.store.location import locate
from selftrust.errors import UsageError


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("results.sqlite", "results.sqlite"),
        ("runs/12:30.db", "runs/12:30.db"),
        ("/home/ann@lab/db", "/home/ann@lab/db"),
        ("sqlite:///a/b.db", "a/b.db"),
        ("sqlite:////a/b.db", "/a/b.db"),
        ("~/db", Path.home() / "db"),
    ],
)
def test_files(text, path):
    assert locate(text) == Path(path)


@pytest.mark.parametrize(
    ("text", "url", "password"),
    [
        ("postgres://u:hush@h/d", "u@h/d", "hush"),
        (" PostgreSQL+psycopg://u:hush@h:1/d\n", "u@h:1/d", "hush"),
        ("postgresql://u:hush@hush/hush:#?+@h/d", "u@h/d", "hush@hush/hush:#?+"),
        ("postgresql://u:hush%40%25@[::1]:1,h/d", "u@[::1]:1,h/d", "hush@%"),
        ("postgresql://u@corp:hush@h/d", "u%40corp@h/d", "hush"),
        ("postgresql://h:1/d?sslmode=require&password=hush@hush/", "h:1/d", "hush@hush/"),
        ("postgresql:///d?host=/run/pg&password=hush", "/d", "hush"),
    ],
)
def test_the_password_is_taken_out(text, url, password):
    server = locate(text)
    assert (server.url, server.keywords["password"]) == (f"postgresql://{url}", password)
    assert "hush" not in repr(server)


MISTYPED = [
    "postgresql://u:hush/d",
    "postgresql://u:hush",
    "postgresql://u%3Ahush@127.0.0.1/d",
    "postgresql://u:hush?hush=hush@127.0.0.1/d",
    "postgresql://u:hush@127.0.0.1?hush=hush@127.0.0.1/d",
    "postgresql://u:hush%ff@127.0.0.1/d",
    "postgresql://u:hush\udcff@127.0.0.1/d",
    "postgresql://u:hush@127.0.0.1:port/d",
    "postgresql://127.0.0.1/d&password=hush",
    "postgresql://127.0.0.1/d?password=a&hush",
    "postgresql://127.0.0.1/d?password=a&hush=1",
    "postgresql://127.0.0.1/d?sslmode=require?password=hush",
    "postgresql:/u:hush@127.0.0.1/d",
    "postgresql//u:hush@127.0.0.1/d",
    "mysql://u:hush@127.0.0.1/d",
    "host=127.0.0.1 password=hush",
    "sqlite://u:hush@/d",
    "sqlite:///d?key=hush",
    "sqlite://",
    ":memory:",
    "",
]


@pytest.mark.parametrize("text", MISTYPED, ids=ascii)
def test_what_is_not_understood_is_not_quoted(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="postgresql://USER") as caught:
        open_database(text, create=True)
    assert "hush" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UsageError, match=r"selftrust\[postgresql\]"):
        open_database("postgresql://127.0.0.1/d", create=True)
