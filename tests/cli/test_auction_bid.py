"""`auction bid` and `result`, against servers in this process."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from click.testing import CliRunner

from selftrust.apps.auction.server_result import decode_result, encode_result
from selftrust.apps.auction.terms import Outcome
from selftrust.cli import commands
from selftrust.errors import InputError
from selftrust.launch.observer import Observer
from tests.cli.auction_rig import House
from tests.launch.rig import INSECURE, PATIENCE
from tests.net.commands import assert_refused, invoke

ANYWAY = "--allow-insecure"


@pytest.fixture
def house(tmp_path):
    return House(tmp_path)


def decide(house, servers):
    options = replace(house.definition.options, listen="127.0.0.1", wait=PATIENCE)
    with ThreadPoolExecutor(len(servers)) as pool:
        list(pool.map(lambda server: server.decide(options, Observer()), servers))


def kept(house, name, pattern):
    return sorted((house.folder / name).glob(f"bids/*/{pattern}"))


@pytest.mark.parametrize("weakening", [INSECURE, ("--security", 39), ("--paillier-bits", 1024)])
def test_a_weak_auction_gets_no_bid_unless_allowed(house, weakening):
    assert "Warning: " in house.create(*weakening).stderr
    with house.servers(1) as [server]:
        assert_refused(house.bid("dee", 5), ANYWAY)
        assert (len(server.desk), kept(house, "dee", "*")) == (0, [])
        allowed = house.bid("dee", 5, ANYWAY)
        assert (allowed.exit_code, len(server.desk)) == (0, 1)


def test_a_bid_is_sealed_once_and_sent_until_all_have_it(house):
    house.create()
    alone = house.bid("dee", "16.50")
    assert (alone.exit_code, alone.stdout) == (4, "")
    assert "No server has confirmed" in alone.stderr
    [file] = kept(house, "dee", "bid.toml")
    sealed = file.read_bytes()
    with house.servers(2):
        partly = house.bid("dee", "16,5")
    assert (partly.exit_code, "from 1 of 3 servers" in partly.stdout) == (0, True)
    assert "no receipt from server 3 (cy)" in partly.stderr
    assert "count if server 2 (bob) is honest" in partly.stderr
    with house.servers(1, 3):
        assert_refused(house.bid("dee", "16.51"), "a bid is final")
        fully = house.bid("dee")
    assert (fully.exit_code, fully.stderr, "from 3 of 3 servers" in fully.stdout) == (0, "", True)
    assert (file.read_bytes(), len(kept(house, "dee", "receipt-*"))) == (sealed, 3)
    file.with_name("receipt-2.bin").write_bytes(b"")
    assert_refused(house.bid("dee"), "receipt-2.bin: the receipt cannot be read")


def test_after_the_deadline_nobody_is_told_to_try_again_and_no_server_opens(house):
    house.create("--deadline", "2999-01-01T00:00Z")
    house.file.write_text(house.file.read_text().replace("2999-01-01", "2001-01-01"))
    assert "Bidding closed at 2001-01-01 00:00:00 UTC" in house.bid("dee", 1).stderr
    assert "If their --linger has run out" in house.result().stderr
    with house.servers(1):
        late = house.bid("dee")
    assert (late.exit_code, "the event is closed" in late.stderr) == (2, True)
    assert "Bidding closed at 2001-01-01" in late.stderr


@pytest.mark.parametrize("options", [(), ("--again",)])
def test_after_the_deadline_a_server_begins_no_store_unless_told_to(house, options):
    """Its peers could give it any list, also a second one."""
    house.create("--deadline", "2999-01-01T00:00Z")
    house.file.write_text(house.file.read_text().replace("2999-01-01", "2001-01-01"))
    store = house.folder / "store"
    serving = house.serving(1, "--wait", 0.01, *options)
    assert_refused(invoke(*serving), "--new-store")
    assert_refused(invoke(*serving, "--store", store), "--new-store")
    assert not store.exists()
    for told in (("--new-store",), ()):
        assert "The bids are kept" in invoke(*serving, "--store", store, *told).stderr
    (store / "journal").unlink()
    assert_refused(invoke(*serving, "--store", store), "--new-store")


def test_a_mistake_seals_nothing(house):
    house.create("--bits", 10, bidders=["dee", "eli"])
    invoke("auction", "keygen", "eli", "--out", house.folder / "impostor")
    for name, *arguments, words in [
        ("dee", "10.24", "from 0 to 10.23"),
        ("dee", "0.0001", "multiple of 0.01"),
        ("dee", "lots", "the amount: "),
        ("dee", 1, "--quantity", 2, "one unit"),
        ("dee", 1, "--side", "sell", "buyers only"),
        ("dee", "give the amount"),
        ("fay", 1, "fay is no bidder in this auction"),
        ("impostor", 1, "eli has another key"),
        ("nobody", 1, "comes from auction keygen"),
    ]:
        assert_refused(house.bid(name, *arguments), words)
    assert not list(house.folder.glob("*/bids"))


def test_a_copy_of_a_key_cannot_bid_again_and_a_latecomer_is_told(house):
    house.create()
    shutil.copytree(house.folder / "dee", house.folder / "copy")
    with house.servers(1, 2, 3) as servers:
        house.bid("dee", 1)
        assert_refused(house.bid("copy", 2), "If this key has signed two bids")
        for server in servers:
            server.desk.close()
        assert_refused(house.bid("eli", 2), "server 1 (ann): the event is closed")
        assert house.bid("dee").exit_code == 0


def test_after_the_deadline_an_absent_server_is_named_and_a_late_bid_explained(house, monkeypatch):
    house.create(*INSECURE, "--bits", 4, "--decimals", 0)
    assert house.bid("eli", 2, ANYWAY).exit_code == 4
    with house.servers(1, 3), monkeypatch.context() as patch:
        house.bid("dee", 1, ANYWAY)
        patch.setattr(type(house.definition), "seconds_left", lambda _: 0)
        waiting = house.result()
    assert (waiting.exit_code, waiting.stderr.startswith("Error: server 2 (bob): ")) == (4, True)
    with house.servers(1, 2, 3) as servers:
        decide(house, servers)
        late = house.result("--key", house.folder / "eli")
    assert late.exit_code == 1
    assert "No receipt for it has arrived. Leave out --key" in late.stderr


def test_a_sealed_key_and_an_amount_from_standard_input(house):
    words = house.folder / "words"
    words.write_text("open sesame\n")
    invoke("auction", "keygen", "ida", "--out", house.folder / "ida", "--passphrase-file", words)
    house.create(bidders=["ida", "dee"])
    assert_refused(house.bid("ida", 7), "--passphrase-file")
    with house.servers(1):
        assert house.bid("ida", 7, "--passphrase-file", words).exit_code == 0
        assert house.bid("ida").exit_code == 0
        arguments = list(map(str, house.bidding("dee", "-")))
        assert CliRunner().invoke(commands, arguments, input="7.25\r\n".encode("utf-16")).stdout
        assert house.bid("dee", "7.25").exit_code == 0


def test_a_double_auction_and_what_its_bidders_can_check(house):
    house.create(*INSECURE, "--rule", "double", "--bits", 4, "--decimals", 0, "--quantity-bits", 3)
    assert_refused(house.bid("dee", 9, ANYWAY), "--side buy or --side sell")
    shutil.copytree(house.folder / "gus", house.folder / "copy")

    def bid(name, side, price, quantity):
        done = house.bid(name, price, "--side", side, "--quantity", quantity, ANYWAY)
        assert done.exit_code == 0

    with house.servers(3):
        bid("hal", "buy", 15, 7)
    shutil.rmtree(house.club.folders[2] / "auctions")
    with house.servers(1):
        bid("dee", "buy", 9, 3)
        bid("gus", "buy", 15, 1)
    with house.servers(2):
        bid("eli", "sell", 4, 5)
        bid("copy", "buy", 14, 1)
    with house.servers(1, 2, 3) as servers:
        early = house.result()
        assert (early.exit_code, "bidding is open until" in early.stderr) == (4, True)
        decide(house, servers)
        seen = house.result("--key", house.folder / "dee", "--json")
        assert "dee is on the list of 2 bids" in seen.stderr
        [outcome] = json.loads(seen.stdout)["auctions"]
        assert outcome == {
            "auction": "watch",
            "winners": ["dee", "eli"],
            "quantities": [3, 3],
            "sides": ["buy", "sell"],
            "price": "4",
        }
        for name, words in (("gus", "two different"), ("hal", "party 3 (cy) gave a receipt")):
            dropped = house.result("--key", house.folder / name)
            assert (dropped.exit_code, words in dropped.stderr) == (1, True)
        assert_refused(house.result("--key", house.folder / "fay"), "holds no bid")

        event = house.definition.event
        servers[0].site.publish(event, "certificate", b"none")
        assert house.result("--json").stdout == seen.stdout
        servers[0].site.publish(event, "result", encode_result(house.definition, Outcome()))
        lied = house.result()
        assert (lied.exit_code, lied.stdout, "different answers" in lied.stderr) == (1, "", True)
    with house.servers(1, 2):
        unconfirmed = house.result()
        assert (unconfirmed.exit_code, unconfirmed.stdout) == (4, "")
    again = invoke(*house.serving(2, "--linger", 0, "--json"))
    assert (again.exit_code, again.stdout) == (0, seen.stdout)


def test_only_a_result_of_this_auction_is_read(house):
    house.create()
    definition = house.definition
    for outcome in (Outcome(), won := Outcome(("dee",), (1,), ("buy",), 5)):
        assert decode_result(definition, encode_result(definition, outcome)) == outcome
    wrong = [replace(won, winners=("eve",)), replace(won, price="5"), Outcome(price=5)]
    other = encode_result(replace(definition, nonce=""), won)
    for data in (b"", b"[]", other, *(encode_result(definition, each) for each in wrong)):
        with pytest.raises(InputError, match="not a result of this auction"):
            decode_result(definition, data)


def test_serve_shows_mistakes_before_the_first_bid(house):
    house.create()
    invoke("keygen", "dan", "--address", "127.0.0.1:1", "--out", house.folder / "dan")
    assert_refused(invoke(*house.serving(1, "--party", house.folder / "dan")), "check --party")
    with house.servers(1):
        assert_refused(invoke(*house.serving(1)), "is in use; one server at a time")
        taken = invoke(*house.serving(2, "--listen-https", house.https[0]))
        assert_refused(taken, "give --listen-https another port")
        assert "such as `serve`" in taken.stderr
        taken = invoke(*house.serving(2, "--listen", house.https[0]))
        assert (taken.exit_code, "give --listen another port" in taken.stderr) == (2, True)


def test_a_bid_below_the_reserve_is_pointed_out(house):
    house.create("--reserve", "500")
    assert "below the reserve" in house.bid("dee", "499.99").stderr
    assert "below the reserve" not in house.bid("eli", "500").stderr
