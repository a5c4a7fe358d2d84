"""Injections 9 to 12 in packed triples: bad keys, ciphertexts and range proofs."""

import functools
import itertools

import gmpy2
import pytest

from selftrust.paillier import Naturals, PrivateKey, PublicKey
from selftrust.protocols.triples import keys, range_proof, raw_products
from selftrust.protocols.triples.packing import MASK_BITS, Preimages
from selftrust.protocols.triples.range_proof import ROWS
from tests.injections.arena import casts, failing
from tests.injections.packed_rig import (
    PROOF,
    SIZE,
    play,
    primes_of,
    replies_to_the_cheater,
    slow,
    two,
    watch,
    without_the_proof,
)
from tests.injections.packed_rig import drawn as drawn
from tests.injections.packed_rig import proofs as proofs
from tests.injections.test_preprocessing import BAD_KEYS, altered_key, nothing, take_any_key


@casts((2, [1]), (3, [2, 3]))
@pytest.mark.parametrize("fault", BAD_KEYS)
def test_09_a_bad_key(arena, fault):
    arena.tamper("key", altered_key(BAD_KEYS[fault]))
    play(arena).assert_caught(named=True, saying="Paillier")
    arena.assert_stopped_at("key")


@slow
@two
def test_09_control_without_its_checks_a_short_key_is_taken(arena):
    take_any_key(arena)
    with failing():
        test_09_a_bad_key(arena, "short")
    assert arena.sent(2, "alpha")


@slow
@two
@pytest.mark.parametrize("fill", [b"\0", b"\xff"], ids=["zero", "not below the square"])
def test_09_a_bad_ciphertext(arena, fill):
    arena.tamper("alpha", lambda data: fill * SIZE + data[SIZE:])
    play(arena).assert_caught(named=True, saying="between 0 and N²")
    arena.assert_stopped_at("alpha")


@slow
@two
def test_09_control_without_the_checks_zero_gets_a_reply(arena):
    arena.without(Naturals, "vartime_first_outside", nothing)
    without_the_proof(arena)
    with failing():
        test_09_a_bad_ciphertext(arena, b"\0")
    assert arena.sent(2, "gamma")


SMOOTH_DIGITS = 162
SMOOTH_ORDER = 3**SMOOTH_DIGITS
"""Above every share."""


