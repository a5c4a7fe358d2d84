"""`selftrust demo`."""

import csv

import pytest

from selftrust.apps import demo
from tests.launch.rig import INSECURE
from tests.net.commands import assert_refused, invoke
from tests.shared import shared_json, shared_path

BIDS = "ebay-cartier-bids.csv"


@pytest.mark.services
@pytest.mark.parametrize("bidders", [2, 3, 9])
def test_real_auctions(bench, bidders):
    auctions = shared_json("data/expected.json")[BIDS]
    expected = next(auction for auction in auctions if auction["bidders"] == bidders)
    sealed = {}
    for row in csv.DictReader(shared_path(f"data/{BIDS}").read_text().splitlines()):
        if int(row["auction"]) == expected["auction"]:
            bidder = int(row["bidder"])
            sealed[bidder] = max(sealed.get(bidder, 0), int(row["bid_cents"]))

    run = bench.start("demo", "--bids", ",".join(map(str, sealed.values())), "--json", *INSECURE)

    winner = list(sealed).index(expected["winner"]) + 1
    assert len(sealed) == bidders
    assert run.finish() == 0, run.err
    assert run.out == f'{{"winner": {winner}, "price": {expected["second_cents"]}}}\n'


def test_the_result_for_a_person(bench):
    run = bench.start("demo", "--bids", "1048575, 0 ,1048575", "--without", 2, *INSECURE)
    assert (run.finish(), run.errors) == (0, [])
    assert run.out == "Party 1 wins and pays 1048575, the second highest bid.\n"


@pytest.mark.services
def test_another_group(bench):
    run = bench.start("demo", "--bids", "30,70,50", "--group", "P-256", "--json", *INSECURE)
    assert run.finish() == 0, run.err
    assert run.out == '{"winner": 2, "price": 50}\n'


@pytest.mark.parametrize("group", ["P-384", "modp2048"])
def test_a_group_of_the_mix_net_is_refused(group):
    assert_refused(invoke("demo", "--group", group), "serve only the mix-net")


@pytest.mark.parametrize("bids", ["", "5", "1 2", "1;2", "1,2,3,4,5,6,7,8,9,10"])
def test_too_few_or_too_many_bids(bids):
    assert_refused(invoke("demo", "--bids", bids), "2 to 9 bids")


@pytest.mark.parametrize(
    "bid", ["", "-7", "7.5", "7e3", "7_0", "x", "²", "1048576", pytest.param("7" * 5000, id="huge")]
)
def test_a_bad_bid_is_placed_and_not_quoted(bid):
    result = invoke("demo", "--json", "--bids", f"3,{bid}")
    assert_refused(result, "bid 2")
    assert result.stderr == "Error: --bids: bid 2 is not a whole number from 0 to 1048575\n"


def test_parties_that_disagree_give_no_result(monkeypatch):
    results = {1: {"winner": 1, "price": 5}, 2: {"winner": 1, "price": 6}}
    monkeypatch.setattr(demo, "run_processes", lambda *_: results)
    result = invoke("demo")
    assert (result.exit_code, result.stdout) == (3, "")
    assert "disagree" in result.stderr
