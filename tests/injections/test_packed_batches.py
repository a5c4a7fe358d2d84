"""What the coins of packed triples are for, equivocation, and batches that run side by side."""

import pytest

from selftrust.protocols.triples import generate, packed, raw_products
from selftrust.protocols.triples.batching import Batching
from tests.injections.arena import ACTING, casts, failing
from tests.injections.packed_rig import (  # noqa: F401
    drawn,
    play,
    proofs,
    slow,
    two,
    watch,
)
from tests.injections.test_packed_replies import assert_failed_the_sacrifice
from tests.parties import GROUP


@slow
@casts((3, [3]))
def test_the_coins_are_used_and_no_secret_is_used_twice(arena):
    coins, combined, masks, flip, combine = [], [], [], packed.flip_coin, packed.combine
    reply = raw_products._reply

    async def flip_coin(rounds):
        coins.append(await flip(rounds))
        return coins[-1]

    arena.monkeypatch.setattr(packed, "flip_coin", flip_coin)
    arena.monkeypatch.setattr(packed, "combine", lambda *a: combined.append(a[2]) or combine(*a))
    arena.monkeypatch.setattr(raw_products, "_reply", lambda *a: masks.append(a[2]) or reply(*a))
    witnesses = watch(arena, raw_products, "_witness")
    play(arena).results()
    assert combined == coins

    witnesses = [witness for [witness] in witnesses.values()]
    numbers = [x for vector in masks + witnesses for column in vector for x in column.to_ints()]
    assert len(set(numbers)) == (3 * 2 + 3) * 4 * 2
    assert min(r for witness in witnesses for r in witness.randomizers.to_ints()) > 2**530


def add_to_products(arena, c, c_hat):
    errors = GROUP.scalars([0, 0, 0, 0, *c, 0, 0, *c_hat])
    arena.double(packed, "combine", lambda honest, *arguments: honest(*arguments) + errors)


@slow
@two
def test_16_errors_in_two_triples_do_not_cancel(arena):
    add_to_products(arena, [1, -1], [0, 0])
    assert_failed_the_sacrifice(play(arena))


@slow
@two
def test_16_control_with_equal_weights_they_do(arena):
    arena.without(type(GROUP), "derive_weights", lambda group, _, count: group.scalars([1] * count))
    with failing():
        test_16_errors_in_two_triples_do_not_cancel(arena)
    assert arena.results()


@slow
@two
@pytest.mark.parametrize("guess", [1, 12345])
def test_17_errors_matched_to_a_guessed_challenge(arena, guess):
    add_to_products(arena, [1, 0], [guess, 0])
    assert_failed_the_sacrifice(play(arena))


@slow
@two
def test_17_control_with_a_challenge_that_is_known_the_errors_cancel(arena):
    arena.without(generate, "_challenge", lambda party, coin: 12345)
    with failing():
        test_17_errors_matched_to_a_guessed_challenge(arena, 12345)
    assert arena.results()


@slow
@casts((3, [3]))
def test_01_other_ciphertexts_with_a_true_proof_for_one_party(arena):
    """Each party replies to what it has verified itself, and no coin follows."""
    prove, others = raw_products.prove_preimages, []

    def prove_two(context, key, alpha, witness):
        if ACTING.get() in arena.cheaters:
            other = raw_products._witness([GROUP.random_scalars(2)] * 3)
            data = other.encrypt(key).to_bytes()
            others.append(data + prove(context, key, data, other))
        return prove(context, key, alpha, witness)

    arena.monkeypatch.setattr(raw_products, "prove_preimages", prove_two)
    arena.tamper("alpha", lambda data: others[0], victims=[1])
    play(arena).assert_caught(named=False, saying="disagree on what was broadcast")
    arena.assert_stopped_at("gamma")


@slow
@two
@pytest.mark.parametrize("label", ["alpha", "commitments"])
def test_02_a_proof_from_the_batch_before(arena, label):
    """The keys are the same in both batches, so a range proof differs only by its lane."""
    arena.monkeypatch.setattr(packed, "batching", lambda peers: Batching(1, 1, largest=1))
    arena.tamper(label, lambda data: arena.sent(1, label)[0].messages[2], nth=1)
    play(arena).assert_caught(named=True, saying="range proof" if label == "alpha" else "can open")
    assert len(arena.sent(2, "gamma" if label == "alpha" else "opening")) <= 1
