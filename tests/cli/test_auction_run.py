"""`selftrust auction run`."""

import json
import re
import shlex
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

from selftrust.apps.auction import local
from tests.launch.rig import INSECURE
from tests.net.commands import assert_refused, invoke
from tests.shared import shared_json, shared_path

EBAY = "ebay-cartier-bids.csv"
PAGE = (Path(__file__).resolve().parents[2] / "docs" / "auctions.md").read_text()
SESSIONS = re.findall(r"```console\n\$ cat (\S+)\n(.*?)\$ selftrust (.*?)\n(.*?)```", PAGE, re.S)


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (path := tmp_path / "bids.csv").write_text(text, encoding)
        return str(path)

    return write


@pytest.mark.services
def test_all_the_ebay_auctions_in_under_forty_triples_a_bidder(bench):
    expected = shared_json("data/expected.json")[EBAY]
    path = shared_path(f"data/{EBAY}")
    run = bench.start("auction", "run", path, "--local", 3, "--json", "--stats", *INSECURE)
    assert run.finish() == 0, run.err
    assert json.loads(run.out)["auctions"] == [
        {"auction": str(a["auction"]), "winners": [str(a["winner"])], "price": str(second)}
        for a in expected
        for second in [a["second_cents"]]
    ]
    made = int(re.search(r"\[1\] preprocessing .* ([\d,]+)\n", run.err)[1].replace(",", ""))
    assert 19 < made / sum(auction["bidders"] for auction in expected) < 40


@pytest.mark.services
@pytest.mark.parametrize(("name", "text", "command", "output"), SESSIONS, ids=lambda x: x[:12])
def test_a_documented_run(bench, file, name, text, command, output):
    run = bench.start(*(file(text) if x == name else x for x in shlex.split(command)), *INSECURE)
    assert (run.finish(), run.out) == (0, output), run.err


@pytest.mark.services
def test_a_spreadsheets_file_among_some_servers_in_another_group(bench, file):
    long = "Zoë " * 40 + "Ltd"
    path = file(
        f"Lot;Wer;Gebot\nb;bo;5,00 €\na;{long};21.000,50 €\na;bo;3,00 €\nb;cy;7,00 €\n"
        "a;bo;21.000,50 €\nc;bo;4,12 €\n",
        "cp1252",
    )
    columns = ["--auction-column", "lot", "--bidder-column", "wer", "--bid-column", "gebot"]
    setting = ["--local", 3, "--without", 2, "--group", "P-256", "--reserve", "4,1250"]
    run = bench.start("auction", "run", path, *columns, *setting, "--json", *INSECURE)
    assert run.finish() == 0, run.err
    assert "read as Windows-1252" in run.err
    assert json.loads(run.out)["auctions"] == [
        {"auction": "b", "winners": ["cy"], "price": "5.000"},
        {"auction": "a", "winners": [long], "price": "21000.500"},
        {"auction": "c", "winners": [], "price": None},
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("bidder,bid\na,1\nb,256", ["--bits", "8"], "line 3: the bid is above 255"),
        (f"bidder,bid\na,{2**64}", [], "line 2: the bid is above .* larger unit"),
        ("bidder,bid\na,1.50", ["--bits", "8", "--reserve", "3"], "--reserve is above 2.55"),
        ("bidder,bid\na,1", ["--reserve", "-1"], "cannot be negative"),
        ("bidder,bid\na,1", ["--reserve", "much"], "--reserve: "),
        ("bidder,bid,side\na,1,buy\nb,2,sell", [], "line 3: .* --rule double"),
        ("bidder,bid,quantity\na,1,2", [], "line 2: .* --rule uniform-price"),
        (f"bidder,bid,quantity,side\na,1,{2**40},sell", ["--rule", "double"], "line 2: a quantity"),
        ("bidder,bid\na,1", ["--rule", "double"], "nobody sells"),
        ("bidder,bid\na,1", ["--rule", "uniform-price"], "needs --units"),
        ("bidder,bid\na,1", ["--units", "2"], "--units goes with"),
        ("bidder,bid\na,1", ["--local", "1"], "2 to 9"),
    ],
)
def test_what_does_not_fit_is_refused_before_a_server_starts(file, text, options, message):
    result = invoke("auction", "run", file(text), "--local", "3", *options)
    assert_refused(result, "")
    assert re.search(message, result.stderr)


@pytest.mark.services
def test_the_launcher_sends_no_bid_and_trusts_no_server(file, monkeypatch):
    real, seen = local.run_for_roster, {}

    def once(entry, count, make_payloads, *rest):
        def spy(roster):
            seen["payloads"] = make_payloads(roster)
            return seen["payloads"]

        results = real(entry, count, spy, *rest)
        spoil(results[2][0], results[1][0])
        return results

    def another_price(report, _):
        report["outcome"][-1] += 1

    def another_receipt(report, other):
        report["receipts"] = other["receipts"]

    def a_false_certificate(report, _):
        report["certificate"] = b64encode(b64decode(report["certificate"])[:-1]).decode()

    monkeypatch.setattr(local, "run_for_roster", once)
    path = file("bidder,bid\nann,987654321012\nbo,5")
    for spoil in (another_price, another_receipt, a_false_certificate):
        result = invoke("auction", "run", path, "--local", "2", *INSECURE)
        assert (result.exit_code, result.stdout) == (3, "")
        assert ("disagree" if spoil is another_price else "party 2") in result.stderr
    assert "987654321012" not in json.dumps(seen["payloads"])
    assert set(seen["payloads"][0][0]) == {"event", "submissions"}


def test_a_floats_noise_is_named_when_it_makes_another_bid_too_wide(file):
    path = file("bidder,bid\nann,0.30000000000000004\nbo,1600.1\n")
    assert_refused(invoke("auction", "run", path, "--local", "3"), "has 17 decimals")
