"""Each built-in benchmark times what it says, and fails if the product's result is wrong."""

import asyncio
import dataclasses
import subprocess
import sys
from types import SimpleNamespace

import gmpy2
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from selftrust import Runtime, SecureInt, Share, protocols
from selftrust._kernel import bignum
from selftrust.bench.worker.builtin import paillier
from selftrust.bench.worker.catalogue import BUILTINS
from selftrust.bench.worker.meter import Meter
from selftrust.bench.worker.methods import METHODS
from selftrust.bench.worker.timer import Timer
from selftrust.clients import Desk
from selftrust.commit import Pedersen
from selftrust.errors import VerificationError
from selftrust.groups import exponentiation as ex
from selftrust.paillier import Ciphertexts, PrivateKey, PublicKey, generate_key
from tests.parties import SMALL, run

INSECURE = {"preprocessing": "insecure"}
OPERATIONS = BUILTINS["paillier"].parameters["operation"].choices


async def measure(rt, name, params):
    meter = Meter()
    if rt is not None:
        meter.attach(rt.stats)
    meter.enter("untimed")
    timer = Timer(rt, meter)
    assert BUILTINS[name].problem(params) is None
    await BUILTINS[name].load()(rt, timer, **params)
    return SimpleNamespace(**timer._results(), **meter.finish())


def alone(name, **params):
    return asyncio.run(measure(None, name, params))


def together(name, options=INSECURE, parties=2, **params):
    """The first party's measurements."""
    return run(parties, lambda rt: measure(rt, name, params), **options)[0]


def spoil(monkeypatch, owner, name, change):
    """Pass the function's results through `change`."""
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **keys: change(right(*args, **keys)))


def wrong(what):
    return pytest.raises(VerificationError, match=f"wrong result: .* {what}")


@pytest.mark.parametrize("options", [INSECURE, SMALL], ids=["insecure", "distilled"])
@pytest.mark.parametrize(
    ("name", "params", "triples"),
    [
        ("mul", {"mode": "parallel"}, 3),
        ("mul", {"mode": "scalars"}, 3),
        ("mul", {"mode": "chain"}, 3),
        ("open", {}, 0),
        ("input", {}, 0),
        ("compare", {"bits": 2}, 3 * 3),
        ("compare", {"bits": 2, "mode": "scalars"}, 3 * 3),
        ("broadcast", {}, 0),
    ],
)
def test_online_work_is_timed_without_preprocessing(name, params, triples, options):
    result = together(name, options, count=3, **params)
    assert (result.operations, result.online["triples"]) == (3, triples)
    assert result.online["bytes_sent"] > 3 * 32
    assert set(result.preprocessing.values()) == {0}


@pytest.mark.parametrize(("bits", "triples"), [(8, 16), (32, 74)])
def test_a_comparison_has_its_documented_cost(bits, triples):
    result = together("compare", count=2, bits=bits)
    assert (result.online["triples"], result.preprocessing["wall_seconds"]) == (2 * triples, 0)


def test_the_widest_comparison():
    widest = BUILTINS["compare"].parameters["bits"].most
    assert together("compare", count=1, bits=widest).preprocessing["wall_seconds"] == 0


def test_only_a_chain_takes_a_round_for_each_product():
    rounds = {
        mode: together("mul", count=20, mode=mode).timed["rounds"]
        for mode in ("parallel", "scalars", "chain")
    }
    assert rounds["chain"] - 19 == rounds["parallel"] == rounds["scalars"]


def test_broadcasts_share_their_rounds():
    one = together("broadcast", parties=3, count=1, size=0)
    many = together("broadcast", parties=3, count=4, size=1000, senders="all")
    assert many.timed["rounds"] == one.timed["rounds"]
    assert many.timed["bytes_sent"] >= one.timed["bytes_sent"] + 2 * 4 * 1000


@pytest.mark.parametrize(
    ("name", "params", "owner", "function", "what"),
    [
        ("mul", {"mode": "parallel"}, Share, "__mul__", "products"),
        ("mul", {"mode": "scalars"}, Share, "__mul__", "products"),
        ("mul", {"mode": "chain"}, Share, "__mul__", "products"),
        ("input", {}, Runtime, "input", "inputs"),
        ("compare", {"bits": 2}, SecureInt, "__lt__", "comparisons"),
    ],
)
def test_a_wrong_secret_fails(monkeypatch, name, params, owner, function, what):
    spoil(monkeypatch, owner, function, lambda x: x + 1)
    with wrong(what):
        together(name, count=2, **params)


@pytest.mark.parametrize(("name", "what"), [("open", "opened values"), ("broadcast", "broadcasts")])
@pytest.mark.parametrize("change", [lambda items: items[::-1], lambda items: items[1:]])
def test_a_wrong_delivery_fails(monkeypatch, name, what, change):
    async def changed(result):
        return change(await result)

    spoil(monkeypatch, Runtime, name, changed)
    with wrong(what):
        together(name, **({"senders": "all"} if name == "broadcast" else {"count": 2}))


