"""Injections 23 to 28 and 31 to 34: misbehaviour while the program runs."""

from pathlib import Path

import pytest

from selftrust import BoundError, PeerLost, SecureInt, Share, open_is_zero
from selftrust.commit import Opening, ranges
from selftrust.protocols.integers import masking, relations, secure_int
from selftrust.protocols.integers.bounds import Bounds
from selftrust.protocols.triples import bits, insecure
from selftrust.runtime import operations
from selftrust.runtime.material import Needs
from selftrust.runtime.opener import Opener
from tests.injections.arena import add_to_scalar, casts, every_cast, every_size, failing, one_cast
from tests.injections.test_timing import assert_hung, withdraw, without_deadlines
from tests.parties import GROUP, SMALL, P


def never_check(arena):
    arena.without(Opener, "_verify", lambda *arguments: None)


async def skip(*arguments):
    pass


def open_before_the_barrier(arena):
    arena.without(Opener, "open_statistically_masked", lambda opener, x: opener._open(x))


def overheard_value(arena, nth):
    """The nth opening of one value, as anyone can add it up."""
    shares = [arena.sent(party, "opening")[nth].messages[1] for party in range(1, arena.n + 1)]
    return sum(int.from_bytes(share, "little") for share in shares) % P


def lie_in_opening(arena, errors, nth=0):
    """The cheaters add the errors to their shares, and go on as if those were right."""
    counts = dict.fromkeys(arena.cheaters, 0)

    def cheat(honest, opener, sharing):
        me = opener._rounds.me
        counts[me] = 0 if not arena.sent(me, "opening") else counts[me] + 1
        if counts[me] == nth:
            padded = GROUP.scalars([*errors, *[0] * (len(sharing) - len(errors))])
            sharing = type(sharing)(sharing.holder, sharing.shares + padded, sharing.wire)
        return honest(opener, sharing)

    arena.double(Opener, "_open", cheat)


async def product(rt):
    x, y = rt.input([1, 2], rt.id + 5)
    return await rt.open(x * y * x)


@every_cast
@pytest.mark.parametrize("errors", [[1], [0, 1], [7, -7]], ids=["d", "e", "24 cancelling"])
def test_23_24_wrong_shares_in_a_multiplication(arena, errors):
    lie_in_opening(arena, errors)
    arena.run(product).assert_caught(named=True, saying="not those committed to")
    assert arena.errors()[0].culprits == arena.cheaters
    assert arena.labels(arena.honest[0])[-3:] == ["opening", "opening", "barrier"]
    arena.assert_stopped_at("barrier")


@one_cast
@pytest.mark.parametrize("errors", [[1], [0, 1]], ids=["d", "e"])
def test_23_control_without_the_barriers_equation_the_product_is_wrong(arena, errors):
    never_check(arena)
    with failing():
        test_23_24_wrong_shares_in_a_multiplication(arena, errors)
    assert arena.results()[0] != 6 * 7 * 6


@every_size
def test_24_errors_that_cancel_across_two_rounds(arena):
    lie_in_opening(arena, [7], nth=0)
    lie_in_opening(arena, [-7], nth=1)
    arena.run(product).assert_caught(named=True, saying="not those committed to")
    arena.assert_stopped_at("barrier")


@casts((2, [1]), (3, [3]))
@pytest.mark.parametrize("options", [{}, SMALL], ids=["insecure", "distilled"])
def test_23_a_wrong_share_in_a_later_slice_with_the_stock_on_disk(arena, options, tiny_limits):
    async def main(rt):
        x = rt.input(1, list(range(9)), shape=9)
        await rt.preprocess(triples=9)
        before = len(arena.sent(rt.id, "opening"))
        if rt.id in arena.cheaters:
            arena.tamper("opening", lambda data: add_to_scalar(data, 1), nth=before + 1)
        return await rt.open(x * x)

    arena.run(main, **options).assert_caught(named=True, saying="not those committed to")


