"""Injections 13 to 17 and 22 in packed triples: wrong replies and products, and weak masks."""

import itertools
import os

import pytest

from selftrust import UsageError
from selftrust.groups import Indices
from selftrust.paillier import Naturals, PrivateKey, generate_key
from selftrust.protocols.triples import keys, packed, range_proof, raw_products
from selftrust.protocols.triples.batching import Batching
from selftrust.protocols.triples.packing import MASK_BITS, Preimages
from selftrust.protocols.triples.range_proof import ROWS
from tests.injections.arena import ACTING, casts, failing
from tests.injections.packed_rig import SIZE, play, primes_of, slow, two, watch
from tests.injections.packed_rig import drawn as drawn
from tests.injections.packed_rig import proofs as proofs
from tests.injections.test_preprocessing import nothing, sizes
from tests.parties import GROUP, P


def wrong_reply(arena, how):
    victim = PrivateKey.from_primes(*primes_of(arena.honest[0])).public_key

    def reply(honest, alpha, b, masks):
        gamma = honest(alpha, b, masks)
        if alpha.public_key != victim:
            return gamma
        if how == "random":
            return victim.decode(b"".join(os.urandom(SIZE - 1) + b"\0" for _ in range(len(b))))
        return gamma + (alpha if how == "another b" else alpha.take(Indices([1, 0])))

    arena.double(raw_products, "_reply", reply)


def assert_failed_the_sacrifice(arena):
    arena.assert_caught(named=False, saying="failed its test")
    arena.assert_stopped_at("sacrifice")


@slow
@casts((2, [2]), (3, [3]))
def test_13_a_wrong_reply_shows_only_at_the_sacrifice(arena):
    honest_run = sizes(play(arena), arena.honest[0])
    wrong_reply(arena, "random" if arena.n == 2 else "another b")
    assert_failed_the_sacrifice(play(arena))
    seen = sizes(arena, arena.honest[0])
    assert seen == honest_run[: len(seen)]


