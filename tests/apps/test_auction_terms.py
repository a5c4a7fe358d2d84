import json

import pytest

from selftrust import InputError, UsageError
from selftrust.apps.auction import Bid, Outcome, Terms
from selftrust.apps.auction.report import amount, render

DOUBLE = Terms("double", bits=4, quantity_bits=3)


def test_a_bid_is_price_then_quantity_then_side():
    assert (Terms().width, DOUBLE.width) == (20, 8)
    assert Terms().encode(Bid(1625)) == 1625
    assert DOUBLE.encode(Bid(0b1001, 0b011, "sell")) == 0b1_011_1001
    assert Terms("double", bits=4).encode(Bid(9, side="sell")) == 0b1_1001


@pytest.mark.parametrize(
    ("terms", "bid", "message"),
    [
        (DOUBLE, Bid(16), "0 to 15"),
        (DOUBLE, Bid(-1), "0 to 15"),
        (DOUBLE, Bid(1.5), "whole number"),
        (DOUBLE, Bid(1, 8), "0 to 7"),
        (DOUBLE, Bid(1, 1, "hold"), "buy or sell"),
        (Terms(), Bid(1, 2), "one unit"),
        (Terms(), Bid(1, side="sell"), "buyers only"),
    ],
)
def test_a_bid_that_does_not_fit_is_refused(terms, bid, message):
    with pytest.raises(InputError, match=message):
        terms.encode(bid)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rule": "dutch"}, "no rule 'dutch'"),
        ({"bits": 0}, "bits must be"),
        ({"bits": "20"}, "bits must be"),
        ({"bits": 4, "reserve": 16}, "0 to 15"),
        ({"units": 2}, "only uniform-price"),
        ({"rule": "uniform-price", "units": 0}, "units must be"),
        ({"quantity_bits": 2}, "one item"),
    ],
)
def test_impossible_terms(settings, message):
    with pytest.raises(UsageError, match=message):
        Terms(**settings)
    with pytest.raises(InputError, match=message):
        Terms.from_table(Terms().to_table() | settings)


def test_terms_survive_json():
    assert Terms.from_table(json.loads(json.dumps(DOUBLE.to_table()))) == DOUBLE
    with pytest.raises(InputError, match="exactly the keys"):
        Terms.from_table({"rule": "double"})


def test_amounts_are_exact():
    assert [amount(160050, 2), amount(5, 3), amount(7, 0)] == ["1600.50", "0.005", "7"]
    assert amount(2**64 - 1, 2) == "184467440737095516.15"


def test_one_item_as_text_and_as_json():
    outcomes = {"17": Outcome(("a\x1b[2J",), (1,), ("buy",), 160050), "18": Outcome()}
    assert render(outcomes, Terms(), 2).splitlines() == [
        r"Auction 17: a\x1b[2J wins and pays 1600.50",
        "Auction 18: nothing is sold",
    ]
    assert json.loads(render(outcomes, Terms(), 2, as_json=True))["auctions"] == [
        {"auction": "17", "winners": ["a\x1b[2J"], "price": "1600.50"},
        {"auction": "18", "winners": [], "price": None},
    ]


def test_trades_as_text_and_as_json():
    outcomes = {None: Outcome(("ann", "bo"), (3, 3), ("sell", "buy"), 9)}
    assert render(outcomes, DOUBLE, 0) == "3 units sold at 9 a unit\n  ann sells 3\n  bo buys 3"
    [table] = json.loads(render(outcomes, DOUBLE, 0, as_json=True))["auctions"]
    assert (table["quantities"], table["sides"]) == ([3, 3], ["sell", "buy"])