@every_cast
def test_23_eager_checks_stop_before_the_next_opening(arena):
    lie_in_opening(arena, [1])
    arena.run(product, checks="eager").assert_caught(named=True)
    assert arena.labels(arena.honest[0])[-3:] == ["input", "opening", "barrier"]


@casts((3, [3]))
def test_23_blame_works_on_distilled_triples_bits_and_masks(arena):
    async def main(rt):
        x, y = SecureInt.input(rt, [1, 2], rt.id, bits=2)
        return await rt.open((x < y) * x)

    openings = len(arena.run(main, **SMALL).sent(3, "opening"))
    lie_in_opening(arena, [1], nth=openings - 2)
    arena.run(main, **SMALL).assert_caught(named=True)


@one_cast
@pytest.mark.parametrize("rounds", [1, 2])
def test_24_control_equal_weights_let_cancelling_errors_pass(arena, rounds):
    arena.without(type(GROUP), "derive_weights", lambda group, seed, n: group.scalars([1] * n))
    with failing():
        if rounds == 1:
            test_23_24_wrong_shares_in_a_multiplication(arena, [7, -7])
        else:
            test_24_errors_that_cancel_across_two_rounds(arena)
    assert arena.results()[0] != 6 * 7 * 6


@every_size
@pytest.mark.parametrize("use", [lambda z: z > 9, lambda z: z == 9], ids=["order", "equality"])
def test_25_an_error_that_would_lift_a_secret_over_the_mask(arena, use):
    async def main(rt):
        x, y = SecureInt.input(rt, [1, 2], 10 + rt.id, bits=4)
        return await rt.open(use(x * y))

    lie_in_opening(arena, [2**200])
    arena.run(main).assert_caught(named=True)
    assert all(len(arena.sent(party, "opening")) == 1 for party in arena.honest)


@one_cast
@pytest.mark.parametrize("use", [lambda z: z > 9, lambda z: z == 9], ids=["order", "equality"])
def test_25_control_without_the_barrier_the_other_factor_shows(arena, use):
    open_before_the_barrier(arena)
    with failing():
        test_25_an_error_that_would_lift_a_secret_over_the_mask(arena, use)
    assert overheard_value(arena, 1) >> 200 == 12


@every_cast
def test_25_the_public_zero_test_waits_for_a_barrier_too(arena):
    lie_in_opening(arena, [1])
    arena.run(lambda rt: open_is_zero(rt.input(1, 0))).assert_caught(named=True)
    assert all(len(arena.sent(party, "opening")) == 1 for party in arena.honest)


@every_size
@pytest.mark.parametrize("to_subset", [False, True])
@pytest.mark.parametrize("wrong", ["first blinding", "second blinding", "output share"])
def test_26_a_wrong_output_never_reaches_the_program(arena, wrong, to_subset):
    seen = []

    async def main(rt):
        value = await rt.open(rt.input(1, 5), arena.honest[:1] if to_subset else None)
        seen.append(rt.id)
        return value

    if wrong == "output share":
        lie_in_opening(arena, [1])
    else:
        arena.tamper("barrier", lambda data: add_to_scalar(data, 1, wrong == "second blinding"))
    arena.run(main).assert_caught(named=True)
    assert not set(seen) & set(arena.honest)
    arena.assert_stopped_at("barrier")


@one_cast
@pytest.mark.parametrize("wrong", ["first blinding", "output share"])
def test_26_control_without_the_barriers_equation_the_program_sees_it(arena, wrong):
    never_check(arena)
    with failing():
        test_26_a_wrong_output_never_reaches_the_program(arena, wrong, to_subset=False)
    assert arena.results() == [5 + (wrong == "output share")] * 2


@every_size
def test_26_a_wrong_blinding_in_the_barrier_before_an_output(arena):
    arena.tamper("barrier", lambda data: add_to_scalar(data, 1))
    arena.run(product).assert_caught(named=True, saying="not those committed to")
    arena.assert_stopped_at("barrier")


