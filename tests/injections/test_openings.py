"""The source opens and decrypts only where the tables in docs/security.md say, and as they say."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest

from selftrust.runtime.graph import Operation
from selftrust.runtime.material import Needs
from selftrust.runtime.opener import Opener
from selftrust.runtime.tensor import Tensor
from tests.injections.arena import add_to_scalar, one_cast

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src/selftrust"
SECTION = (ROOT / "docs/security.md").read_text().split("## Openings and barriers")[1]
TABLE = [
    [cell.strip() for cell in line.split("|")[1:-1]]
    for line in SECTION.split("\n## ")[0].splitlines()
    if line.startswith("| ")
]
METHODS = {row[0].strip("`"): row for row in TABLE if row[0].startswith("`")}
OTHERS = [row for row in TABLE if len(row) == 4 and row[0] != "Name"]

SECRET_PARTS = {"shares", "opening", "blinds", "seeds", "opener._open"}
"""The attributes through which a party's share of a value can be reached."""
DECRYPTING = {"decrypt", "_decrypt", "decrypt_and_verify", "Decryptor", "_exponent"}
OPENERS_ROUNDS = {"opening", "mask", "barrier"}

REVEAL_NOTHING = (
    "runtime/opener.py",  # The first table speaks for it.
    # They hold, join or cut shares.
    *("runtime/sharing.py", "runtime/committed.py", "runtime/shelf.py"),
    *("signs.Signs", "packed._columns", "closing._join", "draws.Draws"),
    # They send commitments, ciphertexts and proofs.
    *("generate.generate", "generate._multiply", "converting._blind"),
    # In a verifier, an opening is part of a public equation.
    *("shuffle_equations.require_proof", "equations.all_hold"),
    # Ciphers, whose callers have rows or read this party's own disk.
    *("encryption.decrypt", "sealing.", "scratch.", "sealer.", "client_state."),
    "cli/mix/decrypt.py",  # It ends in `mixnet.decrypt`.
    # They time operations on data of their own.
    *("bench/", "launch/estimate/"),
)
"""The starts of the paths and places that use those names and need no row."""


def places_in(row):
    return set(re.findall(r"`(\w+\.\w+)`", row[-1]))


def uses(module, text):
    """Each name that the text reads and each round that it posts, with the definition it is in."""
    for definition in ast.parse(text).body:
        for node in ast.walk(definition):
            if name := name_of(node):
                yield f"{module}.{getattr(definition, 'name', '')}", name


def name_of(node):
    match node:
        case ast.Attribute(ast.Name("mixnet"), "decrypt") | ast.Call(ast.Name("decrypt")):
            return None  # The public function, which asks the key itself.
        case ast.Attribute(ast.Name("opener") | ast.Attribute(attr="opener"), "_open"):
            return "opener._open"
        case ast.Attribute(attr=name, ctx=ast.Load()) | ast.Call(ast.Name(name)):
            return name
        case ast.Call(ast.Attribute(attr="announce" | "whisper"), [ast.Constant(label), *_]):
            return f"round {label}"
    return None


def is_sensitive(name):
    return name in SECRET_PARTS | DECRYPTING | {f"round {label}" for label in OPENERS_ROUNDS}


@pytest.fixture(scope="module")
def used():
    """By name, the paths and places that use it."""
    found = defaultdict(set)
    hint = re.compile("|".join(["open_", *SECRET_PARTS, *DECRYPTING, "announce", "whisper"]))
    for path in SOURCE.rglob("*.py"):
        if hint.search(text := path.read_text()):
            for place, name in uses(path.stem, text):
                found[name].add((path.relative_to(SOURCE).as_posix(), place))
    return found


def test_every_method_that_opens_has_a_row():
    public = {name for name in vars(Opener) if not name.startswith("_")}
    assert public - {"barrier", "settled"} == set(METHODS)


@pytest.mark.parametrize("method", METHODS)
def test_a_row_lists_exactly_the_callers_of_its_method(used, method):
    assert {place for _, place in used[method]} == places_in(METHODS[method])


def test_nothing_else_reaches_a_share_or_decrypts(used):
    sensitive = {use for name in used if is_sensitive(name) for use in used[name]}
    found = {place for path, place in sensitive if not path.startswith(REVEAL_NOTHING)}
    found = {place for place in found if not place.startswith(REVEAL_NOTHING)}
    assert found == set().union(*map(places_in, OTHERS))


@pytest.mark.parametrize(
    "bypass",
    [
        "await party.opener._open(x)",
        "await party.rounds.announce('peek', x.shares.to_bytes())",
        "await party.rounds.whisper('peek', {1: base.opening.to_bytes()})",
        "await party.rounds.announce('opening', data)",
        "await _decrypt(committee, key, record)",
        "key.decrypt(gamma)",
    ],
)
def test_the_search_sees_a_bypass(bypass):
    found = uses("new", f"class Peek:\n    async def run(self):\n        {bypass}")
    assert {place for place, name in found if is_sensitive(name)} == {"new.Peek"}


class Probe(Operation):
    """Calls a method while an earlier opening is unchecked, and notes who got a value from it."""

    def __init__(self, method, returned):
        self._method, self._returned = method, returned

    def __repr__(self):
        return "Probe()"

    def needs(self, party, size):
        return Needs(randoms=2)

    async def run(self, party, size, /):
        earlier, base = party.stock.randoms.take(1), party.stock.randoms.take(1)
        x = party.share(base)
        await party.opener._open(party.share(earlier))
        special = {"open_differences": [(x, x * 2)], "open_committed": [base, party.members]}
        await getattr(party.opener, self._method)(*special.get(self._method, [x]))
        self._returned.append(party.me)
        return x


def probe(arena, method):
    """Whether an honest party got a value."""
    returned = []

    def main(rt):
        Tensor.produce(rt._scheduler, Probe(method, returned), (), (1,))
        return rt.synchronize()

    arena.run(main).assert_caught(named=True)
    return bool(set(returned) & set(arena.honest))


@one_cast
@pytest.mark.parametrize("method", METHODS)
def test_a_share_follows_an_unchecked_error_only_if_the_row_says_so(arena, method):
    arena.tamper("opening", lambda data: add_to_scalar(data, 1))
    probe(arena, method)
    sent = [label for label in arena.labels(1) if label in ("opening", "mask")]
    assert len(sent) == {"Yes": 1, "No": 2}[METHODS[method][2]]


@one_cast
@pytest.mark.parametrize("method", METHODS)
def test_a_wrong_value_is_returned_only_if_the_row_says_so(arena, method):
    label, nth = ("mask", 0) if method == "open_committed" else ("opening", 1)
    arena.tamper(label, lambda data: add_to_scalar(data, 1), nth)
    assert probe(arena, method) == (METHODS[method][3] == "At the next barrier")
