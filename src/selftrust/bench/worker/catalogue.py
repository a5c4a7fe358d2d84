"""The built-in benchmarks and their parameters. It imports nothing heavy."""

import contextlib
import functools
import importlib
import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from selftrust.errors import UsageError
from selftrust.options import Options

from .methods import METHODS, unsuitable


@dataclass(frozen=True)
class Parameter:
    """What `judge` accepts, or one of `choices` if it has any, and otherwise a number."""

    default: Any
    """None leaves it unset, and the summary says what happens then."""
    summary: str
    choices: tuple[str, ...] = ()
    least: int = 1
    most: int | None = None
    whole: bool = True
    """If not, any positive number will do."""
    judge: Callable[[object], str | None] | None = None

    def problem(self, value: object) -> str | None:
        """What the value should have been, or None if it is fine."""
        if self.judge:
            return self.judge(value)
        if self.choices:
            listed = f"{', '.join(self.choices[:-1])} or {self.choices[-1]}"
            return None if value in self.choices else listed
        if not self.whole:
            positive = isinstance(value, int | float) and 0 < value < math.inf
            return None if positive and value is not True else "a positive number"
        if type(value) is int and self.least <= value <= (self.most or math.inf):
            return None
        return f"a whole number from {self.least}" + (f" to {self.most}" if self.most else "")


@dataclass(frozen=True)
class Builtin:
    summary: str
    function: str
    """MODULE:NAME within the package `builtin`."""
    parameters: Mapping[str, Parameter]
    solo: bool = False
    """Whether it needs no peers, so that `rt` may be None."""
    joint: bool = False
    """Whether it has peers by default, though it needs none."""
    options: frozenset[str] = frozenset()
    """The shared options that it takes as keywords too."""
    rule: Callable[[Mapping[str, Any]], str | None] = lambda params: None
    """It is given the number of `parties` too."""

    def load(self) -> Callable[..., Awaitable[object]]:
        """The `async def f(rt, timer, **params)`. A keyword that is left out has its default."""
        module, _, name = self.function.partition(":")
        function = getattr(importlib.import_module(f".builtin.{module}", __package__), name)
        options = {option: getattr(Options(), option) for option in self.options}
        return functools.partial(function, **self._defaults(), **options)

    def problem(self, params: Mapping[str, Any], parties: int = 1) -> str | None:
        """Why parameters that are each fine cannot run together, or None if they can."""
        return self.rule({**self._defaults(), **params, "parties": parties})

    def _defaults(self) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in self.parameters.items()}


def _choice(summary: str, *choices: str) -> Parameter:
    return Parameter(choices[0], summary, choices)


def _boolean(value: object) -> str | None:
    return None if isinstance(value, bool) else "true or false"


def _mix_group(value: object) -> str | None:
    from selftrust.groups import get_group
    from selftrust.groups.field_group import FieldGroup

    with contextlib.suppress(UsageError):
        if isinstance(value, str) and isinstance(get_group(value), FieldGroup):
            return None
    return "a group of the mix-net, such as P-256, P-384, modp3072 or electionguard"


def _mix(summary: str, name: str, *, joint: bool, **parameters: Parameter) -> Builtin:
    def rule(params: Mapping[str, Any]) -> str | None:
        threshold, parties = params["threshold"] or 1, params["parties"]
        return f"threshold {threshold} exceeds parties = {parties}" if threshold > parties else None

    parameters |= {
        "group": Parameter("P-256", "Any group of the mix-net.", judge=_mix_group),
        "key_width": Parameter(1, "The components of the key.", most=100),
        "threshold": Parameter(None, "The parties that it takes to decrypt. Unset, all.", most=9),
    }
    return Builtin(summary, f"mixnet:{name}", parameters, solo=True, joint=joint, rule=rule)


_ROWS = {"count": Parameter(1000, "Rows."), "width": Parameter(1, "The width of a row.", most=1000)}
_PRECOMPUTED = Parameter(
    False, "Whether the permutation is committed to before the timer.", judge=_boolean
)

