"""Clients' keys, rolls and events, as objects and as files."""

import dataclasses

import pytest

from selftrust import InputError, UsageError
from selftrust.clients import ClientKey, Event, Roll
from selftrust.launch.seats import imaginary_seats
from selftrust.net import Address, Roster, sealing
from selftrust.protocols.clients.wire import CURVE

ROSTER = imaginary_seats(3)[1].roster
ANN, BOB = ClientKey.generate("ann"), ClientKey.generate('Bob "B." Ørsted')
ROLL = Roll([(BOB.name, BOB.public), (ANN.name, ANN.public)])


@pytest.mark.parametrize("place", ["folder", "ann.toml"])
def test_a_key_is_saved_with_a_roll_of_one_and_never_overwritten(tmp_path, place):
    public = ANN.save(tmp_path / place)
    assert ClientKey.load(tmp_path / place).public == ANN.public
    assert Roll.load(public) == {"ann": ANN.public}
    with pytest.raises(UsageError, match="never overwritten"):
        BOB.save(tmp_path / place)
    with pytest.raises(
        InputError, match=r"selftrust-roll file, where .*; give the secret client-key"
    ):
        ClientKey.load(public)


def test_a_sealed_key(tmp_path, monkeypatch):
    monkeypatch.setattr(sealing, "_COST", 2)
    ANN.save(tmp_path, "open sesame")
    assert (tmp_path / "client-key.toml").stat().st_mode & 0o077 == 0
    assert ClientKey.load(tmp_path, ask=lambda file: "open sesame").public == ANN.public
    with pytest.raises(UsageError, match="is sealed"):
        ClientKey.load(tmp_path)
    with pytest.raises(InputError, match="passphrase is wrong"):
        ClientKey.load(tmp_path, "open barley")


def test_rolls_join_in_order_and_survive_an_editor(tmp_path):
    ANN.save(tmp_path / "a")
    Roll.load(BOB.save(tmp_path / "b"), tmp_path / "a").save(file := tmp_path / "roll.toml")
    file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    assert Roll.load(file) == ROLL != Roll(reversed(list(ROLL.items())))


def test_a_roll_may_be_larger_than_other_documents(tmp_path):
    points = (CURVE.generator ** CURVE.scalars([1, 2])).to_bytes()
    Roll({"a": points[:33], "b": points[33:]}).save(file := tmp_path / "roll.toml")
    file.write_text(file.read_text() + "#" * 2**20)
    assert list(Roll.load(file)) == ["a", "b"]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("é", ANN.public), ("e\u0301", BOB.public)], "on the roll twice"),
        ([("a", ANN.public), ("b", ANN.public)], "a and b have the same key"),
        ([("a", bytes(33))], "key of a is damaged"),
        ([("a", b"\2" + b"\xff" * 32)], "key of a is damaged"),
        ([("a", ANN.public + BOB.public)], "key of a is damaged"),
        ([("a\x1b[2J", ANN.public)], "unprintable"),
    ],
)
def test_bad_rolls(pairs, message):
    with pytest.raises(InputError, match=message):
        Roll(pairs)


def test_an_events_digest_covers_all_but_addresses():
    base = {"roster": ROSTER, "name": "sale", "bits": 4}
    first, *rest = ROSTER.cards
    changes = [
        {},
        {"roster": Roster([*rest, first])},
        {"roster": Roster([dataclasses.replace(first, name="other"), *rest])},
        {"name": "sale 2"},
        {"bits": 5},
        {"signed": True},
        {"shape": 1},
        {"group": "P-256"},
        {"servers": [1, 2]},
        {"roll": ROLL},
        {"roll": dict(reversed(list(ROLL.items())))},
        {"roll": {}},
        {"terms": b"\0"},
        {"capacity": 2},
    ]
    events = [Event(**base | change) for change in changes]
    assert len({event.digest for event in events}) == len(set(events)) == len(changes)
    assert [Event.from_bytes(event.to_bytes()) for event in events] == events
    moved = Roster([dataclasses.replace(first, address=Address("example.org", 1)), *rest])
    assert Event(**base | {"roster": moved}) == events[0]
    with pytest.raises(dataclasses.FrozenInstanceError):
        events[0].bits = 5


@pytest.mark.parametrize(
    "change",
    [
        {"bits": 0},
        {"bits": 251},
        {"shape": 0},
        {"shape": 5000},
        {"servers": [1]},
        {"servers": [1, 1]},
        {"servers": [1, 4]},
        {"group": "modp2048"},
        {"terms": "text"},
        {"capacity": 0},
        {"capacity": 1, "roll": ROLL},
    ],
)
def test_events_that_cannot_be(change):
    with pytest.raises(UsageError):
        Event(ROSTER, "sale", **{"bits": 4} | change)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"version = 1", b"version = 2"),
        (b"bits = 4", b"bits = 0"),
        (b"bits = 4", b"bits = 4.0"),
        (b"shape = []", b'shape = ["x"]'),
        (b"signed = false\n", b""),
        (b"[clients]", b"[[clients]]"),
    ],
)
def test_damaged_events(old, new):
    data = Event(ROSTER, "sale", bits=4, roll=ROLL).to_bytes()
    with pytest.raises(InputError):
        Event.from_bytes(data.replace(old, new))
