"""Injections 5, 29 and 30 on stored material, and parties that cheat about their stores.

tests/protocols/store/test_kills.py has the crashes of injection 29.
"""

import pytest
from Crypto.Cipher import ChaCha20_Poly1305

from selftrust import InputError, PeerLost
from selftrust.commit import Opening
from selftrust.protocols.store import drawing, records
from selftrust.protocols.store.inventory import Inventory, decode_spans, encode_spans
from selftrust.protocols.store.sealer import Sealer
from selftrust.protocols.store.store import Store
from selftrust.runtime.committed import Committed
from selftrust.runtime.material import Needs
from tests.injections.arena import add_to_scalar, failing
from tests.injections.test_online import never_check
from tests.injections.test_timing import withdraw
from tests.parties import GROUP, PACKED, shorten_range_proofs
from tests.protocols.store.rig import Depot, telltale

slow = pytest.mark.services


def casts(*pairs):
    marked = [pytest.param(pair, marks=[slow] * (pair[0] > 2), id=str(pair)) for pair in pairs]
    return pytest.mark.parametrize("depot", marked, indirect=True)


every_cast = casts((2, [1]), (2, [2]), (3, [3]), (3, [1, 2]), (9, [*range(1, 9)]))
first_cheats = casts((2, [1]), (3, [1]))
last_cheats = casts((2, [2]))


@pytest.fixture
def depot(request, monkeypatch, tmp_path):
    return Depot(monkeypatch, tmp_path, *request.param)


