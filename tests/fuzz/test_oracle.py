"""The controls: faults are planted, and the oracle must notice each."""

import pytest

from selftrust.errors import InputError, UsageError
from tests.fuzz.catalogue import TARGETS
from tests.fuzz.oracle import MEMORY, Finding, Target, capped_memory
from tests.fuzz.trials import try_mutants


class Panic(BaseException):
    pass


def raising(error):
    def parse(_):
        raise error

    return parse


def spin(_):
    while True:
        pass


@pytest.mark.parametrize(
    ("parse", "words"),
    [
        (raising(KeyError("a")), "KeyError"),
        (raising(UsageError("typed, but not as documented")), "UsageError"),
        (raising(Panic()), "Panic"),
        (raising(InputError("")), "not one or two lines"),
        (raising(InputError("a\nb\nc")), "not one or two lines"),
        (raising(InputError("\x1b[2J")), "what a terminal obeys"),
        (lambda _: bytes(2 * MEMORY), "MemoryError"),
        (spin, "of CPU time"),
    ],
)
def test_each_kind_of_fault_is_a_finding(parse, words, tmp_path):
    prepared = Target("planted", lambda _: [(b"", parse)]).prepare(tmp_path)
    with capped_memory(), pytest.raises(Finding, match=words):
        prepared.judge(b"\0", seconds=0.05 if parse is spin else 3)


@pytest.mark.parametrize(
    ("name", "check", "double", "words"),
    [
        (
            "byte_trees",
            "protocols.mixnet.bytetree.TreeReader.end",
            lambda _: None,
            "a second encoding",
        ),
        ("receipts", "protocols.clients.wire.verify", lambda *_: None, "a false signature"),
        ("rosters", "net.card.text_field", dict.get, "TypeError|AttributeError"),
    ],
    ids=["canonical", "signed", "typed"],
)
def test_the_quick_mutants_find_a_check_that_is_gone(
    name, check, double, words, tmp_path, monkeypatch
):
    monkeypatch.setattr(f"selftrust.{check}", double)
    with pytest.raises(Finding, match=words):
        try_mutants(TARGETS[name], tmp_path, [0], TARGETS[name].runs)


@pytest.mark.services
def test_seeds_are_the_same_in_every_run(tmp_path_factory):
    for target in TARGETS.values():
        one, other = (target.prepare(tmp_path_factory.mktemp("seeds")).seeds for _ in range(2))
        assert one == other, target.name