@every_size
@pytest.mark.parametrize("column", [0, 1, 2])
def test_27_a_wrong_share_of_an_input_mask(arena, column):
    owner = arena.honest[0]

    def main(rt):
        return rt.open(rt.input(owner, 50))

    arena.tamper("mask", lambda data: add_to_scalar(data, 1, column))
    arena.run(main).assert_caught(named=True, saying="does not match its commitment")
    assert not arena.sent(owner, "input")


@one_cast
def test_27_control_without_the_owners_check_its_input_is_shifted(arena):
    arena.without(Opener, "_verify_private", lambda *arguments: None)
    with failing():
        test_27_a_wrong_share_of_an_input_mask(arena, 0)
    assert arena.results() == [49, 49]


@pytest.fixture
def made(monkeypatch):
    """The parties that have gone on from an opened square to a bit."""
    parties, signs = [], bits._signs_as_bits
    monkeypatch.setattr(bits, "_signs_as_bits", lambda *a: parties.append(a[0].me) or signs(*a))
    return parties


@every_cast
@pytest.mark.parametrize("nth", [0, 1], ids=["a - b", "square"])
def test_28_a_wrong_share_in_making_a_bit(arena, made, nth):
    async def replenish(source, party, needs, *, foreseen):
        """The real protocol for bits, on cheap triples."""
        insecure._Dealer(party, b"seed").supply(Needs(triples=needs.bits))
        party.stock.bits.add(await bits.random_bits(party, party.stock.take_triples(needs.bits)))

    arena.monkeypatch.setattr(insecure.InsecureSource, "replenish", replenish)
    lie_in_opening(arena, [1], nth)
    arena.run(lambda rt: rt.preprocess(random_bits=1)).assert_caught(named=True)
    assert not made
    arena.assert_stopped_at("barrier")


@one_cast
def test_28_control_without_the_barrier_the_wrong_square_is_used(arena, made):
    arena.without(Opener, "barrier", skip)
    with failing():
        test_28_a_wrong_share_in_making_a_bit(arena, made, 1)
    assert set(made) & set(arena.honest)


def forge_input(arena, number):
    """The cheater's own range check is skipped, and it inputs `number`."""
    arena.double(ranges, "_check_fits", lambda *arguments: None)
    record = secure_int.record_input
    arena.monkeypatch.setattr(
        secure_int,
        "record_input",
        lambda scheduler, operation, _, shape: record(scheduler, operation, [number], shape),
    )

    async def main(rt):
        return await rt.open(SecureInt.input(rt, arena.cheaters[0], 0, bits=8).as_share())

    return main


@every_size
@pytest.mark.parametrize("number", [P - 1, 2**8, 2**200], ids=["p-1", "2^k", "2^200"])
def test_31_an_input_out_of_range(arena, number):
    main = forge_input(arena, number)
    arena.run(main).assert_caught(named=True, saying="have 8 bits is false")
    arena.assert_stopped_at("input")


@every_cast
def test_31_a_bit_of_two(arena):
    """256 is 2·2^7, so the commitments to the digits multiply up correctly."""

    def split(honest, scheme, opening, count):
        digits = honest(scheme, opening, count)
        return Opening(GROUP.scalars([0] * 7 + [2]), digits.blind1, digits.blind2)

    arena.double(ranges, "_split", split)
    arena.run(forge_input(arena, 256)).assert_caught(named=True, saying="have 8 bits is false")
    arena.assert_stopped_at("input")


@one_cast
@pytest.mark.parametrize("number", [P - 1, 2**8, 2**200, None], ids=["p-1", "2^k", "2^200", "bit"])
def test_31_control_without_the_proof_the_input_is_taken(arena, number):
    arena.without(operations, "verify_range", lambda *arguments: None)
    with failing():
        test_31_an_input_out_of_range(arena, number) if number else test_31_a_bit_of_two(arena)
    assert arena.results() == [number or 256] * 2


@every_size
@pytest.mark.parametrize("number", [0, 255])
def test_31_the_ends_of_the_range_are_accepted(arena, number):
    assert set(arena.run(forge_input(arena, number)).results()) == {number}


def wide(rt):
    return SecureInt.input(rt, 1, [2**199] * 2, bits=200, shape=2)