BUILTINS: dict[str, Builtin] = {
    "mul": Builtin(
        "Products of two secrets, online.",
        "online:mul",
        {
            "count": Parameter(100, "Products."),
            "mode": _choice(
                "As one array, written one by one, or each depending on the last.",
                "parallel",
                "scalars",
                "chain",
            ),
        },
    ),
    "open": Builtin(
        "Opening an array to all parties, online.",
        "online:open_to_all",
        {"count": Parameter(100, "Values.")},
    ),
    "input": Builtin(
        "One party's input of an array of field elements, online.",
        "online:input_from_one",
        {"count": Parameter(100, "Values.")},
    ),
    "compare": Builtin(
        "x < y on secure integers, online.",
        "online:compare",
        {
            "count": Parameter(10, "Comparisons."),
            "bits": Parameter(32, "The width of the operands.", most=185),
            "mode": _choice("As one array, or written one by one.", "parallel", "scalars"),
        },
    ),
    "broadcast": Builtin(
        "Broadcasts to all parties, in shared rounds.",
        "online:broadcast",
        {
            "count": Parameter(1, "Broadcasts."),
            "size": Parameter(32, "The bytes of a message.", least=0, most=2**25),
            "senders": _choice("Who sends in each broadcast.", "one", "all"),
        },
    ),
    "auction": Builtin(
        "Deciding one auction from its bids' bits, with its preprocessing.",
        "auction:auction",
        {
            "bidders": Parameter(100, "Bidders, of one unit each."),
            "rule": _choice(
                "Uniform-price sells to half of them. In a double auction, half are sellers.",
                "second-price",
                "first-price",
                "uniform-price",
                "double",
            ),
            "bits": Parameter(20, "The width of a price.", most=64),
        },
    ),
    "election": Builtin(
        "Counting an election from its sealed ballots, or verifying its record.",
        "election:election",
        {
            "step": _choice("What is timed. Every party verifies alone.", "count", "verify"),
            "ballots": Parameter(1000, "Random rankings of any length.", most=500_000),
            "candidates": Parameter(9, "Those of the one contest.", most=100),
            "method": _choice("How to count.", "irv", "plurality", "approval", "stv", "schulze"),
            "tally": _choice('A secret irv needs group = "P-256".', "mixed", "secret"),
        },
    ),
    "commit": Builtin(
        "Pedersen commitments.",
        "commit:commit",
        {"count": Parameter(1000, "Commitments.")},
        solo=True,
        options=frozenset({"group"}),
    ),
    "triple_gen": Builtin(
        "TripleGen, with the batch's fresh Paillier keys.",
        "triples:triple_gen",
        {"count": Parameter(1, "Triples.")},
    ),
    "triple_test": Builtin(
        "TripleTest, with the batch's fresh Paillier keys.",
        "triples:triple_test",
        {"count": Parameter(1, "Triples.")},
    ),
    "random_triple": Builtin(
        "RandomTriple: one batch of distilled triples.",
        "triples:random_triple",
        {
            "count": Parameter(10, "Triples that come out."),
            "d": Parameter(
                None, "Leaky triples that a bucket tolerates. Unset, security decides.", least=0
            ),
            "lam": Parameter(
                None,
                "Lambda: tests opened for each one kept. Unset, security decides.",
                whole=False,
            ),
        },
        options=frozenset({"security"}),
    ),
    "preprocess": Builtin(
        "Triples from the source that the option preprocessing names, in overlapping batches.",
        "triples:preprocess",
        {"count": Parameter(1000, "Triples.")},
    ),
    "paillier": Builtin(
        "One operation of Paillier encryption, on a batch.",
        "paillier:paillier_operation",
        {
            "operation": _choice(
                "What is timed.",
                "encrypt",
                "encrypt_flooding",
                "encrypt_private",
                "encrypt_affine",
                "multiply",
                "add",
                "decrypt",
                "exchange",
                "keygen",
                "table",
            ),
            "count": Parameter(100, "Ciphertexts, keys or tables."),
        },
        solo=True,
        options=frozenset({"paillier", "paillier_bits"}),
    ),
    "exponentiation": Builtin(
        "Powers by the kernel, by gmpy2 or by one of the papers' methods.",
        "exponentiation:exponentiation",
        {
            "method": _choice("How the powers are computed.", *METHODS),
            "arithmetic": _choice(
                "Modulo an odd number, modulo its square, or in the group.",
                "modular",
                "square",
                "group",
            ),
            "modulus_bits": Parameter(
                None,
                "The width of that odd number. Unset, 4096, or 2048 for a square.",
                least=8,
                most=2**14,
            ),
            "exponent_bits": Parameter(
                None, "The width of an exponent. Unset, 256, or modulus_bits / 4 for a square."
            ),
            "bases": Parameter(1, "The powers in one product."),
            "count": Parameter(100, "Evaluations, or tables if only they are timed."),
            "stage": _choice(
                "Time evaluations, tables, or one table and its evaluations.",
                "evaluate",
                "table",
                "both",
            ),
            "k": Parameter(None, "The window. Unset, 4, or Haenni's choice in his method."),
            "m": Parameter(None, "The bases in one of Haenni's tables. Unset, his choice."),
            "entries": Parameter(None, "The table of a fractional window. Unset, 8."),
            "h": Parameter(None, "The comb's rows. Unset, 4."),
            "v": Parameter(None, "The comb's tables. Unset, 2."),
            "uses": Parameter(
                None, "Evaluations that share a table, for counts and choices. Unset, count."
            ),
        },
        solo=True,
        options=frozenset({"group"}),
        rule=unsuitable,
    ),
    "mix_keygen": _mix(
        "Generating a mix-net's key.", "mix_keygen", joint=True, count=Parameter(1, "Keys.")
    ),
    "shuffle": _mix(
        "A shuffle with its proof; among several parties, the joint protocol.",
        "shuffle",
        joint=False,
        **_ROWS,
        precomputed=_PRECOMPUTED,
    ),
    "verify_shuffle": _mix(
        "Verifying every party's shuffle, from its bytes.",
        "verify_shuffle",
        joint=False,
        **_ROWS,
        precomputed=_PRECOMPUTED,
    ),
    "decrypt": _mix("Threshold decryption with its proof.", "decrypt", joint=True, **_ROWS),
    "accept": Builtin(
        "One server taking bids over HTTPS, with a new connection for each.",
        "accept:accept",
        {
            "count": Parameter(1000, "Bids.", most=100_000),
            "bits": Parameter(20, "The width of a bid.", most=250),
            "servers": Parameter(3, "The servers that share a bid.", least=2, most=9),
            "connections": Parameter(32, "Bidders that send at the same time.", most=128),
        },
        solo=True,
        options=frozenset({"group"}),
    ),
    "powmod": Builtin(
        "The yardstick: gmpy2.powmod with a 4096-bit modulus and a 256-bit exponent.",
        "yardsticks:powmod",
        {"count": Parameter(50, "Powers.")},
        solo=True,
    ),
    "ecdh": Builtin(
        "A second yardstick: a P-256 key exchange in cryptography.",
        "yardsticks:ecdh",
        {"count": Parameter(1000, "Exchanges.")},
        solo=True,
    ),
}
