"""The rules as functions of a secret integer for each name."""

import pytest

from selftrust import BoundError, SecureInt, UsageError
from selftrust.apps import double_auction, first_price, second_price, uniform_price
from selftrust.apps.auction import Outcome, Terms, decide
from selftrust.clients import seal
from tests.parties import agreed, run


def secret(rt, **values):
    """Each has only the bits that it needs, so the widths differ."""
    return {k: SecureInt.input(rt, 1, v, bits=max(1, v.bit_length())) for k, v in values.items()}


def test_each_rule():
    async def main(rt):
        bids, wanted = secret(rt, cy=9, bo=30, ann=9, di=2), secret(rt, ann=4, bo=2, cy=1, di=5)
        return await rt.gather(
            first_price(rt, bids),
            second_price(rt, bids, reserve=12),
            uniform_price(rt, bids, units=2),
            uniform_price(rt, bids, units=5, quantities=wanted),
            uniform_price(rt, bids, units=9, quantities=dict.fromkeys(bids, 2), reserve=1),
            double_auction(rt, bids, sells={k: k == "di" for k in bids}, quantities=wanted),
            double_auction(rt, bids, sells=secret(rt, cy=1, bo=0, ann=0, di=0)),
        )

    assert agreed(3, main) == [
        Outcome(("bo",), (1,), ("buy",), 30),
        Outcome(("bo",), (1,), ("buy",), 12),
        Outcome(("cy", "bo"), (1, 1), ("buy",) * 2, 9),
        Outcome(("cy", "bo", "ann"), (1, 2, 2), ("buy",) * 3, 9),
        Outcome(("cy", "bo", "ann", "di"), (2, 2, 2, 2), ("buy",) * 4, 1),
        Outcome(("cy", "bo", "ann", "di"), (1, 2, 2, 5), ("buy", "buy", "buy", "sell"), 9),
        Outcome(("cy", "bo"), (1, 1), ("sell", "buy"), 9),
    ]


def test_a_lone_bidder_no_bidder_and_a_reserve_out_of_reach():
    async def main(rt):
        bids = secret(rt, ann=5)
        return await rt.gather(
            second_price(rt, bids), second_price(rt, {}), second_price(rt, bids, reserve=8)
        )

    assert agreed(2, main) == [Outcome(("ann",), (1,), ("buy",), 0), Outcome(), Outcome()]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda rt, x: second_price(rt, [x]), UsageError, "must be a dict"),
        (lambda rt, x: second_price(rt, {"a": x[None]}), UsageError, "single integer"),
        (lambda rt, x: second_price(rt, {"a": x - 1}), BoundError, "from -1 to 6"),
        (lambda rt, x: second_price(rt, {"a": x}, reserve=-1), UsageError, "reserve must"),
        (lambda rt, x: uniform_price(rt, {"a": x}, units=0), UsageError, "units must"),
        (lambda rt, x: uniform_price(rt, {"a": x}, units=1, quantities={}), UsageError, "names"),
        (lambda rt, x: double_auction(rt, {"a": x}, sells={"a": x}), BoundError, "0 to 1,"),
    ],
)
def test_what_cannot_be_a_bid_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        run(2, lambda rt: call(rt, secret(rt, a=5)["a"]))


def test_an_inboxs_bids_come_with_their_bits():
    sealed = {}

    async def main(rt):
        inbox = rt.inbox("lot", bits=6)
        for name, bid in {"cy": 41, "bo": 63, "ann": 63}.items():
            await inbox.accept(name, sealed.setdefault(name, seal(inbox.event, name, bid)))
        outcome = await second_price(rt, await inbox.close())
        empty = rt.inbox("unwanted", bits=20)
        await empty.close()
        nothing = await decide(rt, Terms(), empty.names, empty.bits)
        return outcome, nothing, rt.stats.online.triples

    won = Outcome(("ann",), (1,), ("buy",), 63)
    assert agreed(2, main) == (won, Outcome(), 3 * 5 + 2 * 6 + 2 * 2)
