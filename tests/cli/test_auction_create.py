"""`auction create` and `show`, and the definition's file."""

import tomllib
from datetime import UTC, datetime

import pytest

from selftrust.apps.deployment.words import parse_addresses, parse_deadline
from selftrust.net import Identity, Roster
from tests.cli.auction_rig import BIDDERS, House
from tests.net.commands import assert_refused, invoke


@pytest.fixture
def house(tmp_path):
    return House(tmp_path)


def test_the_definition_holds_what_was_asked_for(house):
    made = house.create(
        *("--rule", "uniform-price", "--units", 5, "--reserve", "1.600,50 €", "--bits", 24),
        *("--deadline", "2999-01-31T13:00+01:00", "--group", "p256"),
        bidders=BIDDERS[::-1],
    )
    table = tomllib.loads(house.file.read_text())
    assert (table["format"], table["version"]) == ("selftrust-auction", 1)
    assert table["deadline"] == datetime(2999, 1, 31, 12, tzinfo=UTC)
    assert table["terms"] == {
        "rule": "uniform-price",
        "bits": 24,
        "reserve": 160050,
        "units": 5,
        "quantity_bits": 16,
    }
    assert (table["options"]["preprocessing"], table["options"]["group"]) == ("distilled", "P-256")
    assert [server["https"] for server in table["server"]] == house.https
    assert tuple(table["bidders"]) == BIDDERS[::-1]
    assert "0.00 to 167772.15" in made.stdout
    assert made.stdout.endswith(f"Fingerprint: {house.definition.fingerprint}\n")
    assert invoke("auction", "show", house.file).stdout == made.stdout


def test_two_auctions_alike_have_different_fingerprints_and_neither_is_overwritten(house):
    same = ("--deadline", "2999-01-31T12:00Z")
    first = house.create(*same).stdout
    assert_refused(house.create(*same), "exists")
    second = house.create(*same, "--out", house.folder / "other.toml").stdout
    assert first.splitlines()[:-1] == second.splitlines()[:-1]
    assert first != second == invoke("auction", "show", house.folder / "other.toml").stdout


def test_the_fingerprint_covers_all_but_addresses_and_spelling(house):
    house.create("--deadline", "2999-01-31T12:00Z")
    text, original = house.file.read_text(), house.definition.fingerprint

    def fingerprint(old, new, encoding="utf-8"):
        assert old in text
        house.file.write_bytes(text.replace(old, new).encode(encoding))
        return house.definition.fingerprint

    assert fingerprint("127.0.0.1", "localhost") == original
    assert fingerprint("\n", "\r\n", "utf-16") == original
    assert fingerprint("12:00:00+00:00", "13:00:00+01:00") == original
    *_, fourth, last = text.splitlines()
    changes = [
        ("12:00:00", "12:00:01"),
        ("decimals = 2", "decimals = 3"),
        ("reserve = 0", "reserve = 1"),
        ("second-price", "first-price"),
        ("distilled", "insecure"),
        ("security = 40", "security = 41"),
        ('"watch"', '"clock"'),
        (f"{fourth}\n{last}", f"{last}\n{fourth}"),
    ]
    assert len({original, *(fingerprint(*change) for change in changes)}) == len(changes) + 1


def test_a_damaged_definition_is_explained(house):
    house.create("--deadline", "2999-01-31T12:00Z")
    text = house.file.read_text()
    for old, new, words in [
        ("version = 1", "version = 2", "upgrade"),
        ("12:00:00+00:00", "12:00:00", "with its zone"),
        ("decimals = 2\n", "", "decimals is missing"),
        ("decimals = 2", "decimals = -1", "decimals must be"),
        ("bits = 32", "bits = 0", "terms are wrong"),
        ("security = 40", "security = 400", "--security must be"),
        ("security = 40", "threads = 4", "exactly the keys"),
        ("https =", "http =", "server 1: https is missing"),
        ('dee = "', 'dee = "AAAA', "the key of dee is damaged"),
    ]:
        assert old in text
        house.file.write_text(text.replace(old, new))
        assert_refused(invoke("auction", "show", house.file), words)
    assert_refused(invoke("auction", "show", house.club.roster), "selftrust-roster file")


def test_bad_arguments_leave_no_file(house):
    for *options, words in [
        ("--deadline", "2001-01-01T00:00Z", "has passed"),
        ("--deadline", "2999-01-01", "date and time"),
        ("--deadline", "9" * 30 + "d", "date and time"),
        ("--reserve", "0.0001", "multiple of 0.01"),
        ("--reserve", "-1", "from 0 to 42949672.95"),
        ("--reserve", "many", "--reserve: "),
        ("--decimals", 99, "from 0 to 18"),
        ("--units", 2, "only uniform-price"),
        ("--https", "1,2", "each of the 3 servers"),
        ("--https", "8443", "used twice"),
        ("--https", f"1,2,{house.club.ports[0]}", "used twice"),
        ("--https", "1,2,https://example.org", "leave out any scheme"),
    ]:
        assert_refused(house.create(*options), words)
    assert_refused(house.create(bidders=["dee", "dee"]), "twice")
    assert_refused(house.create(bidders=["dee/client-key.toml"]), "selftrust-clientkey file")
    assert not house.file.exists()


@pytest.mark.parametrize(
    ("text", "moment"),
    [("90s", (1, 0, 1, 30)), ("+2h", (1, 2)), ("7d", (8,)), ("2030-01-02 03:04 UTC", (2, 3, 4))],
)
def test_deadlines(text, moment):
    now = datetime(2030, 1, 1, tzinfo=UTC)
    assert parse_deadline(text, now) == datetime(2030, 1, *moment, tzinfo=UTC)


def test_a_bare_port_is_on_the_cards_host():
    hosts = {"a": "a.example.org:1", "b": "[::1]:1"}
    roster = Roster(Identity.generate(name).card(address) for name, address in hosts.items())
    assert list(map(str, parse_addresses(["443"], roster))) == ["a.example.org:443", "[::1]:443"]
    assert list(map(str, parse_addresses(["x:2", "3"], roster))) == ["x:2", "[::1]:3"]


@pytest.mark.parametrize(("out", "file"), [("ann", "ann/client-key.toml"), ("a.toml", "a.toml")])
def test_keygen_names_the_secret_file(tmp_path, out, file):
    result = invoke("auction", "keygen", "ann", "--out", tmp_path / out)
    assert f"Secret key: {tmp_path / file} (not sealed)" in result.stdout


def test_a_bidder_in_the_place_of_the_name_is_pointed_out(house, monkeypatch):
    monkeypatch.chdir(house.folder)
    (house.folder / "watch").mkdir()
    assert house.create().stderr == ""
    (house.folder / "watch").rmdir()
    (house.folder / "dee").rename("watch")
    made = house.create("--out", "other.toml", bidders=["eli", "fay"])
    assert (made.exit_code, "watch is taken as NAME" in made.stderr) == (0, True)