@functools.cache
def smooth_key():
    """P − 1 has no factor above 2^25, so whoever knows P can take logarithms to the base η."""
    step = 2 * 3**630
    p = next(
        k * step + 1 for k in itertools.count(2**1024 // step, -1) if gmpy2.is_prime(k * step + 1)
    )
    _, q, _, t_q, eta_q = primes_of(1)
    roots = (pow(y, p * (p - 1) // SMOOTH_ORDER, p * p) for y in itertools.count(2))
    eta_p = next(root for root in roots if pow(root, SMOOTH_ORDER // 3, p) != 1)
    eta = eta_p + p * p * ((eta_q - eta_p) * pow(p * p, -1, q * q) % (q * q))
    return PublicKey(p * q, eta), p, q, (SMOOTH_ORDER, t_q)


def smooth_logarithm(ciphertext):
    """Of the noise, by Pohlig and Hellman's method."""
    key, p, _, _ = smooth_key()
    value, log = int.from_bytes(ciphertext, "little"), 0
    units = [gmpy2.powmod(key.eta, digit * SMOOTH_ORDER // 3, p) for digit in range(3)]
    for place in range(SMOOTH_DIGITS):
        rest = value * gmpy2.powmod(key.eta, -log, p)
        log += units.index(gmpy2.powmod(rest, SMOOTH_ORDER // 3 ** (place + 1), p)) * 3**place
    return log


@pytest.fixture
def raw_shares(arena):
    return watch(arena, raw_products, "_draw_shares")


def b_of_the_victim(arena, raw_shares):
    [b] = raw_shares[arena.honest[0]][0][-1].to_ints()
    return b


def is_b_in_the_noise(arena, raw_shares):
    guess = smooth_logarithm(replies_to_the_cheater(arena))
    return 0 <= guess - b_of_the_victim(arena, raw_shares) < 2**64


@slow
@two
def test_10_a_smooth_key_does_not_show_b(arena, raw_shares):
    arena.double(keys, "draw_key", lambda *_: PrivateKey._of(*smooth_key()))
    arena.double(
        raw_products,
        "_witness",
        lambda honest, a: honest(a)._replace(randomizers=Naturals.from_ints([1], 576)),
    )
    play(arena, 1).results()
    assert not is_b_in_the_noise(arena, raw_shares)


@slow
@two
def test_10_control_without_the_flooding_it_does(arena, raw_shares):
    arena.without(raw_products, "MASK_BITS", (*MASK_BITS[:3], 64))
    with failing():
        test_10_a_smooth_key_does_not_show_b(arena, raw_shares)
    assert is_b_in_the_noise(arena, raw_shares)


def oversize(arena, column, bits):
    """The cheaters use 2^bits for that number, and cut their answers to fit the message."""

    def witness(honest, a):
        return honest(a)._replace(**{column: Naturals.from_ints([2**bits] * len(a[0]))})

    def prove(honest, context, key, alpha, witness):
        y = Preimages.random(ROWS, (336, 336, 336, 656))
        t = y.encrypt(key).to_bytes()
        e = range_proof._challenges(context, key.public_key, len(witness.low), alpha, t)
        parts = zip(y, witness, (344, 344, 344, 664), strict=True)
        return t + b"".join((m + w.bit_sums(e)).resize(room).to_bytes() for m, w, room in parts)

    arena.double(raw_products, "_witness", witness)
    arena.double(raw_products, "prove_preimages", prove)


@two
@pytest.mark.parametrize(
    ("column", "bits"), [("high", 440), pytest.param("randomizers", 800, marks=slow)]
)
def test_11_an_oversized_number_gets_no_reply(arena, column, bits):
    oversize(arena, column, bits)
    play(arena, 1).assert_caught(named=True, saying="range proof of its ciphertexts is false")
    arena.assert_stopped_at("alpha")


@slow
@two
def test_11_control_without_the_proof_the_reply_shows_the_top_of_b(arena, raw_shares):
    without_the_proof(arena)
    with failing():
        test_11_an_oversized_number_gets_no_reply(arena, "high", 440)
    key = PrivateKey.from_primes(*primes_of(1))
    [plaintext] = key.decrypt(key.public_key.decode(replies_to_the_cheater(arena))).to_ints()
    assert 0 <= (plaintext >> 2 * 672 + 440) - b_of_the_victim(arena, raw_shares) < 2**226


@slow
@two
@pytest.mark.parametrize(
    ("column", "bits"), [("low", 337), ("middle", 337), ("high", 337), ("randomizers", 657)]
)
def test_12_an_oversized_answer_to_true_equations(arena, column, bits):
    oversize(arena, column, bits)
    play(arena).assert_caught(named=True, saying="oversized answer")
    arena.assert_stopped_at("alpha")


@slow
@two
def test_12_control_without_the_bound_on_answers_it_gets_a_reply(arena):
    arena.without(range_proof, "_check_range", nothing)
    with failing():
        test_12_an_oversized_answer_to_true_equations(arena, "low", 337)
    assert arena.sent(2, "gamma")


def spoil_proof(arena, how):
    async def borrowed(data):
        return data[:-PROOF] + (await arena.overhear(arena.honest[0], "alpha"))[-PROOF:]

    def flipped(position):
        return lambda data: data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]

    if how == "another place":
        arena.double(raw_products, "prove_preimages", lambda prove, _, *rest: prove(b"", *rest))
        return
    changes = {
        "a row missing": lambda data: data[: -PROOF // ROWS],
        "another key's": borrowed,
        "first row": flipped(-83 * ROWS),
        "last row": flipped(-83),
    }
    arena.tamper("alpha", changes[how])


@slow
@two
@pytest.mark.parametrize(
    "how", ["a row missing", "another key's", "another place", "first row", "last row"]
)
def test_12_a_false_proof(arena, how):
    spoil_proof(arena, how)
    play(arena).assert_caught(named=True)
    arena.assert_stopped_at("alpha")


@slow
@two
def test_12_control_without_verifying_another_keys_proof_passes(arena):
    without_the_proof(arena)
    with failing():
        test_12_a_false_proof(arena, "another key's")
    assert arena.results()