UNUSABLE = {
    "no bound": (lambda rt: rt.input(1, 2**200) < 1, TypeError, "Share"),
    "against no bound": (lambda rt: wide(rt) > rt.input(1, 1), TypeError, "Share"),
    "times no bound": (lambda rt: wide(rt) * rt.input(1, 1) < 1, TypeError, "Share"),
    "too wide": (lambda rt: wide(rt) < 1, BoundError, "200 bits"),
}


@casts((2, []), (3, []), (9, []))
@pytest.mark.parametrize("operands", UNUSABLE)
def test_32_a_comparison_without_a_usable_bound_is_refused_before_any_message(arena, operands):
    compare, kind, saying = UNUSABLE[operands]

    async def main(rt):
        try:
            less = compare(rt)
        except kind as error:
            return error
        return await rt.open(less.as_share())

    for error in arena.run(main).results():
        assert isinstance(error, kind)
        assert saying in str(error)
    assert {sent.label for sent in arena.traffic} == {"settings", "sync"}


@casts((2, []))
def test_32_control_with_a_supposed_bound_the_secret_shows_above_the_mask(arena):
    arena.without(Share, "__lt__", lambda x, y: SecureInt._of(x._tensor, Bounds(0, 255)) < y)
    with failing():
        test_32_a_comparison_without_a_usable_bound_is_refused_before_any_message(arena, "no bound")
    assert overheard_value(arena, 0) >> 200 == 1


@casts((2, []))
def test_32_control_without_the_limit_the_mask_wraps_and_the_answer_is_wrong(arena):
    for module in (relations, masking):
        arena.without(module, "widest", lambda group: 999)
    with failing():
        test_32_a_comparison_without_a_usable_bound_is_refused_before_any_message(arena, "too wide")
    assert any(arena.results()[0])


@every_cast
def test_33_a_cheater_can_take_the_output_and_withhold_its_share(arena):
    def main(rt):
        return rt.open(rt.input(arena.honest[0], 42))

    withdraw(arena, "silence", [arena.run(main).labels(1).index("opening")])
    assert all(isinstance(error, PeerLost) for error in arena.run(main).errors())
    assert overheard_value(arena, 0) == 42
    arena.assert_stopped_at("opening")


@one_cast
def test_33_control_without_deadlines_the_others_wait_for_ever(arena):
    without_deadlines(arena)
    with failing():
        test_33_a_cheater_can_take_the_output_and_withhold_its_share(arena)
    assert_hung(arena)


def test_33_the_manual_admits_it():
    page = (Path(__file__).parents[2] / "docs/security.md").read_text()
    assert "learn the output and withhold it" in page


@pytest.fixture
def shares():
    return {}


def overheard(arena):
    posts = [sent for sent in arena.traffic if sent.sender in arena.honest]
    return [(post.label, post.messages.get(to, b"")) for post in posts for to in arena.cheaters]


@casts((2, [2]), (3, [1]), (3, [2, 3]), (9, [*range(1, 9)]))
def test_34_those_who_are_no_receivers_get_no_share_of_the_value(arena, shares):
    async def main(rt):
        x = rt.random_share()
        message = await rt.broadcast(arena.honest[0], arena.honest, b"for receivers only")
        shares[rt.id] = x._tensor.node.value.shares.to_bytes()
        return await rt.open(x, receivers=arena.honest), message

    value, _ = arena.run(main, **SMALL).results()[0]
    assert value == sum(int.from_bytes(share, "little") for share in shares.values()) % P
    for label, data in overheard(arena):
        assert not any(shares[party] in data for party in arena.honest)
        assert not data or label not in ("mask", "broadcast", "echo")
    assert all(arena.outcomes[party] == (None, None) for party in arena.cheaters)


@one_cast
def test_34_control_without_the_mask_everyone_gets_the_shares(arena, shares):
    arena.without(operations.OpenToSome, "_run_slice", operations.OpenToAll._run_slice)
    with failing():
        test_34_those_who_are_no_receivers_get_no_share_of_the_value(arena, shares)
    assert ("opening", shares[1]) in overheard(arena)