@pytest.fixture(scope="module")
def packed_stores(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        shorten_range_proofs(patch)
        depot = Depot(patch, tmp_path_factory.mktemp("packed"), 2)
        depot.fill(triples=8, randoms=8, **PACKED).results()
    return depot


@pytest.fixture
def packed(depot, packed_stores):
    """Two parties with 8 packed triples."""
    depot.seats, depot.options = packed_stores.seats, PACKED
    for party in depot.seats:
        depot.place(party).folder.mkdir()
        depot.file(party).write_bytes(packed_stores.file(party).read_bytes())
    return depot


def restore_and_run_again(depot, restored):
    restores = [depot.back_up(party) for party in restored]
    depot.run(telltale).results()
    for restore in restores:
        restore()
    return depot.run(telltale)


@last_cheats
def test_29_a_restored_store_is_caught_before_any_opening(packed, capsys):
    assert restore_and_run_again(packed, [2]).results() == [0]
    assert not packed.reused()
    assert packed.all_left() == Needs(triples=2, randoms=2)
    said = capsys.readouterr().err
    assert "skipping 3 triples and 3 input masks that party 1 has spent" in said
    assert "the store of party 2 is behind this one by 3 triples and 3 input masks" in said
    assert packed.labels(1).index("known") < packed.labels(1).index("mask")


@every_cast
def test_29_one_party_that_is_up_to_date_is_enough(depot):
    depot.fill(triples=6, randoms=6)
    assert set(restore_and_run_again(depot, depot.cheaters).results()) == {0}
    assert not depot.reused()


def forget_what_is_spent(depot):
    take, close = records.Records.withdraw, Store.close

    def only_read(stored, cells):
        taken = take(stored, cells)
        stored.add(tuple(depot.seats), taken, new=())
        return taken

    depot.without(records.Records, "withdraw", only_read)
    depot.without(Store, "close", lambda store, orderly: close(store, orderly=False))


@last_cheats
def test_29_control_if_the_honest_store_forgets_too_shares_are_sent_twice(depot):
    forget_what_is_spent(depot)
    with failing():
        test_29_one_party_that_is_up_to_date_is_enough(depot)
    assert depot.reused()


@first_cheats
def test_05_29_what_was_in_use_when_a_party_fell_silent_is_spent(depot):
    depot.fill(triples=9, randoms=9)
    silent_from = [99]
    withdraw(depot, "silence", silent_from)
    restores = [depot.back_up(party) for party in depot.seats]
    silent_from[0] = depot.run(telltale).labels(1).index("opening")
    depot.history.clear()
    for restore in restores:
        restore()

    assert all(isinstance(error, PeerLost) for error in depot.run(telltale).errors())
    depot.assert_stopped_at("opening")
    for cheater in depot.cheaters:
        restores[cheater - 1]()
    silent_from[0] = 99
    depot.run(telltale).results()
    assert not depot.reused()


@last_cheats
def test_05_29_control_if_it_is_not_its_shares_are_sent_twice(depot):
    forget_what_is_spent(depot)
    with failing():
        test_05_29_what_was_in_use_when_a_party_fell_silent_is_spent(depot)
    assert depot.reused()


@last_cheats
def test_29_if_all_restore_nobody_can_tell(packed):
    assert restore_and_run_again(packed, [1, 2]).reused()


@last_cheats
@pytest.mark.parametrize(
    "change",
    [
        "UPDATE pieces SET sealed = CAST(substr(sealed, 1, 99) || 'edit' || substr(sealed, 104)"
        " AS BLOB)",
        "UPDATE pieces SET sealed = x''",
        "UPDATE pieces SET sealed = 7",
        "UPDATE pieces SET sealed = (SELECT sealed FROM pieces p WHERE p.lot != pieces.lot)",
    ],
    ids=["altered", "empty", "a number", "swapped"],
)
def test_30_a_piece_that_is_altered_on_disk_is_never_used(packed, change):
    packed.sql(1, change)
    [error] = packed.run(telltale).errors()
    assert isinstance(error, InputError)
    assert "is damaged: a piece has been altered or moved" in str(error)
    assert isinstance(packed.outcomes[2].value, PeerLost)
    assert not {"mask", "opening"} & {sent.label for sent in packed.traffic}


@last_cheats
def test_30_a_piece_cannot_be_copied_to_another_place(depot):
    async def main(rt):
        await rt.open(rt.random_share(129))

    depot.fill(randoms=256)
    for party in depot.seats:
        depot.sql(party, "UPDATE pieces SET sealed = (SELECT sealed FROM pieces WHERE start = 0)")
    assert any("altered or moved" in str(end) for end in depot.run(main).outcomes.values())
    assert "opening" not in depot.labels(1)


@last_cheats
def test_30_control_if_the_seal_ignores_the_place_a_share_serves_twice(depot):
    def cipher(sealer, span, nonce):
        return ChaCha20_Poly1305.new(key=sealer._key, nonce=nonce)

    depot.without(Sealer, "_cipher", cipher)
    with failing():
        test_30_a_piece_cannot_be_copied_to_another_place(depot)
    assert depot.reused()


@last_cheats
@pytest.mark.parametrize("part", ["share", "commitment"])
def test_30_what_is_altered_under_the_seal_fails_the_next_barrier(depot, part):
    """A share of c at the cheaters, or its joint commitment at the others."""
    unseal, holders = Sealer.unseal, depot.cheaters if part == "share" else depot.honest

    def altered(sealer, span, sealed):
        *others, last = unseal(sealer, span, sealed)
        if others and any(sealer is depot._storages[party].store._sealer for party in holders):
            value, blind1, blind2 = last.opening.columns()
            opening = Opening(value + (part == "share"), blind1, blind2)
            shift = GROUP.g ** GROUP.scalars([int(part == "commitment")] * len(last))
            last = Committed(opening, last.commitments * shift, last.by_party)
        return [*others, last]

    async def main(rt):
        x = rt.random_share() * 0
        return await rt.open(x * x)

    depot.fill(triples=8, randoms=8)
    depot.monkeypatch.setattr(Sealer, "unseal", altered)
    depot.run(main).assert_caught(named=part == "share", saying="not those committed to")
    depot.assert_stopped_at("barrier", count=2)
    assert not any(depot.left(party) for party in depot.honest)


@last_cheats
def test_30_control_without_the_barriers_equation_the_product_is_wrong(depot):
    never_check(depot)
    with failing():
        test_30_what_is_altered_under_the_seal_fails_the_next_barrier(depot, "share")
    assert depot.results() == [1]


@every_cast
def test_a_failed_check_destroys_the_material_and_says_so(depot, capsys):
    depot.fill(triples=130)
    depot.tamper("opening", lambda data: add_to_scalar(data, 1))
    depot.run(telltale).assert_caught(named=True)
    for party in depot.honest:
        assert depot.sql(party, "SELECT count(*) FROM pieces") == [(0,)]
    assert capsys.readouterr().err.count("is destroyed: 2 triples") >= len(depot.honest)


@casts((3, [3]))
def test_a_failed_check_spares_other_sets_of_parties(depot):
    depot.fill(triples=5).fill(triples=7, without=[3])
    depot.tamper("opening", lambda data: add_to_scalar(data, 1))
    depot.run(telltale).errors()
    assert (depot.left(1), depot.left(1, (1, 2))) == (Needs(), Needs(triples=7))


@casts((3, [3]))
def test_a_party_that_is_killed_as_a_check_fails_learns_of_it_later(depot, capsys):
    failed, erase = Store.session_failed, records.Records.erase_ended
    depot.fill(triples=130)
    depot.tamper("opening", lambda data: add_to_scalar(data, 1))
    with pytest.MonkeyPatch.context() as patch:
        # The first dies after its first step, and the others before it.
        first = depot.place(1).folder
        patch.setattr(
            Store, "session_failed", lambda s, e: s.place.folder == first and failed(s, e)
        )
        patch.setattr(records.Records, "erase_ended", lambda r: r.folder == first or erase(r))
        depot.run(telltale).errors()
    assert (depot.left(1), depot.left(2)) == (Needs(), Needs(triples=2))
    depot._tampers.clear()
    assert depot.run(telltale).results() == [3, 3]
    assert "destroying 2 triples, as party 1 reports a failed check" in capsys.readouterr().err
    for party in depot.seats:
        assert depot.sql(party, "SELECT count(*) FROM pieces") == [(0,)]


@last_cheats
def test_a_failed_check_on_a_full_disk_removes_the_database(depot):
    def refuse(self, items, state):
        raise records.Unwritable(self.folder, "database or disk is full")

    depot.fill(triples=130)
    depot.monkeypatch.setattr(records.Records, "end", refuse)
    depot.tamper("opening", lambda data: add_to_scalar(data, 1))
    depot.run(telltale).assert_caught(named=True)
    assert not depot.file(1).exists()


def moved(by_start, by_stop):
    def change(data):
        spans = decode_spans(data)
        return encode_spans(
            s._replace(start=s.start + by_start, stop=s.stop + by_stop) for s in spans
        )

    return change


async def twice(rt):
    await telltale(rt)
    await telltale(rt)


@first_cheats
@pytest.mark.parametrize(
    ("change", "words"),
    [(moved(-1, -1), "that is spent"), (moved(9, 9), "never there"), (moved(0, 1), "more stored")],
)
def test_a_false_allotment_is_refused(depot, change, words):
    depot.fill(triples=9, randoms=9).tamper("allotted", change, nth=1)
    depot.run(twice).assert_caught(named=True, saying=words)
    for party in depot.honest:
        assert depot.labels(party)[-1] == "allotted"


@casts((3, [1]))
@pytest.mark.parametrize("shift", [3, 128], ids=["in a begun piece", "in another piece"])
def test_allotments_that_differ_between_receivers_repeat_nothing(depot, shift):
    depot.fill(triples=140, randoms=140).tamper("allotted", moved(shift, shift), 1, victims=[3])
    depot.run(twice).assert_caught(named=False, saying="disagree on what was broadcast")
    assert not depot.reused()
    assert not any(depot.left(party) for party in depot.honest)
    if shift == 128:
        assert depot.labels(3)[-2:] == ["allotted", "sync"]


@last_cheats
def test_what_survives_a_hang_up_in_place_of_a_check_was_never_touched(depot):
    def hang_up(data):
        raise KeyError

    depot.fill(triples=131, randoms=131)
    depot.tamper("opening", lambda data: add_to_scalar(data, 1))
    depot.tamper("barrier", hang_up)
    assert [type(error) for error in depot.run(telltale).errors()] == [PeerLost]
    assert depot.sql(1, "SELECT start, stop FROM pieces") == [(128, 131)] * 2
    depot._tampers.clear()
    assert depot.run(telltale).results() == [0]
    assert not depot.reused()


@casts((2, [1]))
def test_without_the_claim_only_the_store_stops_a_spent_item(depot):
    depot.fill(triples=9, randoms=9).tamper("allotted", moved(-1, -1), nth=1)
    depot.without(drawing, "_claim", lambda free, spans: None)
    assert not any("allotted" in str(error) for error in depot.run(twice).errors())
    assert not depot.reused()


@first_cheats
def test_allotting_from_the_far_end_wastes_nothing(depot):
    take = Inventory.take

    def from_the_end(free, kind, count):
        [span] = take(free, kind, 10**6)
        if span.stop - span.start > count:
            free.add(span._replace(stop=span.stop - count))
        return [span._replace(start=span.stop - count)]

    depot.fill(triples=200, randoms=3)
    depot.monkeypatch.setattr(Inventory, "take", from_the_end)
    depot.run(telltale).results()
    assert depot.sql(2, "SELECT start, stop FROM pieces ORDER BY start") == [(0, 128), (128, 197)]


@last_cheats
def test_a_false_claim_to_have_spent_is_reported_by_name(depot, capsys):
    depot.fill(triples=9).tamper("stored", moved(4, 0))
    assert depot.run(telltale).results() == [0]
    assert depot.left(1) == Needs(triples=2)
    assert "skipping 4 triples that party 2 has spent" in capsys.readouterr().err


@last_cheats
@pytest.mark.parametrize(
    ("label", "change"),
    [
        ("stored", lambda data: data[:-1]),
        ("stored", lambda data: data * 2),
        ("known", lambda _: b"\7"),
    ],
)
def test_nonsense_about_a_store_names_its_sender(depot, label, change):
    depot.fill(triples=1).tamper(label, change)
    depot.run(telltale).assert_caught(named=True)
