"""Each rule against the reference, and what its openings show."""

import itertools
import random
from collections import defaultdict

import pytest

from selftrust import SecureInt, UsageError
from selftrust.apps.auction import Bid, Outcome, Terms, decide, search
from selftrust.protocols.integers.bounds import Bounds
from selftrust.runtime.scheduler import Scheduler
from selftrust.runtime.sharing import Sharing
from tests.apps.auction_reference import reference
from tests.parties import SMALL, agreed, run

ONE_ITEM = ["first-price", "second-price"]
services = pytest.mark.services


def named(bids):
    """The names run against the alphabet, so that only the list's order can settle a tie."""
    return {f"bidder {999 - k}": bid for k, bid in enumerate(bids)}


def secret_bits(rt, terms, bids):
    """As an inbox gives them, but without the time that range proofs take."""
    rows = [[terms.encode(bid) >> k & 1 for k in range(terms.width)] for bid in bids]
    shares = rt.input(1, rows, shape=(len(bids), terms.width))
    return SecureInt._of(shares._tensor, Bounds(0, 1))


def play(terms, auctions, **options):
    """The outcomes of auctions that run side by side, and the costs of them all."""

    async def main(rt):
        bits = secret_bits(rt, terms, [bid for bids in auctions for bid in bids])
        ends = itertools.pairwise(itertools.accumulate(map(len, auctions), initial=0))
        parts = [bits[start:stop] for start, stop in ends]
        await rt.synchronize()
        outcomes = await rt.gather(
            *(decide(rt, terms, list(named(b)), x) for b, x in zip(auctions, parts, strict=True))
        )
        return outcomes, rt.stats

    (outcomes, stats), (others, _) = run(2, main, **options)
    assert outcomes == others == [reference(terms, named(bids)) for bids in auctions]
    return outcomes, stats


@pytest.fixture
def recorded(monkeypatch):
    """The work that party 1 records under `gather`, by coroutine."""
    nodes, record = defaultdict(list), Scheduler.record

    def spy(self, node):
        if self.party.me == 1 and (path := self._branch().path):
            nodes[path[0]].append(node)
        return record(self, node)

    monkeypatch.setattr(Scheduler, "record", spy)
    return nodes


def view(nodes):
    """Every step and every value opened. A zero test opens 0 or a random number, here None."""

    def opened(node):
        values = [] if isinstance(node.value, Sharing) else node.opened()
        return [value if value < 2**128 else None for value in values]

    return [(node.token or repr(node.action), node.size, opened(node)) for node in nodes]


def every_auction(terms, bidders):
    quantities = range(2**terms.quantity_bits) if terms.quantity_bits else [1]
    sides = ["buy", "sell"] if terms.has_sides else ["buy"]
    bids = [Bid(*parts) for parts in itertools.product(range(2**terms.bits), quantities, sides)]
    return list(itertools.product(bids, repeat=bidders))


def case(rule, bidders, *, marks=(), **settings):
    name = "-".join([rule, str(bidders), *(f"{key}={value}" for key, value in settings.items())])
    return pytest.param(Terms(rule, **settings), bidders, id=name, marks=marks)


@pytest.mark.parametrize(
    ("terms", "bidders"),
    [
        *(case(rule, n, bits=2, reserve=r) for rule in ONE_ITEM for n in (1, 2) for r in range(4)),
        *(case(rule, 4, bits=1) for rule in ONE_ITEM),
        *(case(rule, 3, bits=2, reserve=1, marks=services) for rule in ONE_ITEM),
        *(case("uniform-price", 3, bits=1, units=units) for units in (1, 2, 3, 4)),
        case("uniform-price", 1, bits=2, quantity_bits=2, units=2, reserve=1),
        case("uniform-price", 2, bits=1, quantity_bits=2, units=3, marks=services),
        case("double", 1, bits=1, quantity_bits=1),
        case("double", 2, bits=1, quantity_bits=1),
        case("double", 2, bits=2, reserve=1, marks=services),
        case("uniform-price", 2, bits=2, quantity_bits=1, units=1, reserve=1, marks=services),
        case("double", 3, bits=1, reserve=1, marks=services),
    ],
)
def test_every_small_auction_is_right_and_shows_only_its_outcome(terms, bidders, recorded):
    outcomes, _ = play(terms, every_auction(terms, bidders))
    views = {}
    for k, outcome in enumerate(outcomes):
        seen = view(recorded[k])
        assert any(values for _, _, values in seen)
        assert views.setdefault(outcome, seen) == seen