def wrap_for_half(arena, first_slots):
    """The first slot of a reply overflows if the victim's raw a is in the upper half of the field.

    The victim draws those from `first_slots`, so that a test sees the outcome that it wants.
    """
    draw = raw_products._draw_shares

    def steered(group, count):
        shares = draw(group, count)
        return (
            shares if ACTING.get() in arena.cheaters else [GROUP.scalars(first_slots), *shares[1:]]
        )

    def reply(honest, group, alpha, b, chunk):
        part = -(-(2**672) // len(arena.cheaters))
        low = Naturals.from_ints([part - P // 2 * factor for factor in b[chunk].to_ints()])
        masks = Preimages.random(len(low), MASK_BITS)._replace(low=low)
        return raw_products._reply(alpha[chunk], b[chunk], masks).to_bytes(), masks.slots(group)

    arena.monkeypatch.setattr(raw_products, "_draw_shares", steered)
    arena.double(raw_products, "_reply_in_chunk", reply)


@slow
@two
def test_14_a_reply_that_wraps_aborts_for_the_upper_half(arena):
    wrap_for_half(arena, [P // 2])
    assert_failed_the_sacrifice(play(arena, 1))


@pytest.fixture
def combined(arena):
    return watch(arena, packed, "combine")


def in_the_lower_half(combined):
    return sum(a < P // 2 for a in combined[2][0][:100].to_ints())


@slow
@two
def test_14_and_passing_says_nothing_of_the_triple(arena, combined):
    """The limits fail once in a hundred million runs."""
    wrap_for_half(arena, [P // 2 - 1, *(a % (P // 2) for a in GROUP.random_scalars(99).to_ints())])
    play(arena, 100).results()
    assert 21 < in_the_lower_half(combined) < 79


@slow
@two
def test_14_control_without_the_combination_passing_tells_the_half(arena):
    def uncombined(group, raw, coin):
        return group.concatenate_scalars([raw.a[0], raw.b, raw.c[0], raw.a[1], raw.c[1]])

    arena.without(packed, "combine", uncombined)
    combined = watch(arena, packed, "combine")
    with failing():
        test_14_and_passing_says_nothing_of_the_triple(arena, combined)
    assert in_the_lower_half(combined) == 100


def is_erased(key):
    try:
        key.decrypt(key.public_key.encrypt([]))
    except UsageError:
        return True
    return False


@slow
@two
def test_15_a_reply_that_holds_another_ciphertext_meets_an_erased_key(arena, drawn):
    def flip_coin(rounds):
        at_the_coin.append(is_erased(drawn[-arena.n :][rounds.me - 1]))
        return flip(rounds)

    at_the_coin, flip = [], packed.flip_coin
    arena.monkeypatch.setattr(packed, "flip_coin", flip_coin)
    wrong_reply(arena, "another alpha")
    assert_failed_the_sacrifice(play(arena))
    assert (len(drawn), at_the_coin) == (2, [True, True])


@slow
@two
def test_15_control_without_erasure_the_key_outlives_the_failure(arena, drawn):
    arena.without(PrivateKey, "erase", nothing)
    with failing():
        test_15_a_reply_that_holds_another_ciphertext_meets_an_erased_key(arena, drawn)
    assert list(map(is_erased, drawn)) == [False, False]


def add_one(arena, column):
    """To the cheaters' share in the last of two triples. The columns are a, b, c, â and ĉ."""
    errors = GROUP.scalars([int(k == 2 * column + 1) for k in range(10)])
    arena.double(packed, "combine", lambda honest, *arguments: honest(*arguments) + errors)


@pytest.mark.parametrize(
    ("arena", "column"),
    [((2, [1]), 2), pytest.param((3, [2, 3]), 4, marks=slow)],
    ids=["c", "c hat"],
    indirect=["arena"],
)
def test_16_a_committed_product_is_off_by_one(arena, column):
    add_one(arena, column)
    assert_failed_the_sacrifice(play(arena))


@slow
@two
@pytest.mark.parametrize("fault", ["reply", "product"])
def test_13_16_control_without_the_sacrifice_the_triple_is_kept(arena, fault):
    async def unchecked(*arguments):
        pass

    arena.without(packed, "sacrifice", unchecked)
    with failing():
        if fault == "reply":
            test_13_a_wrong_reply_shows_only_at_the_sacrifice(arena)
        else:
            test_16_a_committed_product_is_off_by_one(arena, 2)
    assert arena.results()


@slow
@two
def test_a_wrong_share_in_the_sacrifice_names_its_sender(arena):
    arena.tamper("opening", lambda data: bytes(len(data)))
    play(arena).assert_caught(named=True, saying="not those committed to")
    arena.assert_stopped_at("barrier")


@two
def test_17_each_coin_follows_what_it_challenges(arena):
    coin = ["coin commitment", "sync", "coin"]
    steps = [
        "key",
        "alpha",
        "gamma",
        *coin,
        "commitments",
        *coin,
        "opening",
        "barrier",
        "sacrifice",
    ]
    labels = play(arena).labels(2)
    assert labels[labels.index("key") :][: len(steps)] == steps


WEAKENINGS = {
    "short d": (raw_products, "MASK_BITS", (665, 664, 665, 985)),
    "short x": (raw_products, "MASK_BITS", (665, 665, 665, 984)),
    "one key": (keys, "draw_key", lambda *_: PrivateKey.from_primes(*primes_of(ACTING.get()))),
    "biased challenges": (
        range_proof,
        "_challenges",
        lambda context, key, count, alpha, t: Naturals.from_ints(range(count), ROWS),
    ),
}


@pytest.fixture
def fresh(drawn, monkeypatch):
    monkeypatch.setattr(keys, "draw_key", generate_key)


@slow
@two
@pytest.mark.usefixtures("fresh")
def test_22_an_honest_run_has_full_masks_fresh_keys_and_balanced_challenges(arena):
    """The limits fail once in a hundred million runs."""
    arena.monkeypatch.setattr(packed, "batching", lambda peers: Batching(1, 1, largest=32))
    masks, reply = [], raw_products._reply
    arena.monkeypatch.setattr(raw_products, "_reply", lambda *a: masks.append(a[2]) or reply(*a))
    challenges = watch(arena, range_proof, "_challenges")
    play(arena, 64).results()

    widths = [max(max(part[k].to_ints()) for part in masks).bit_length() for k in range(4)]
    columns = [column for e in challenges[2] for column in e.to_ints()]
    ones = [sum(column >> row & 1 for column in columns) for row in range(ROWS)]
    assert len(columns) == 128
    assert widths[:3] == [665] * 3, "short d"
    assert widths[3] == 985, "short x"
    assert len({sent.messages[1] for sent in arena.sent(2, "key")}) == 2, "one key"
    assert 25 < min(ones) <= max(ones) < 103, "biased challenges"


@slow
@two
@pytest.mark.parametrize("weakening", WEAKENINGS)
def test_22_control_each_weakening_is_seen(arena, weakening):
    arena.monkeypatch.setattr(keys, "draw_key", varied_keys())
    arena.without(*WEAKENINGS[weakening])
    with failing() as failure:
        test_22_an_honest_run_has_full_masks_fresh_keys_and_balanced_challenges(arena)
    failure.match(f"^{weakening}")


def varied_keys():
    numbers = itertools.count(1)
    return lambda bits, variant: PrivateKey.from_primes(*primes_of(next(numbers)))
