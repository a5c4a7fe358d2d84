"""One server while the event is open."""

import hashlib
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from Crypto.Hash import SHA256
from Crypto.PublicKey import ECC
from Crypto.Signature import DSS

from selftrust import InputError, UsageError, VerificationError
from selftrust.clients import ClientKey, Desk, Event, Refused, check_receipt, seal
from selftrust.protocols.clients import bit_proof, shares, wire
from selftrust.protocols.clients.envelope import Envelope, wrap
from tests.injections.arena import add_to_scalar
from tests.parties import GROUP, P
from tests.protocols.clients.rig import Scene, flipped, with_other_signature


@pytest.fixture
def scene():
    return Scene()


def reasons(desk, *submissions):
    outcomes = desk.accept_many((None, data) for data in submissions)
    return [item.reason if isinstance(item, Refused) else "receipt" for item in outcomes]


def test_a_receipt_is_what_the_manual_says_and_another_library_verifies_it(scene):
    data = scene.seal("ann", 3)
    receipt = scene.desk(2).accept(" ann ", data)
    body = (
        b"selftrust-receipt/1\n" + scene.event.digest + b"\2" + hashlib.sha256(data[:-64]).digest()
    )
    assert receipt[:-64] == body
    key = ECC.import_key(wire.point_of(scene.event.roster.card(2).public_key), curve_name="P-256")
    DSS.new(key, "fips-186-3").verify(SHA256.new(body), receipt[-64:])
    assert check_receipt(scene.event, data, receipt) == 2


def test_a_receipt_holds_for_nothing_else(scene):
    data = scene.seal("ann", 3)
    receipt = scene.desk().accept("ann", data)
    wrong = [flipped(receipt, k) for k in range(len(receipt))] + [receipt[:-1], receipt + b"\0"]
    for forgery in wrong:
        with pytest.raises(VerificationError):
            check_receipt(scene.event, data, forgery)
    with pytest.raises(VerificationError, match="another submission"):
        check_receipt(scene.event, scene.seal("ann", 3), receipt)


def test_each_refusal_has_its_reason_and_spares_the_rest_of_the_batch(scene):
    good, event = scene.seal("ann", 3), scene.event
    payload = Envelope.parse(good).payload
    other = Event(event.roster, "sale", bits=4, roll=event.roll, terms=b"other")
    cases = [
        ("malformed", b""),
        ("malformed", good.replace(b"submission/1", b"submission/2")),
        ("malformed", scene.rewrapped("eve", good, lambda payload: payload[:-1])),
        ("too-large", good + bytes(500)),
        ("signature", flipped(good, 200)),
        ("stranger", wrap(event, ClientKey.generate("mallory"), payload)),
        ("stranger", wrap(event, ClientKey.generate("ann"), payload)),
        ("other-event", seal(other, "eve", 3, scene.keys["eve"])),
        ("proof", scene.with_digits("ann", [2, 0, 0, 0])),
        ("share", scene.with_bad_share("ann", 1)),
        ("receipt", good),
        ("receipt", good),
        ("receipt", with_other_signature(good)),
        ("duplicate", scene.seal("ann", 3)),
        ("receipt", scene.seal("zoe", 15)),
    ]
    expected, submissions = zip(*cases, strict=True)
    together, singly = scene.desk(), scene.desk()
    assert reasons(together, *submissions) == list(expected)
    assert [reasons(singly, data)[0] for data in submissions] == list(expected)
    assert len(together) == len(singly) == 2


def test_a_submission_counts_only_under_its_own_name(scene):
    with pytest.raises(Refused, match="signed as ann") as caught:
        scene.desk().accept("eve", scene.seal("ann", 3))
    assert pickle.loads(pickle.dumps(caught.value)).reason == "signature"


def test_no_byte_of_a_payload_can_be_changed_even_by_its_signer():
    scene = Scene(2, bits=1)
    good = scene.seal("ann", 1)
    places = range(0, len(Envelope.parse(good).payload), 11)
    changed = [scene.rewrapped("ann", good, lambda data, k=k: flipped(data, k)) for k in places]
    assert set(reasons(scene.desk(), *changed)) == {"malformed", "proof"}