@pytest.mark.parametrize(
    "terms",
    [
        Terms("first-price", 5, reserve=21),
        Terms("second-price", 5, reserve=21),
        Terms("uniform-price", 3, reserve=2, units=9, quantity_bits=3),
        Terms("double", 3, quantity_bits=3),
        Terms("double", 6, reserve=21, quantity_bits=2),
    ],
    ids=lambda terms: terms.rule,
)
@pytest.mark.parametrize(
    "lengths",
    [(0, 3, 7, 8), pytest.param((1, 2, 4, 5, 6, 9, 15, 16, 17), marks=services)],
    ids=["few", "more"],
)
def test_random_auctions_of_many_lengths(terms, lengths, monkeypatch):
    monkeypatch.setattr(search, "MANY_BIDDERS", 7)
    draw = random.Random(5)

    def bid():
        quantity = draw.getrandbits(terms.quantity_bits) if terms.quantity_bits else 1
        side = draw.choice(["buy", "sell"]) if terms.has_sides else "buy"
        return Bid(draw.getrandbits(terms.bits), quantity, side)

    play(terms, [[bid() for _ in range(n)] for n in lengths])


@services
def test_the_widest_prices_and_quantities():
    price, quantity = 2**64 - 1, 2**40 - 1
    bids = [Bid(price - 1, quantity), Bid(price, quantity - 1), Bid(price - 1, quantity)]
    terms = Terms("uniform-price", 64, units=quantity, quantity_bits=40)
    outcome = agreed(2, lambda rt: decide(rt, terms, "abc", secret_bits(rt, terms, bids)))
    assert outcome == Outcome(("a", "b"), (1, quantity - 1), ("buy", "buy"), price - 1)


@pytest.mark.parametrize(
    ("terms", "triples", "comparisons", "rounds"),
    [
        (Terms("first-price", 6), 5 * 5 + 6 + 2 * 3, 0, 5 * 6 + 5 * 3),
        (Terms("second-price", 6), 5 * 5 + 2 * 6 + 2 * 3, 0, 6 * 6 + 5 * 3),
        (
            Terms("uniform-price", 6, units=4, quantity_bits=2),
            5 * (6 + 3),
            6 + 3,
            8 * 6 + 6 * 3 + 4,
        ),
        (
            Terms("double", 6, reserve=1, quantity_bits=2),
            3 * 5 * (6 + 3) + 6 + 2,
            6 + 2 * 3,
            7 * 6 + 6 * 3 + 8,
        ),
    ],
    ids=lambda value: getattr(value, "rule", ""),
)
def test_the_documented_cost_is_made_at_once_and_suffices(terms, triples, comparisons, rounds):
    async def comparison_cost(rt):
        await rt.open(SecureInt.input(rt, 1, 0, bits=4) < SecureInt.input(rt, 1, 0, bits=4))
        return rt.stats.online.triples

    sides = ["sell" if terms.has_sides else "buy", "buy", "buy", "buy", "buy"]
    _, stats = play(terms, [[Bid(9 + k, side=side) for k, side in enumerate(sides)]])
    assert stats.preprocessing.triples == triples + comparisons * agreed(2, comparison_cost)
    assert abs(stats.online.rounds - rounds) <= 5


@services
def test_with_real_triples():
    play(Terms("double", 1), [[Bid(1), Bid(0, side="sell")]], **SMALL)


def test_bits_that_do_not_fit_the_terms_are_refused():
    with pytest.raises(UsageError, match=r"shape \(1, 20\)"):
        run(2, lambda rt: decide(rt, Terms(), ["ann"], secret_bits(rt, Terms(bits=3), [Bid(1)])))