@pytest.mark.parametrize("name", ["triple_gen", "triple_test", "random_triple"])
def test_triples(monkeypatch, name):
    params = {"d": 0, "lam": 1} if name == "random_triple" else {}
    result = together(name, SMALL, count=2, **params)
    assert (result.operations, result.figures) == (2, {})
    assert result.preprocessing["bytes_sent"] > result.online["bytes_sent"]

    async def changed(pending):
        triple = await pending
        return dataclasses.replace(triple, c=triple.c + 1)

    spoil(monkeypatch, protocols, name, changed)
    with wrong("triples"):
        together(name, SMALL, count=2, **params)


def test_the_chosen_cut_and_choose_is_recorded():
    # Without buckets, one spoiled test escapes with probability 1/(1 + λ), so two bits take λ = 3.
    figures = together("random_triple", SMALL, count=1, d=0, security=2).figures
    assert figures == {"chosen_d": 0, "chosen_lam": 3, "triple_gen_calls": 8}


def test_commit(monkeypatch):
    assert together("commit", count=3).operations == 3
    spoil(monkeypatch, Pedersen, "commit", lambda commitments: commitments * commitments)
    with wrong("commitments"):
        alone("commit", count=3)


@pytest.mark.parametrize("variant", ["subgroup", "main"])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_paillier(operation, variant):
    result = alone("paillier", operation=operation, count=2, paillier=variant, paillier_bits=1024)
    assert result.operations == 2


@pytest.mark.parametrize(
    ("operation", "owner", "function"),
    [
        ("encrypt", PublicKey, "encrypt"),
        ("encrypt_flooding", PublicKey, "encrypt"),
        ("table", PublicKey, "encrypt"),
        ("encrypt_private", PrivateKey, "encrypt"),
        ("encrypt_affine", PrivateKey, "encrypt_affine"),
        ("multiply", Ciphertexts, "__mul__"),
        ("exchange", Ciphertexts, "__mul__"),
        ("add", Ciphertexts, "__add__"),
        ("decrypt", PrivateKey, "decrypt"),
    ],
)
def test_a_wrong_plaintext_fails(monkeypatch, operation, owner, function):
    spoil(monkeypatch, owner, function, lambda x: x * 3 if function == "__add__" else x + 1)
    with wrong("plaintexts"):
        alone("paillier", operation=operation, count=2, paillier_bits=1024)


def test_a_key_of_the_wrong_size_fails(monkeypatch):
    monkeypatch.setattr(paillier, "generate_key", lambda bits, variant: generate_key(bits + 1))
    with wrong("keys"):
        alone("paillier", operation="keygen", count=1, paillier_bits=1024)


def small_powers(method, arithmetic="modular", **params):
    return {
        "method": method,
        "arithmetic": arithmetic,
        "modulus_bits": None if arithmetic == "group" else 100,
        "exponent_bits": 40,
        "bases": 2 if METHODS[method].product else 1,
        "count": 3,
        **params,
    }