def test_proofs_are_bound_to_the_name_the_key_and_the_event():
    scene = Scene(roll=False)
    good, key = scene.seal("ann", 3), scene.keys["ann"]
    payload = Envelope.parse(good).payload
    renamed = wrap(scene.event, ClientKey("bob", key.private_key), payload)
    rekeyed = wrap(scene.event, ClientKey.generate("ann"), payload)
    assert reasons(scene.desk(), renamed, rekeyed) == ["proof", "proof"]
    later = Event(scene.event.roster, "next sale", bits=4)
    assert reasons(Desk(later, scene.seats[1].identity), wrap(later, key, payload)) == ["proof"]


def test_an_event_without_a_roll_fills_up():
    scene = Scene(roll=False, capacity=2)
    zoe, ann, eve = (scene.seal(name, 1) for name in scene.keys)
    desk = scene.desk()
    assert reasons(desk, zoe, ann, eve) == ["receipt", "receipt", "full"]
    assert reasons(desk, eve, ann) == ["full", "receipt"]


def test_of_rivals_on_several_threads_one_gets_a_receipt(scene, tmp_path):
    rivals = [scene.seal("ann", value) for value in range(8)]
    with scene.desk(1, tmp_path) as desk, ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda data: reasons(desk, data)[0], rivals))
    assert sorted(outcomes) == ["duplicate"] * 7 + ["receipt"]
    assert reasons(scene.desk(1, tmp_path), *rivals) == outcomes


def test_a_close_during_the_check_makes_it_late(scene, monkeypatch):
    desk, check = scene.desk(), Desk._check
    monkeypatch.setattr(Desk, "_check", lambda *arguments: desk.close() or check(*arguments))
    assert (reasons(desk, scene.seal("ann", 1)), len(desk)) == (["late"], 0)


def test_the_longest_name_fits(scene):
    event, name = Event(scene.event.roster, "x", bits=1), "\U0001f600" * 100
    desk, data = Desk(event, scene.seats[1].identity), seal(event, name, True)
    assert (len(data), reasons(desk, data)) == (desk.max_size, ["receipt"])


@pytest.mark.parametrize("value", [-1, 16, 1.0, "3", [3], None])
def test_a_bad_value_is_refused_at_its_owner(scene, value):
    with pytest.raises(InputError, match="the input"):
        scene.seal("ann", value)


def test_seal_needs_the_key_on_the_roll(scene):
    with pytest.raises(UsageError, match="needs the client's key"):
        seal(scene.event, "ann", 1)
    with pytest.raises(InputError, match="ann has another key on"):
        seal(scene.event, "ann", 1, scene.keys["eve"])
    with pytest.raises(InputError, match="bob is not on"):
        seal(scene.event, "bob", 1, scene.keys["eve"])


def test_digits_whose_faults_cancel_are_caught(monkeypatch):
    """Σ b·(1 − b) is zero for 6/5 and 3/5, so only the weights y tell them from bits."""
    scene = Scene(2, bits=2)
    digits = [n * pow(5, -1, P) for n in (6, 3)]
    assert reasons(scene.desk(), scene.with_digits("eve", digits)) == ["proof"]

    weights = bit_proof._weights
    monkeypatch.setattr(bit_proof, "_weights", lambda *a: (weights(*a)[0], GROUP.scalars([1, 1])))
    assert reasons(scene.desk(), scene.with_digits("eve", digits)) == ["receipt"]


@pytest.mark.parametrize("response", [0, 3, -1], ids=["z0", "z1", "z2"])
def test_false_proofs_do_not_cancel_in_a_batch(scene, monkeypatch, response):
    errors, prove = [1, -1], shares.prove_bits

    def prove_bits(*arguments):
        data = prove(*arguments)
        start = len(data) - 32 * (3 * scene.event.width + 5)
        return data[:start] + add_to_scalar(data[start:], errors.pop(), response)

    monkeypatch.setattr(shares, "prove_bits", prove_bits)
    assert reasons(scene.desk(), scene.seal("ann", 1), scene.seal("eve", 1)) == ["proof"] * 2
