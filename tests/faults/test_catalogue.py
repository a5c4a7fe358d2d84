"""The catalogue lacks nothing that the product sends."""

import ast
import sys
from pathlib import Path

import pytest

import selftrust
from selftrust import Channel
from selftrust.broadcast import Rounds
from tests.faults.catalogue import RUNS
from tests.faults.schedules import scheduled

SOURCE = Path(selftrust.__file__).parent
SENDING = {
    "rounds": ("announce", "whisper", "sync"),
    "channel": ("broadcast", "send", "coin"),
    "committee": ("announce", "compare", "consent", "consent_after", "confirm"),
    "opener": (
        "open_masked",
        "open_differences",
        "open_material",
        "open_statistically_masked",
        "open_verified",
        "open_committed",
        "barrier",
    ),
}
"""By the last word of an object's name, the methods that send."""


def sends(node):
    match node:
        case ast.Call(ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), method)):
            return method in SENDING.get(owner.lstrip("_"), ())
        case ast.Call(ast.Name("flip_coin")) | ast.Call(
            ast.Name("publish"), [ast.Name("committee"), *_]
        ):
            return True
        case ast.AsyncFunctionDef("run") if "party: Party" in ast.unparse(node.args):
            return any(isinstance(inner, ast.Await) for inner in ast.walk(node))
    return False


def places_that_send():
    """Benchmarks only call the protocols."""
    for path in sorted(SOURCE.rglob("*.py")):
        if path.relative_to(SOURCE).parts[0] != "bench":
            for node in ast.walk(ast.parse(path.read_text())):
                if sends(node):
                    yield str(path), range(node.lineno, node.end_lineno + 1)


@pytest.mark.services
def test_every_place_that_sends_is_reached_by_a_run(monkeypatch):
    reached = set()

    def noting(method):
        def call(*arguments, **keywords):
            frame = sys._getframe()
            while frame := frame.f_back:
                reached.add((frame.f_code.co_filename, frame.f_lineno))
            return method(*arguments, **keywords)

        return call

    for kind in (Rounds, Channel):
        for name in SENDING[kind.__name__.lower()]:
            monkeypatch.setattr(kind, name, noting(getattr(kind, name)))
    for make in RUNS.values():
        scheduled(make, 2, 0)
    places = list(places_that_send())
    assert len(places) > 50, "the search of the source no longer finds them"
    assert not [
        f"{path}:{lines[0]}"
        for path, lines in places
        if reached.isdisjoint((path, line) for line in lines)
    ]