@pytest.mark.parametrize("arithmetic", ["modular", "square", "group"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_in_every_arithmetic_and_stage(method, arithmetic):
    for stage in ("evaluate", "table", "both"):
        params = small_powers(method, arithmetic, stage=stage)
        impossible = (method, arithmetic) == ("gmpy2", "group") or (
            stage == "table" and method in ("kernel", "gmpy2")
        )
        if impossible:
            assert method in BUILTINS["exponentiation"].problem(params)
        else:
            assert alone("exponentiation", **params).operations == 3


def test_no_method_of_the_papers_is_left_out():
    offered = {f"vartime_{name}" for name, method in METHODS.items() if method.knobs}
    assert offered == {name for name in ex.__all__ if name.startswith("vartime_")}


@pytest.mark.parametrize(("stage", "timed"), [("evaluate", 0), ("table", 3), ("both", 1)])
def test_the_stage_decides_which_tables_are_timed(monkeypatch, stage, timed):
    events, enter = [], Meter.enter
    monkeypatch.setattr(Meter, "enter", lambda self, to: (events.append(to), enter(self, to)))
    spoil(monkeypatch, ex, "vartime_k_ary", lambda table: events.append("table") or table)
    alone("exponentiation", **small_powers("k_ary", stage=stage))
    assert events[events.index("timed") :].count("table") == timed


def test_multiplications_are_counted():
    figures = alone("exponentiation", **small_powers("k_ary_matrix", k=2, uses=10)).figures
    # All 16 entries but 1 and the two bases; two squarings for each window after the first.
    assert figures["table_multiplications"] == 13
    assert 34 <= figures["evaluation_squarings"] <= 38
    assert 15 <= figures["evaluation_multiplications"] <= 19
    each = figures["evaluation_squarings"] + figures["evaluation_multiplications"]
    assert figures["multiplications_per_power"] == pytest.approx((each + 1.3) / 2)
    assert "chosen_k" not in figures


def test_haenni_chooses_for_the_uses():
    params = small_powers("haenni_fixed_base", exponent_bits=2047, uses=100)
    figures = alone("exponentiation", **params).figures
    assert (figures["chosen_k"], figures["chosen_m"]) == (38, 9)


@pytest.mark.parametrize("stage", ["evaluate", "table"])
@pytest.mark.parametrize("arithmetic", ["modular", "group"])
def test_a_wrong_multiplication_fails(monkeypatch, arithmetic, stage):
    owner = ex.GroupArithmetic if arithmetic == "group" else ex.ModularArithmetic
    spoil(monkeypatch, owner, "multiply", lambda x: x * x if arithmetic == "group" else x + 1)
    with wrong("powers"):
        alone("exponentiation", **small_powers("comb", arithmetic, stage=stage))


@pytest.mark.parametrize("method", ["kernel", "kernel_table"])
def test_a_wrong_kernel_fails(monkeypatch, method):
    right = bignum.Modulus
    monkeypatch.setattr(bignum, "Modulus", lambda modulus: right(modulus + 2))
    with wrong("powers"):
        alone("exponentiation", **small_powers(method))


@pytest.mark.parametrize(
    ("name", "params"), [("powmod", {"count": 3}), ("exponentiation", small_powers("gmpy2"))]
)
def test_gmpy2_is_not_its_own_judge(monkeypatch, name, params):
    assert alone(name, **params).operations == 3
    spoil(monkeypatch, gmpy2, "powmod", lambda x: x + 1)
    with wrong("powers"):
        alone(name, **params)


def test_ecdh(monkeypatch):
    assert alone("ecdh", count=3).operations == 3
    right = ec.derive_private_key
    monkeypatch.setattr(ec, "derive_private_key", lambda secret, curve: right(secret + 1, curve))
    with wrong("shared secrets"):
        alone("ecdh", count=3)


@pytest.mark.parametrize(
    ("name", "key", "fine", "refused", "wanted"),
    [
        ("mul", "count", [1], [0, 1.0, True, "1", None], "a whole number from 1"),
        ("mul", "mode", ["chain"], ["Chain", 1, {}], "parallel, scalars or chain"),
        ("compare", "bits", [1, 185], [0, 186], "a whole number from 1 to 185"),
        ("random_triple", "d", [0], [-1, False], "a whole number from 0"),
        ("random_triple", "lam", [1, 0.5], [0, True, float("nan"), "1"], "a positive number"),
    ],
)
def test_a_parameter_says_what_it_wants(name, key, fine, refused, wanted):
    parameter = BUILTINS[name].parameters[key]
    assert {parameter.problem(value) for value in fine} == {None}
    assert {parameter.problem(value) for value in refused} == {wanted}


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"k": 2}, "kernel has no k"),
        ({"uses": 2}, "kernel has no uses"),
        ({"method": "k_ary", "m": 2}, "k_ary has no m"),
        ({"method": "comb", "bases": 2}, "takes one base"),
        ({"method": "haenni_fixed_base", "k": 2}, "both k and m"),
        ({"arithmetic": "group", "modulus_bits": 64}, "no modulus_bits"),
    ],
)
def test_a_combination_that_cannot_run(params, cause):
    assert cause in BUILTINS["exponentiation"].problem(params)


def test_the_catalogue_is_light():
    code = "import sys, selftrust.bench.worker.catalogue; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"twisted", "gmpy2", "selftrust._kernel"} & set(modules)


def test_accept_times_bids_and_checks_their_receipts(monkeypatch):
    measured = alone("accept", count=3, bits=2, connections=2)
    assert (measured.operations, list(measured.figures)) == (3, ["bids_per_cpu_second"])
    spoil(monkeypatch, Desk, "accept_many", lambda receipts: [each[:-1] for each in receipts])
    with pytest.raises(VerificationError, match="receipt"):
        alone("accept", count=1, bits=2)


def test_preprocess_times_exactly_its_triples():
    result = together("preprocess", SMALL, count=2)
    assert (result.operations, result.preprocessing["triples"]) == (2, 2)
    assert result.online["triples"] == 0


def test_preprocess_fails_on_a_wrong_product(monkeypatch):
    spoil(monkeypatch, Share, "__mul__", lambda x: x + 1)
    with wrong("triples"):
        together("preprocess", count=2)


@pytest.mark.parametrize(("step", "tally"), [("count", "secret"), ("verify", "mixed")])
def test_an_election_is_checked_against_the_plain_count(monkeypatch, step, tally):
    from selftrust.bench.worker.builtin import election

    params = {"step": step, "tally": tally, "method": "approval", "ballots": 5, "candidates": 3}
    assert together("election", **params).operations == 5
    spoil(monkeypatch, election, "count", lambda count: None)
    with pytest.raises(VerificationError, match="wrong result"):
        together("election", **params)
